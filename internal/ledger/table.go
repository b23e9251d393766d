package ledger

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"hash/fnv"
	"slices"
	"sync/atomic"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/peerage/peerage/internal/clock"
)

// DynamoDB lists the calls that the ledger makes.
type DynamoDB interface {
	GetItem(context.Context, *dynamodb.GetItemInput, ...func(*dynamodb.Options)) (*dynamodb.GetItemOutput, error)
	PutItem(context.Context, *dynamodb.PutItemInput, ...func(*dynamodb.Options)) (*dynamodb.PutItemOutput, error)
	DeleteItem(context.Context, *dynamodb.DeleteItemInput, ...func(*dynamodb.Options)) (*dynamodb.DeleteItemOutput, error)
	Query(context.Context, *dynamodb.QueryInput, ...func(*dynamodb.Options)) (*dynamodb.QueryOutput, error)
	TransactWriteItems(context.Context, *dynamodb.TransactWriteItemsInput, ...func(*dynamodb.Options)) (*dynamodb.TransactWriteItemsOutput, error)
	CreateTable(context.Context, *dynamodb.CreateTableInput, ...func(*dynamodb.Options)) (*dynamodb.CreateTableOutput, error)
	DescribeTable(context.Context, *dynamodb.DescribeTableInput, ...func(*dynamodb.Options)) (*dynamodb.DescribeTableOutput, error)
}

// Ledger is the table. To a reader, a missing table is an empty ledger.
type Ledger struct {
	DB    DynamoDB
	Table string
	Clock clock.Clock

	snapshot atomic.Pointer[stampedSnapshot]
}

// ErrContended says that other writers kept getting there first.
var ErrContended = errors.New("the ledger is busy with other writers")

var errConflict = errors.New("written by someone else")

const (
	writeAttempts = 12
	// atOnce is how many items are read or written side by side.
	atOnce = 32
)

// IsMissingTable reports whether a call failed because the table does not exist.
func IsMissingTable(err error) bool {
	_, is := errors.AsType[*types.ResourceNotFoundException](err)
	return is
}

// Exists reports whether the table is there and ready.
func (l *Ledger) Exists(ctx context.Context) (bool, error) {
	out, err := l.DB.DescribeTable(ctx, &dynamodb.DescribeTableInput{TableName: &l.Table})
	if IsMissingTable(err) {
		return false, nil
	}
	return err == nil && out.Table.TableStatus != types.TableStatusCreating, l.failed(err)
}

// Create makes the table if it is missing, and waits for it.
func (l *Ledger) Create(ctx context.Context) error {
	for attempt := range 120 {
		if exists, err := l.Exists(ctx); exists || err != nil {
			return err
		}
		if attempt > 0 {
			if err := l.Clock.Sleep(ctx, time.Second); err != nil {
				return err
			}
			continue
		}
		_, err := l.DB.CreateTable(ctx, &dynamodb.CreateTableInput{
			TableName: &l.Table, BillingMode: types.BillingModePayPerRequest,
			KeySchema: []types.KeySchemaElement{{AttributeName: aws.String("PK"), KeyType: types.KeyTypeHash}, {AttributeName: aws.String("SK"), KeyType: types.KeyTypeRange}},
			AttributeDefinitions: []types.AttributeDefinition{
				{AttributeName: aws.String("PK"), AttributeType: types.ScalarAttributeTypeS}, {AttributeName: aws.String("SK"), AttributeType: types.ScalarAttributeTypeS},
			},
		})
		if _, raced := errors.AsType[*types.ResourceInUseException](err); err != nil && !raced {
			return l.failed(err)
		}
	}
	return fmt.Errorf("table %s is still being created after two minutes. Try again", l.Table)
}

func (l *Ledger) failed(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("ledger table %s: %w", l.Table, err)
}

func (l *Ledger) get(ctx context.Context, at address) (item, error) {
	out, err := l.DB.GetItem(ctx, &dynamodb.GetItemInput{TableName: &l.Table, Key: at.key(), ConsistentRead: aws.Bool(true)})
	switch {
	case IsMissingTable(err) || err == nil && len(out.Item) == 0:
		return item{address: at}, nil
	case err != nil:
		return item{}, l.failed(err)
	}
	return decode(out.Item)
}

// query returns a partition's items in the order of their sort keys.
func (l *Ledger) query(ctx context.Context, pk string) (items []item, err error) {
	pages := dynamodb.NewQueryPaginator(l.DB, &dynamodb.QueryInput{
		TableName: &l.Table, ConsistentRead: aws.Bool(true), KeyConditionExpression: aws.String("PK = :pk"),
		ExpressionAttributeValues: attributes{":pk": &types.AttributeValueMemberS{Value: pk}},
	})
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if IsMissingTable(err) {
			return nil, nil
		} else if err != nil {
			return nil, l.failed(err)
		}
		for _, a := range page.Items {
			it, err := decode(a)
			if err != nil {
				return nil, err
			}
			items = append(items, it)
		}
	}
	return items, nil
}

const shards = "0123456789abcdef"

// sharded spreads a listing over 16 partitions, by the last digit of an id.
func sharded(prefix, id string) address { return address{prefix + id[len(id)-1:], id} }

func (l *Ledger) queryShards(ctx context.Context, prefix string) ([]item, error) {
	parts, errs := make([][]item, len(shards)), make([]error, len(shards))
	l.Clock.Each(len(shards), 0, func(i int) { parts[i], errs[i] = l.query(ctx, prefix+shards[i:i+1]) })
	if i := slices.IndexFunc(errs, func(err error) bool { return err != nil }); i >= 0 {
		return nil, errs[i]
	}
	return slices.Concat(parts...), nil
}

// overwrite writes an item whatever is there.
func (l *Ledger) overwrite(it item) types.TransactWriteItem {
	it.revision = 1
	return types.TransactWriteItem{Put: &types.Put{TableName: &l.Table, Item: it.encode()}}
}

// succeed writes the next revision of an item, if it has not changed since it was read.
func (l *Ledger) succeed(it item) types.TransactWriteItem {
	if it.revision == unknownRevision {
		return l.overwrite(it)
	}
	put := &types.Put{TableName: &l.Table, ConditionExpression: aws.String("attribute_not_exists(PK)")}
	if it.revision > 0 {
		put.ConditionExpression, put.ExpressionAttributeValues = aws.String("rev = :rev"), attributes{":rev": number(it.revision)}
	}
	it.revision++
	put.Item = it.encode()
	return types.TransactWriteItem{Put: put}
}

func (l *Ledger) erase(at address) types.TransactWriteItem {
	return types.TransactWriteItem{Delete: &types.Delete{TableName: &l.Table, Key: at.key()}}
}

// eraseUnchanged deletes an item, if it has not changed since it was read.
func (l *Ledger) eraseUnchanged(it item) types.TransactWriteItem {
	write := l.erase(it.address)
	if it.revision != unknownRevision {
		write.Delete.ConditionExpression = aws.String("rev = :rev")
		write.Delete.ExpressionAttributeValues = attributes{":rev": number(it.revision)}
	}
	return write
}

// write makes all of the writes or none. A single one needs no transaction, which costs twice as much.
func (l *Ledger) write(ctx context.Context, writes ...types.TransactWriteItem) (err error) {
	switch put := writes[0].Put; {
	case len(writes) > 1:
		_, err = l.DB.TransactWriteItems(ctx, &dynamodb.TransactWriteItemsInput{TransactItems: writes})
	case put != nil:
		_, err = l.DB.PutItem(ctx, &dynamodb.PutItemInput{TableName: &l.Table, Item: put.Item, ConditionExpression: put.ConditionExpression, ExpressionAttributeValues: put.ExpressionAttributeValues})
	default:
		del := writes[0].Delete
		_, err = l.DB.DeleteItem(ctx, &dynamodb.DeleteItemInput{TableName: &l.Table, Key: del.Key, ConditionExpression: del.ConditionExpression, ExpressionAttributeValues: del.ExpressionAttributeValues})
	}
	_, refused := errors.AsType[*types.ConditionalCheckFailedException](err)
	_, collided := errors.AsType[*types.TransactionConflictException](err)
	if _, cancelled := errors.AsType[*types.TransactionCanceledException](err); refused || collided || cancelled {
		return errConflict
	}
	return l.failed(err)
}

// Pause backs off after a lost race, for a time that differs by who asks.
func (l *Ledger) Pause(ctx context.Context, who string, attempt int) error {
	h := fnv.New32a()
	_, _ = fmt.Fprint(h, attempt, who, l.Clock.Now().UnixNano())
	return l.Clock.Sleep(ctx, time.Duration(h.Sum32()%(10<<min(attempt, 7)))*time.Millisecond)
}

// change edits a small document. `edit` may be called again, and returns false to leave the document as it is.
func change[T any](ctx context.Context, l *Ledger, at address, keep time.Duration, edit func(*T) bool) error {
	token := rand.Text()
	for attempt := range writeAttempts {
		it, err := l.get(ctx, at)
		if err != nil || it.token == token {
			return err
		}
		doc := orEmpty[T](it)
		if !edit(&doc) {
			return nil
		}
		if it.data, it.token = encodeDocument(doc), token; keep > 0 {
			it.expires = l.Clock.Now().Add(keep)
		}
		if err = l.write(ctx, l.succeed(it)); !errors.Is(err, errConflict) {
			return err
		}
		if err = l.Pause(ctx, at.pk, attempt); err != nil {
			return err
		}
	}
	return ErrContended
}

// load reads a small document.
func load[T any](ctx context.Context, l *Ledger, at address) (T, error) {
	it, err := l.get(ctx, at)
	return orEmpty[T](it), err
}

// orEmpty decodes a document that owns nothing, such as a lease or a copy of what AWS shows. A damaged one counts as empty, and the next write mends it.
func orEmpty[T any](it item) T {
	doc, _ := document[T](it)
	return doc
}

func documents[T any](items []item, err error) ([]T, error) {
	docs := make([]T, len(items))
	for i := range items {
		if err == nil {
			docs[i], err = document[T](items[i])
		}
	}
	return docs, err
}

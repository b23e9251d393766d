package ledger

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/sandbox"
)

var (
	scope    = network.Scope{Account: "111111111111", Region: "us-east-1"}
	hub      = scope.At("vpc-0aaa1111")
	one, two = link.Pair(hub, scope.At("vpc-0bbb2222")), link.Pair(hub, scope.At("vpc-0ccc3333"))
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func newLedger(t *testing.T) (*Ledger, *sandbox.Org) {
	org := sandbox.New(sandbox.Options{})
	l := &Ledger{DB: org.DynamoDB(), Table: "peerage", Clock: org.Clock}
	if records := must(l.Records(t.Context())); len(records) > 0 || must(l.Exists(t.Context())) {
		t.Fatal("a missing table is not an empty ledger")
	}
	if err := l.Create(t.Context()); err != nil {
		t.Fatal(err)
	}
	return l, org
}

func wake(r *link.Record) (Edit, error) { r.Lease.Wanted++; return Edit{}, nil }

func TestNoWriteIsLostOrMadeTwice(t *testing.T) {
	l, org := newLedger(t)
	org.Clock.Each(8, 0, func(int) {
		if err := must(l.Open(t.Context(), one)).Update(t.Context(), wake); err != nil {
			t.Error(err)
		}
	})
	// The SDK repeats a call whose reply was lost, which then fails against its own write.
	open := must(l.Open(t.Context(), one))
	var stop func()
	stop = org.After(func(c *sandbox.Call) error {
		stop()
		_, err := org.DynamoDB().PutItem(t.Context(), c.Input.(*dynamodb.PutItemInput))
		return err
	})
	if err := open.Update(t.Context(), wake); err != nil {
		t.Fatal(err)
	}
	if wanted := must(l.Record(t.Context(), one.ID())).Lease.Wanted; wanted != 9 {
		t.Fatalf("nine wakings count as %d", wanted)
	}
}

func TestOfTwoLinksThatReserveAtOnceOneIsOvertaken(t *testing.T) {
	l, _ := newLedger(t)
	reserve := func(r *link.Record) (Edit, error) {
		r.Claims.Put(link.Claim{Resource: link.Resource{Type: link.Route, Of: hub, In: "rtb-0ddd4444", Destination: network.Destination{List: "pl-0eee5555"}}, Stage: link.Reserved})
		return Edit{Guards: map[link.Owner]int64{link.OwnerAt(hub): 0}}, nil
	}
	first, second := must(l.Open(t.Context(), one)).Update(t.Context(), reserve), must(l.Open(t.Context(), two)).Update(t.Context(), reserve)
	entries, guard, err := l.Entries(t.Context(), link.OwnerAt(hub))
	if first != nil || !errors.Is(second, ErrOvertaken) || err != nil || len(entries) != 1 || guard != 1 || must(l.Record(t.Context(), two.ID())) != nil {
		t.Fatal(first, second, entries, guard, err)
	}
}

func TestTheLargestLinkAndAnswerFit(t *testing.T) {
	l, _ := newLedger(t)
	err := must(l.Open(t.Context(), one)).Update(t.Context(), func(r *link.Record) (Edit, error) {
		for i := range 5000 {
			var to network.Destination
			if err := to.UnmarshalText(fmt.Appendf(nil, "10.%d.%d.0/24", i%25, i%7)); err != nil {
				return Edit{}, err
			}
			thing := link.Resource{Type: link.Route, Of: hub, In: network.ID("rtb-" + link.Digest(fmt.Sprint(i/25)) + "abcde"), Destination: to}
			r.Claims = append(r.Claims, link.Claim{Resource: thing, Stage: link.Made, Target: "pcx-0123456789abcdef0", At: l.Clock.Now().Add(123457*1000*7).AddDate(0, 0, i)})
		}
		return Edit{}, nil
	})
	if err != nil || len(must(l.Record(t.Context(), one.ID())).Claims) != 5000 {
		t.Fatal(err)
	}
	var answer []byte
	for i := range 200_000 {
		answer = append(answer, link.Digest(fmt.Sprint(i))...)
	}
	if err = l.Shelve(t.Context(), "x", answer); err != nil || !bytes.Equal(must(l.Unshelve(t.Context(), "x")), answer) {
		t.Fatal(err)
	}
}

func TestANewerFormatIsRefused(t *testing.T) {
	l, org := newLedger(t)
	stored := item{address: sharded(linksPrefix, string(one.ID())), revision: 1, data: []byte("{}")}.encode()
	stored["format"] = number(Format + 1)
	must(org.DynamoDB().PutItem(t.Context(), &dynamodb.PutItemInput{TableName: &l.Table, Item: stored}))
	_, listing := l.Records(t.Context())
	_, opening := l.Open(t.Context(), one)
	for _, err := range []error{listing, opening} {
		if _, newer := errors.AsType[*NewerFormat](err); !newer || !strings.Contains(err.Error(), "Upgrade") {
			t.Error(err)
		}
	}
}

// expectWhole checks that a reader gives back every field of the stored documents.
func expectWhole[T any](t *testing.T, stored []json.RawMessage, read []T, err error) {
	t.Helper()
	if err != nil || len(read) != len(stored) {
		t.Fatalf("read %d of %d documents: %v", len(read), len(stored), err)
	}
	for i := range read {
		var want bytes.Buffer
		if err := json.Compact(&want, stored[i]); err != nil || want.String() != string(encodeDocument(read[i])) {
			t.Errorf("stored\n%s\nread\n%s", &want, encodeDocument(read[i]))
		}
	}
}

// Each file in testdata is a ledger as a release wrote it. Add one for each new format, and never edit one.
func TestEveryReleasedFormatOpensWhole(t *testing.T) {
	files := must(filepath.Glob("testdata/format-*.json"))
	if len(files) != Format {
		t.Fatalf("there are %d formats, and samples of %d", Format, len(files))
	}
	for _, file := range files {
		l, org := newLedger(t)
		var items []struct {
			PK, SK      string
			Format, Rev int64
			Data        json.RawMessage
		}
		if err := json.Unmarshal(must(os.ReadFile(file)), &items); err != nil {
			t.Fatal(err)
		}
		partitions := map[string][]json.RawMessage{}
		for _, it := range items {
			stored := item{address: address{it.PK, it.SK}, revision: it.Rev, data: it.Data}.encode()
			stored["format"] = number(it.Format)
			must(org.DynamoDB().PutItem(t.Context(), &dynamodb.PutItemInput{TableName: &l.Table, Item: stored}))
			if strings.HasPrefix(it.PK, linksPrefix) {
				record, err := l.Record(t.Context(), link.ID(it.SK))
				if expectWhole(t, []json.RawMessage{it.Data}, []*link.Record{record}, err); record.Key.ID() != link.ID(it.SK) {
					t.Errorf("%s now has the id %s", it.SK, record.Key.ID())
				}
			} else if it.SK != guardKey {
				partitions[it.PK] = append(partitions[it.PK], it.Data)
			}
		}
		for pk, stored := range partitions {
			switch prefix, name, _ := strings.Cut(pk, "#"); prefix {
			case "HISTORY":
				history, err := l.History(t.Context(), link.ID(name))
				expectWhole(t, stored, history, err)
			case "AT", "WATCH", "INDEX", "ZONES":
				entries, _, err := l.Entries(t.Context(), link.Owner(pk))
				expectWhole(t, stored, entries, err)
			case declaredPartition:
				declarations, _, err := l.Declarations(t.Context())
				expectWhole(t, stored, declarations, err)
			default:
				t.Errorf("nothing reads %s", pk)
			}
		}
	}
}

func TestTheOrganizationIsReadAgainOnlyOnceAnotherProcessHasStoredIt(t *testing.T) {
	writer, org := newLedger(t)
	reader := &Ledger{DB: writer.DB, Table: writer.Table, Clock: writer.Clock}
	for _, failure := range []string{"first", "second"} {
		org.Clock.Advance(time.Minute)
		if err := writer.SetSnapshot(t.Context(), Snapshot{At: org.Clock.Now(), Failure: failure}); err != nil {
			t.Fatal(err)
		}
		for _, wantReads := range []int{2, 1} {
			org.ResetCalls()
			if got := must(reader.Snapshot(t.Context())); got.Failure != failure || org.Count("", "GetItem") != wantReads {
				t.Errorf("%d reads gave %+v, and %d should give the %s", org.Count("", "GetItem"), got, wantReads, failure)
			}
		}
	}
}

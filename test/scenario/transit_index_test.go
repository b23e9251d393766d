package scenario

import (
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/test/rig"
)

// forgetIndexes leaves the ledger as the first release would have written it.
func forgetIndexes(r *rig.Rig) {
	editItems(r, "LINKS#", func(item sandbox.Item) {
		withData(strings.ReplaceAll(textOf(item["data"]), `,"indexed":true`, ""))(item)
	})
	for _, item := range itemsUnder(r, "INDEX#") {
		key := sandbox.Item{"PK": item["PK"], "SK": item["SK"]}
		_, err := r.DynamoDB().DeleteItem(r.T.Context(), &dynamodb.DeleteItemInput{TableName: &r.Hub.Env.Config.Table, Key: key})
		r.Must(err)
	}
}

func textOf(value types.AttributeValue) string {
	if text, ok := value.(*types.AttributeValueMemberS); ok {
		return text.Value
	}
	return ""
}

// attachByEvent tags a new VPC, so that no other link is looked at.
func attachByEvent(r *rig.Rig, vpc *sandbox.VPC) *sandbox.VPC {
	attachable(vpc)
	r.TakeEvents()
	vpc.Tag("peerage:transit", "core/prod")
	r.Deliver()
	return vpc
}

func TestANewAttachmentReadsLittleOfItsGateway(t *testing.T) {
	r, g := withGateway(t, sandbox.GatewaySpec{})
	first := spoke(r, A, 1, "prod")
	r.Sweep()
	added := spoke(r, A, 2, "prod")
	r.ResetCalls()
	r.Sweep()
	r.ExpectJoined(first, added)
	for _, c := range r.Calls() {
		if in, is := c.Input.(*dynamodb.QueryInput); is && textOf(in.ExpressionAttributeValues[":pk"]) == string(link.OwnerAt(g.Place)) {
			t.Fatalf("every link of the gateway was read: %s", c)
		}
	}
	if shares := len(r.Shares()); shares != 2 {
		t.Errorf("there are %d shares, and each link needs its own", shares)
	}
	if plans := r.Count("", "DescribeTransitGatewayRouteTables"); plans > 9 {
		t.Errorf("the gateway was read %d times", plans)
	}
}

func TestARangeStaysTakenWhileItsAttachmentIsMissing(t *testing.T) {
	r, g := withGateway(t, sandbox.GatewaySpec{})
	first := spoke(r, A, 1, "prod")
	r.Sweep()
	first.AttachmentTo(g).Delete()
	twin := attachByEvent(r, r.VPC(B, 1))
	r.Expect(link.Blocked, twin, "overlaps", string(first.ID))
	r.Sweep()
	r.Expect(link.Connected, first)
}

func TestALinkThatIsNotIndexedYetMeetsNoOverlap(t *testing.T) {
	t.Run("its routes show it", func(t *testing.T) {
		r, _ := withGateway(t, sandbox.GatewaySpec{})
		first := spoke(r, A, 1, "prod")
		r.Sweep()
		forgetIndexes(r)
		r.Expect(link.Blocked, attachByEvent(r, r.VPC(B, 1)), "overlaps", string(first.ID))
		r.ResetCalls()
		r.Sweep()
		r.Expect(link.Connected, first)
		r.ExpectChanges()
		if len(itemsUnder(r, "INDEX#")) == 0 {
			t.Error("the sweep has not indexed the link")
		}
	})
	t.Run("nothing shows it", func(t *testing.T) {
		r, g := withGateway(t, sandbox.GatewaySpec{})
		first := spoke(r, A, 1, "prod")
		r.Sweep()
		forgetIndexes(r)
		first.AttachmentTo(g).Delete()
		twin := attachByEvent(r, r.VPC(B, 1))
		r.Sweep()
		r.Expect(link.Connected, twin)
		r.Expect(link.Blocked, first, "overlaps", string(twin.ID))
	})
}

// After a rollback, the first release removes links without knowing of the indexes.
func TestWhatIsLeftInAnIndexBlocksNothing(t *testing.T) {
	r, _ := withGateway(t, sandbox.GatewaySpec{})
	first := spoke(r, A, 1, "prod")
	r.Sweep()
	left := itemsUnder(r, "INDEX#")
	first.Untag("peerage:transit")
	r.Sweep()
	r.Clock.Advance(5 * time.Minute)
	for _, item := range left {
		r.DynamoDB().SetItem(r.Hub.Env.Config.Table, item)
	}
	r.Expect(link.Connected, attachByEvent(r, r.VPC(A, 1)))
}

func TestADamagedEntryStillKeepsOthersOutOfItsWay(t *testing.T) {
	for name, damage := range damages {
		t.Run(name, func(t *testing.T) {
			r, g := withGateway(t, sandbox.GatewaySpec{})
			first := spoke(r, A, 1, "prod")
			r.Sweep()
			first.AttachmentTo(g).Delete()
			editItems(r, "INDEX#", damage)
			r.Expect(link.Blocked, attachByEvent(r, r.VPC(B, 1)), "overlaps", string(first.ID))
		})
	}
}

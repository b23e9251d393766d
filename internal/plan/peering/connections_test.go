package peering

import (
	"errors"
	"reflect"
	"testing"
	"time"

	"github.com/peerage/peerage/internal/facts"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/plan"
	"github.com/peerage/peerage/internal/policy"
	"github.com/peerage/peerage/internal/world"
)

var (
	web = network.Scope{Account: "111111111111", Region: "us-east-1"}.At("vpc-0aaa1111")
	db  = network.Scope{Account: "222222222222", Region: "eu-west-1"}.At("vpc-0bbb2222")
	now = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
)

// fromWeb returns a connection that web requested of db.
func fromWeb(id network.ID, state network.PeeringState) network.Peering {
	return network.Peering{ID: id, State: state, Requester: network.PeeringSide{Place: web}, Accepter: network.PeeringSide{Place: db}}
}

func claimIn(vpc network.Place, origin link.Origin, stage link.Stage, id string) link.Claim {
	return link.Claim{Resource: connectionOf(vpc), Origin: origin, Stage: stage, Target: id, At: now}
}

// seenByWeb returns the connections of a link with one claim, some time after that was made.
func seenByWeb(claim link.Claim, after time.Duration, listed ...network.Peering) connections {
	own := plan.NewOwnership(&link.Record{Key: link.Pair(web, db), Claims: link.Claims{claim}}, now.Add(after))
	return connections{own: own, vpcs: [2]network.Place{web, db}, views: map[network.Place][]network.Peering{web: listed}, all: listed}
}

func TestMergedHasEachConnectionOnceInItsLatestState(t *testing.T) {
	type view = []network.Peering
	pending := fromWeb("pcx-1", network.PeeringPending)
	active := fromWeb("pcx-1", network.PeeringActive)
	deleted := fromWeb("pcx-1", network.PeeringDeleted)
	other := fromWeb("pcx-2", network.PeeringPending)
	for _, c := range []struct {
		name                string
		first, second, want view
	}{
		{"what only one side sees is kept", view{active}, view{other}, view{active, other}},
		{"the second side may be ahead", view{pending}, view{active}, view{active}},
		{"or the first", view{deleted}, view{active}, view{deleted}},
	} {
		if got := merged(c.first, c.second); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %+v", c.name, got)
		}
	}
}

func TestWhichConnectionIsOurs(t *testing.T) {
	pending := fromWeb("pcx-1", network.PeeringPending)
	active := fromWeb("pcx-1", network.PeeringActive)
	tagged := func(state network.PeeringState) network.Peering {
		p := fromWeb("pcx-1", state)
		p.Tags = network.Tags{network.LinkTag: string(link.Pair(web, db).ID())}
		return p
	}
	requestWithNoID := claimIn(web, link.Created, link.Pending, "")
	for _, c := range []struct {
		name       string
		claim      link.Claim
		connection network.Peering
		ours       bool
	}{
		{"one whose id we recorded", claimIn(web, link.Created, link.Made, "pcx-1"), active, true},
		{"not one with another id", claimIn(web, link.Created, link.Made, "pcx-2"), active, false},
		{"a recorded request and our tag prove it together", requestWithNoID, tagged(network.PeeringPending), true},
		{"the request alone does not", requestWithNoID, pending, false},
		{"nor does the tag alone", link.Claim{}, tagged(network.PeeringActive), false},
		{"nor the tag with a mere reservation", claimIn(web, link.Created, link.Reserved, ""), tagged(network.PeeringActive), false},
		{"nor the tag on one that has ended", requestWithNoID, tagged(network.PeeringDeleted), false},
		{"not a request that we only set out to accept", claimIn(db, link.Accepted, link.Pending, "pcx-1"), pending, false},
		{"but it is once AWS shows it accepted", claimIn(db, link.Accepted, link.Pending, "pcx-1"), active, true},
		{"or once we know that the call was made", claimIn(db, link.Accepted, link.Made, "pcx-1"), pending, true},
	} {
		claim, ours := seenByWeb(c.claim, 0, c.connection).claimOn(c.connection)
		if ours != c.ours || (ours && claim.Resource != c.claim.Resource) {
			t.Errorf("%s: got %t by %+v", c.name, ours, claim)
		}
	}
}

func TestRankPrefersAnAcceptedConnectionAndThenOurs(t *testing.T) {
	c := seenByWeb(claimIn(web, link.Created, link.Made, "pcx-ours"), 0)
	worstFirst := []network.Peering{
		fromWeb("pcx-theirs", network.PeeringPending), fromWeb("pcx-ours", network.PeeringPending),
		fromWeb("pcx-theirs", network.PeeringProvisioning), fromWeb("pcx-ours", network.PeeringActive),
	}
	for i, better := range worstFirst[1:] {
		if worse := worstFirst[i]; c.rank(better) <= c.rank(worse) {
			t.Errorf("%s (%s) does not rank above %s (%s)", better.ID, better.State, worse.ID, worse.State)
		}
	}
}

func TestANewConnectionIsAwaitedUntilEC2ListsIt(t *testing.T) {
	made := claimIn(web, link.Created, link.Made, "pcx-1")
	for _, c := range []struct {
		name        string
		connections connections
		want        bool
	}{
		{"just made and not listed", seenByWeb(made, time.Second, fromWeb("pcx-2", network.PeeringDeleted)), true},
		{"from either VPC", seenByWeb(claimIn(db, link.Created, link.Made, "pcx-1"), time.Second), true},
		{"not once it is listed, even as failed", seenByWeb(made, time.Second, fromWeb("pcx-1", network.PeeringFailed)), false},
		{"not for ever", seenByWeb(made, time.Hour), false},
		{"not if AWS gave no id", seenByWeb(claimIn(web, link.Created, link.Pending, ""), time.Second), false},
	} {
		if got := c.connections.awaited(); got != c.want {
			t.Errorf("%s: got %t", c.name, got)
		}
	}
}

func TestWhenWhatIsLeftIsReadFromTheSecondSideToo(t *testing.T) {
	managed := func(vpc network.Place) world.End { return world.End{Party: policy.Party{Place: vpc, Managed: true}} }
	for name, tc := range map[string]struct {
		first     facts.Answer
		wantReads int
	}{
		"the first shows only what has ended": {facts.Answer{Peerings: []network.Peering{fromWeb("pcx-1", network.PeeringDeleted)}}, 1},
		"it shows a new request":              {facts.Answer{Peerings: []network.Peering{fromWeb("pcx-2", network.PeeringPending)}}, 2},
		"it cannot be read":                   {facts.Answer{Err: errors.New("denied")}, 2},
	} {
		store, reads := &facts.Store{}, 0
		for done := false; !done; {
			view := store.View()
			readWhatIsLeft(world.World{Facts: view}, plan.Ownership{}, [2]world.End{managed(web), managed(db)})
			for _, q := range view.Missing {
				store.Put(q, &tc.first)
				reads++
			}
			done = len(view.Missing) == 0
		}
		if reads != tc.wantReads {
			t.Errorf("%s: there were %d reads", name, reads)
		}
	}
}

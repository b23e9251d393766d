package plan

import (
	"testing"
	"time"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
)

func ownershipOf(claim link.Claim) Ownership {
	claim.Resource = connection
	return NewOwnership(owning(claim), now)
}

func TestAConnectionIsOursByItsIDOrByRequestAndTag(t *testing.T) {
	tag := network.Tags{network.LinkTag: string(pair.ID())}
	tagged := Connection{ID: "pcx-1", Tags: tag, Live: true}
	pending := link.Claim{Stage: link.Pending}
	for name, tc := range map[string]struct {
		claim link.Claim
		seen  Connection
		want  bool
	}{
		"its id is recorded":           {made(connection, "pcx-1"), Connection{ID: "pcx-1"}, true},
		"another id is recorded":       {made(connection, "pcx-2"), Connection{ID: "pcx-1", Live: true}, false},
		"requested, and tagged":        {pending, tagged, true},
		"tagged for another link":      {pending, Connection{ID: "pcx-1", Tags: network.Tags{network.LinkTag: "x"}, Live: true}, false},
		"tagged, but ended":            {pending, Connection{ID: "pcx-1", Tags: tag}, false},
		"tagged, but only reserved":    {link.Claim{Stage: link.Reserved}, tagged, false},
		"tagged, but we only accepted": {link.Claim{Stage: link.Made, Target: "pcx-2", Origin: link.Accepted}, tagged, false},
	} {
		check(t, name, ownershipOf(tc.claim).Owns(connection, tc.seen), tc.want)
	}
}

func TestAReadIsStaleOnlyJustAfterACall(t *testing.T) {
	fresh := ownershipOf(link.Claim{Target: "pcx-1", At: now.Add(-time.Second)})
	check(t, "not listed yet", fresh.Awaits(connection, []network.ID{"pcx-2"}), true)
	check(t, "listed", fresh.Awaits(connection, []network.ID{"pcx-1"}), false)
	check(t, "settled", ownershipOf(link.Claim{Target: "pcx-1", At: now.Add(-link.AppearTime)}).Awaits(connection, nil), false)
	check(t, "minutes later", ownershipOf(link.Claim{Target: "pcx-1", At: now.Add(-4 * time.Minute)}).Awaits(connection, nil), true)
	check(t, "no id to wait for", ownershipOf(link.Claim{At: now}).Awaits(connection, nil), false)
}

func TestARepairMakesTheSameThingAgain(t *testing.T) {
	unsure := routeTo("10.4.0.0/16")
	own := NewOwnership(owning(made(connection, "pcx-1"), made(oldRoute, "pcx-1"), link.Claim{Resource: unsure, Stage: link.Pending, Target: "pcx-1"}), now)
	for name, tc := range map[string]struct {
		change link.Change
		want   bool
	}{
		"a deleted route":                       {link.Change{Op: link.Add, Resource: oldRoute, Target: "pcx-1"}, true},
		"a deleted connection":                  {link.Change{Op: link.Add, Resource: connection, Phase: link.PhaseRequest}, true},
		"a route over a new connection":         {link.Change{Op: link.Add, Resource: oldRoute, Phase: link.PhaseRoutes}, false},
		"a route that may never have been made": {link.Change{Op: link.Add, Resource: unsure, Target: "pcx-1"}, false},
		"a replacement":                         {link.Change{Op: link.Replace, Resource: oldRoute, Target: "pcx-1"}, false},
	} {
		check(t, name, own.IsRepair(tc.change), tc.want)
	}
	check(t, "three repairs within an hour", ownershipOf(link.Claim{Repairs: []time.Time{now.Add(-59 * time.Minute), now, now}}).OutOfRepairs(connection), true)
	check(t, "the first is an hour old", ownershipOf(link.Claim{Repairs: []time.Time{now.Add(-time.Hour), now, now}}).OutOfRepairs(connection), false)
}

func TestATurnedDownConnectionCountsAgainstOneWish(t *testing.T) {
	b := NewBuilder(worldWith(), owning(made(connection, "pcx-1")), Options{})
	b.RememberTurnedDown(connection, "first", "rejected")
	b.RememberTurnedDown(connection, "second", "rejected") // the wish has changed, and AWS still lists pcx-1
	check(t, "the wish that was turned down", b.Refusal(connection, "first"), "rejected")
	check(t, "the changed wish", b.Refusal(connection, "second"), "")

	later := owning(made(connection, "pcx-2"))
	later.Memory = b.Memory
	b = NewBuilder(worldWith(), later, Options{})
	b.RememberTurnedDown(connection, "second", "failed")
	check(t, "the changed wish, once its own request fails", b.Refusal(connection, "second"), "failed")
}

func TestSplitAssociations(t *testing.T) {
	const arn = "arn:aws:ec2:us-east-1:111111111111:subnet/subnet-1"
	ours := network.Association{Entity: arn, Status: network.Associated}
	other := func(status string) network.Association { return network.Association{Entity: arn + "1", Status: status} }
	for name, tc := range map[string]struct {
		all    []network.Association
		ours   string
		others bool
	}{
		"only ours":               {[]network.Association{ours}, arn, false},
		"someone is adding one":   {[]network.Association{ours, other(network.Associating)}, arn, true},
		"only someone else's":     {[]network.Association{other(network.Associated)}, "", true},
		"ended ones do not count": {[]network.Association{other(network.Disassociating), other(network.Disassociated), other(network.Failed)}, "", false},
		"a bare id, with no ARN":  {[]network.Association{{Entity: "subnet-1", Status: network.Associated}}, "subnet-1", false},
	} {
		got, others := splitAssociations(tc.all, "subnet-1")
		check(t, name, got, tc.ours)
		check(t, name, others, tc.others)
	}
}

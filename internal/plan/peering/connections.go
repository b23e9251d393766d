package peering

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"github.com/peerage/peerage/internal/facts"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/plan"
	"github.com/peerage/peerage/internal/world"
)

// connections is what AWS shows of the peering connections between two VPCs. Its methods change nothing.
type connections struct {
	own  plan.Ownership
	vpcs [2]network.Place
	// views are the lists that each managed side sees. A side's own view has its tags, and the last word on its DNS option.
	views map[network.Place][]network.Peering
	// all has each connection once, ended ones too, in the latest state that either side shows.
	all []network.Peering
	// current is the live connection to use, or the zero value.
	current network.Peering
	// err says why a managed side's view is missing.
	err error
}

func noConnections(own plan.Ownership, ends [2]world.End) connections {
	return connections{own: own, vpcs: [2]network.Place{ends[0].Place, ends[1].Place}, views: map[network.Place][]network.Peering{}}
}

func readConnections(w world.World, own plan.Ownership, ends [2]world.End) connections {
	c := noConnections(own, ends)
	for i, end := range ends {
		if end.Reachable() {
			c = c.withViewOf(w, end.Place, ends[1-i].Place)
		} else {
			c.err = cmp.Or(c.err, end.Err)
		}
	}
	return c
}

// withViewOf adds what a VPC's owner sees of its connections with the peer.
func (c connections) withViewOf(w world.World, vpc, peer network.Place) connections {
	view, err := w.Facts.Between(vpc, peer)
	c.err = cmp.Or(c.err, err)
	c.views = maps.Clone(c.views)
	c.views[vpc] = view
	c.all = merged(c.all, view)
	c.current = network.Peering{}
	if live := list.Where(c.all, func(p network.Peering) bool { return p.State.Live() }); len(live) > 0 {
		c.current = slices.MaxFunc(live, func(a, b network.Peering) int { return cmp.Compare(c.rank(a), c.rank(b)) })
	}
	return c
}

// readWhatIsLeft is readConnections for a link that owns nothing any more. Either side lists every
// connection between the two, so the second is asked only if the first shows a live one, or cannot be read.
func readWhatIsLeft(w world.World, own plan.Ownership, ends [2]world.End) connections {
	if !ends[0].Reachable() || !ends[1].Reachable() {
		return readConnections(w, own, ends)
	}
	first := noConnections(own, ends).withViewOf(w, ends[0].Place, ends[1].Place)
	failed := first.err != nil && !errors.Is(first.err, facts.ErrUnread)
	if first.exists() || failed {
		return readConnections(w, own, ends)
	}
	return first
}

// merged adds one side's view to the other's. Where both have a connection, the later state wins.
func merged(known, view []network.Peering) []network.Peering {
	known = slices.Clone(known)
	for _, p := range view {
		i := slices.IndexFunc(known, func(k network.Peering) bool { return k.ID == p.ID })
		switch {
		case i < 0:
			known = append(known, p)
		case p.State.Stage() > known[i].State.Stage():
			known[i] = p
		}
	}
	return known
}

// rank prefers a connection that is already accepted, and then one that is ours.
func (c connections) rank(p network.Peering) int {
	rank := 0
	if !p.State.Requested() {
		rank += 2
	}
	if _, ours := c.claimOn(p); ours {
		rank++
	}
	return rank
}

// exists reports whether there is a live connection.
func (c connections) exists() bool { return c.current.ID != "" }

// target is the live connection's id, as changes and claims have it. It is empty if there is none.
func (c connections) target() string { return string(c.current.ID) }

func (c connections) find(id network.ID) (p network.Peering, listed bool) {
	return list.Find(c.all, func(p network.Peering) bool { return p.ID == id })
}

// seenBy returns a connection as a VPC's owner sees it, or the zero value.
func (c connections) seenBy(vpc network.Place, id network.ID) network.Peering {
	p, _ := list.Find(c.views[vpc], func(p network.Peering) bool { return p.ID == id })
	return p
}

// connectionOf is what a link claims for a connection. The VPC is the one from which Peerage requested, accepted or adopted it.
func connectionOf(vpc network.Place) link.Resource {
	return link.Resource{Type: link.Connection, Of: vpc}
}

// claimOn returns the claim that makes a connection ours.
func (c connections) claimOn(p network.Peering) (claim link.Claim, ours bool) {
	if claim, claimed := c.own.Claim(connectionOf(p.Accepter.Place)); claimed && claim.Target == string(p.ID) {
		// If we only set out to accept someone's request, it is still theirs.
		notAcceptedYet := claim.Origin == link.Accepted && claim.Stage == link.Pending && p.State.Requested()
		return claim, !notAcceptedYet
	}
	requested := connectionOf(p.Requester.Place)
	claim, _ = c.own.Claim(requested)
	tags := c.seenBy(p.Requester.Place, p.ID).Tags
	return claim, c.own.Owns(requested, plan.Connection{ID: p.ID, Tags: tags, Live: p.State.Live()})
}

// unlisted returns a connection that we have just made, and that EC2 does not list yet.
func (c connections) unlisted() (connection link.Resource, found bool) {
	var listed []network.ID
	for _, p := range c.all {
		listed = append(listed, p.ID)
	}
	claimable := []link.Resource{connectionOf(c.vpcs[0]), connectionOf(c.vpcs[1])}
	return list.Find(claimable, func(r link.Resource) bool { return c.own.Awaits(r, listed) })
}

// awaited reports whether there is such a connection.
func (c connections) awaited() bool {
	_, found := c.unlisted()
	return found
}

// justRequested reports whether we have made a request so recently that EC2 may not show it, or its tag.
func (c connections) justRequested() bool {
	return slices.ContainsFunc(c.vpcs[:], func(vpc network.Place) bool {
		return c.own.Created(connectionOf(vpc)) && c.own.Recent(connectionOf(vpc))
	})
}

// noneLeft reports whether it is certain that no connection is live.
func (c connections) noneLeft() bool { return !c.exists() && c.err == nil && !c.awaited() }

// Activation looks at the connection that a link's run has accepted.
func (Kind) Activation(w world.World, record *link.Record) (plan.Activation, error) {
	here, there := record.Key.Ends[0], record.Key.Ends[1]
	if !record.Memory.Managed[0] {
		here, there = there, here
	}
	between, err := w.Facts.Between(here, there)
	state := network.PeeringInitiating // as long as EC2 does not list it
	if p, listed := list.Find(between, func(p network.Peering) bool { return string(p.ID) == record.Memory.Connection }); listed {
		state = p.State
	}
	return plan.Activation{Active: state == network.PeeringActive, Ended: !state.Live(), State: string(state)}, err
}

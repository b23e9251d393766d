package peering

import (
	"fmt"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
)

// retireConnection ends the live connection that a claim stands for, or drops the claim if there is none.
func (p pair) retireConnection(claim link.Claim) error {
	for _, c := range p.connections.all {
		if its, ours := p.connections.claimOn(c); ours && its.Resource == claim.Resource && c.State.Live() {
			p.disconnect(claim, c)
			return nil
		}
	}
	claimed, listed := p.connections.find(network.ID(claim.Target))
	switch {
	case listed && !claimed.State.Live():
		p.Drop(claim)
	case p.connections.err != nil:
		return p.connections.err
	case len(p.connections.views) == 0 && !p.eitherGone():
		return fmt.Errorf("neither side is managed, so %s stays. Manage one again, or give it up with: peerage release %s", claim.Target, p.ID)
	case listed || p.eitherGone():
		p.DropAsShown(claim)
	default:
		p.DropOnceSettled(claim)
	}
	return nil
}

// eitherGone reports whether one of the VPCs has been deleted, which ends every connection that it had.
func (p pair) eitherGone() bool { return p.sides[0].Gone != "" || p.sides[1].Gone != "" }

// disconnect ends a connection of ours from the requester's side, or else from the accepter's.
func (p pair) disconnect(claim link.Claim, c network.Peering) {
	if c.State != network.PeeringActive && c.State != network.PeeringPending {
		p.Busy("%s is %s", c.ID, c.State)
		return
	}
	op := link.Remove
	from := c.Requester.Place
	if requesterSeesIt := p.connections.seenBy(from, c.ID).ID != ""; !requesterSeesIt {
		from = c.Accepter.Place
		if c.State == network.PeeringPending {
			op = link.Reject // only its requester can delete a pending request
		}
	}
	p.Change(link.Change{
		Op: op, Resource: claim.Resource, Phase: link.PhaseDisconnect, Target: string(c.ID),
		By: from.Scope, Tags: p.Own.MissingTag(p.connections.seenBy(from, c.ID).Tags),
	})
}

// rejectOutsider turns down an external account's pending request on a denied link.
func (p pair) rejectOutsider() {
	current := p.connections.current
	if current.State != network.PeeringPending {
		return
	}
	requester := p.sideOf(current.Requester.Place)
	accepter := p.peerOf(requester)
	surelyExternal := !requester.Managed && requester.Err == nil
	if surelyExternal && accepter.Reachable() {
		p.Change(link.Change{Op: link.Reject, Resource: connectionOf(accepter.Place), Phase: link.PhaseDisconnect, Target: string(current.ID)})
	}
}

// retireSetting undoes a DNS option or tags on a connection that stays.
func (p pair) retireSetting(claim link.Claim) error {
	if _, err := p.Facts.Between(claim.Of, p.peerOf(p.sideOf(claim.Of)).Place); err != nil {
		return err
	}
	c, listed := p.connections.find(network.ID(claim.Target))
	if listed && !c.State.Live() {
		p.Drop(claim)
		return nil
	}
	if listed && p.willDelete(c) {
		return nil // the claim ends with the connection
	}
	view := p.connections.seenBy(claim.Of, c.ID)
	undo := link.Change{Op: link.Remove, Resource: claim.Resource, Phase: link.PhaseDisconnect, Target: claim.Target}
	ourTags := stillAsSet(claim.Tags, view.Tags)
	switch {
	case claim.Type == link.DNS && view.Side(claim.Of).DNS:
		undo.Requester = view.Requester.Place == claim.Of
		p.Change(undo)
	case len(ourTags) > 0:
		undo.Untag = ourTags
		p.Change(undo)
	case p.eitherGone():
		p.DropAsShown(claim)
	default:
		p.DropOnceSettled(claim)
	}
	return nil
}

// willDelete reports whether a connection is ours and no longer wanted.
func (p pair) willDelete(c network.Peering) bool {
	claim, ours := p.connections.claimOn(c)
	return ours && !p.Wants(claim.Resource)
}

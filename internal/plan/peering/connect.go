package peering

import (
	"cmp"
	"fmt"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/plan"
)

// maxPeerings is the most that AWS ever raises a VPC's quota of active peerings to.
const maxPeerings = 125

var errNotListedYet = plan.FreezeAs(link.Working, "waiting for EC2 to list the new connection")

// connect plans the connection itself. If it cannot become active in this run,
// because that is up to a person, `stalled` is how the link stands meanwhile.
func (p pair) connect() (stalled *plan.Outcome, err error) {
	// Whatever EC2 lists meanwhile is older, and going on with it would replace the claim on ours.
	if connection, unlisted := p.connections.unlisted(); unlisted {
		return nil, p.NotListedYet(connection)
	}
	if p.connections.exists() {
		return p.useCurrent()
	}
	return p.requestNew()
}

func waitingFor(owner side, toDo string) *plan.Outcome {
	return &plan.Outcome{State: link.Waiting, Reason: fmt.Sprintf("the owner of %s has to %s", owner.Place, toDo)}
}

// useCurrent takes the live connection on towards being active.
func (p pair) useCurrent() (stalled *plan.Outcome, err error) {
	current := p.connections.current
	accepter := p.sideOf(current.Accepter.Place)
	claim, ours := p.connections.claimOn(current)
	switch {
	case ours:
		p.Have(claim.Resource, string(current.ID))
	case p.Adopting() && current.State == network.PeeringActive:
		p.Have(connectionOf(p.requester().Place), string(current.ID))
	}

	rangesKnown := len(p.sides[0].blocks) > 0 && len(p.sides[1].blocks) > 0
	switch {
	case current.State == network.PeeringActive:
		if ours {
			p.noteIfUntagged(claim, current)
		}
		return nil, nil
	case current.State.Requested() && !accepter.Managed:
		return waitingFor(accepter, fmt.Sprintf("accept %s in %s, and route %s to it", current.ID, accepter.Region, list.Text(p.peerOf(accepter).offer))), nil
	case current.State == network.PeeringInitiating || !rangesKnown:
		return nil, plan.FreezeAs(link.Working, fmt.Sprintf("%s is %s", current.ID, current.State))
	case current.State == network.PeeringPending:
		if err := p.checkAcceptable(current, ours); err != nil {
			return nil, err
		}
		p.accept(accepter, ours)
	}
	p.WaitUntilActive()
	return nil, nil
}

// noteIfUntagged warns of a connection that Peerage accepted although tagging it was refused.
func (p pair) noteIfUntagged(claim link.Claim, c network.Peering) {
	tagged := func(vpc network.Place) bool { return p.Own.MissingTag(p.connections.seenBy(vpc, c.ID).Tags) == nil }
	if claim.Origin == link.Accepted && !tagged(c.Requester.Place) && !tagged(c.Accepter.Place) {
		p.Note(claim.Resource, fmt.Sprintf("%s lacks the tag %s. To delete it, Peerage's role will need ec2:CreateTags on it", c.ID, network.LinkTag))
	}
}

// checkAcceptable returns why a pending request is not to be accepted now.
func (p pair) checkAcceptable(pending network.Peering, ours bool) error {
	// This may be our own request without its tag yet. If it is not, accepting it would replace the claim on ours.
	if !ours && p.connections.justRequested() {
		return errNotListedYet
	}
	approval := p.Record.Orders.ApprovalFor("")
	billingApproved := approval != nil && approval.Billed
	if pending.Billed && !billingApproved {
		why := fmt.Sprintf("accepting %s would switch on multipath resilience, which AWS bills", pending.ID)
		return plan.FreezeAs(link.NeedsApproval, plan.AskApproval(p.ID, why, p.Memory.Shown.Ranges))
	}
	return nil
}

// accept accepts a request. One that is not ours becomes ours by that.
func (p pair) accept(accepter side, ours bool) {
	change := link.Change{Op: link.Accept, Resource: connectionOf(accepter.Place), Phase: link.PhaseAccept, Target: p.connections.target()}
	if !ours {
		change.Origin = link.Accepted
		p.Want(change.Resource)
	}
	// Each account and region has its own tags on a connection.
	alreadyTagged := ours && p.sides[0].Scope == p.sides[1].Scope
	if !alreadyTagged {
		change.Tags = p.CreationTags()
	}
	p.Change(change)
}

// requester picks the side that requests: the one that did before, the declared one, a managed one, or the one that asks.
func (p pair) requester() side {
	for _, s := range p.sides {
		if p.Own.Created(connectionOf(s.Place)) {
			return s
		}
	}
	first, second := p.sides[0], p.sides[1]
	switch {
	case p.asked.Declaration.HasEntry && !p.connections.exists():
		return p.sides[p.asked.Declaration.Requester]
	case !first.Managed:
		return second
	case second.Managed && second.stance.Asks > first.stance.Asks:
		return second
	}
	return first
}

// requestNew requests a connection, and accepts it too if the other side is managed.
func (p pair) requestNew() (stalled *plan.Outcome, err error) {
	from := p.requester()
	to := p.peerOf(from)
	connection := connectionOf(from.Place)
	wish := p.WishDigest(wishText(p.Memory.Wish, from.options, from.blocks, to.blocks))
	if why := p.whyTurnedDown(connection); why != "" {
		p.RememberTurnedDown(connection, wish, why)
	}
	if why := p.Refusal(connection, wish); why != "" {
		return &plan.Outcome{State: link.Blocked, Reason: why}, nil
	}
	switch {
	case !from.Managed && !to.Managed:
		return nil, fmt.Errorf("neither %s nor %s is managed. Add one of them to the config", from.Scope, to.Scope)
	case !from.Managed:
		return waitingFor(from, fmt.Sprintf("request a peering with %s", to.Place)), nil
	}
	if err := cmp.Or(p.checkQuota(from.Place), p.checkQuota(to.Place)); err != nil {
		return nil, err
	}
	if err := p.AddEssential(link.Change{Op: link.Add, Resource: connection, Phase: link.PhaseRequest, Peer: to.Place, Tags: p.CreationTags()}); err != nil {
		return nil, err
	}
	if !to.Managed {
		p.Replan()
		return waitingFor(to, "accept the request"), p.CheckRuleTags(from.Place)
	}
	p.accept(to, true)
	p.WaitUntilActive()
	return nil, nil
}

// whyTurnedDown says why our last request was rejected or failed, as long as AWS lists it. Otherwise it returns "".
func (p pair) whyTurnedDown(connection link.Resource) string {
	last, _ := p.connections.find(p.Own.ClaimedID(connection))
	retry := fmt.Sprintf("It is requested again when the wish changes, or with: peerage connect %s %s", connection.Of, last.Accepter.Place)
	// Two managed VPCs are known to exist and not to overlap. Their request can still fail for a
	// passing reason, such as an earlier connection between them that was not yet fully deleted.
	getsOneMoreTry := p.sides[0].Managed && p.sides[1].Managed && p.Own.Repairs(connection) == 0
	switch {
	case last.State == network.PeeringRejected:
		return fmt.Sprintf("the owner of %s rejected %s. %s", last.Accepter.Place, last.ID, retry)
	case last.State == network.PeeringFailed && !getsOneMoreTry:
		return fmt.Sprintf("%s failed, and AWS says %q. Check that %s exists and overlaps no block of %s. %s", last.ID, last.Message, last.Accepter.Place, connection.Of.ID, retry)
	}
	return ""
}

func (p pair) checkQuota(vpc network.Place) error {
	live := list.Where(p.OtherLinks(vpc), func(e link.Entry) bool { return e.Key.Kind == link.Peering && len(e.Uses.Routes) > 0 })
	if len(live) >= maxPeerings {
		return fmt.Errorf("%s has %d peerings, the highest quota that AWS grants. Remove one, or use a Transit Gateway", vpc, len(live))
	}
	return nil
}

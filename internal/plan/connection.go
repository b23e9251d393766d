package plan

import (
	"fmt"
	"slices"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/policy"
)

// maxPeerings is the most that AWS ever raises a VPC's quota of active peerings to.
const maxPeerings = 125

// connections is what the two sides show of the peerings between them.
type connections struct {
	all []network.Peering
	// current is the live connection to use, if any.
	current *network.Peering
	// views holds each side's own view, which has its own tags and the last word on its DNS option.
	views [2][]network.Peering
	// unseen says why a managed side's view is missing.
	unseen error
}

func (r *pair) observe() {
	for i, e := range r.ends {
		if !e.reachable() {
			r.unseen = firstError(r.unseen, e.err)
			continue
		}
		view, err := r.Facts.Between(e.Place, r.ends[1-i].Place)
		r.views[i], r.unseen = view, firstError(r.unseen, err)
		for _, c := range view {
			if n := slices.IndexFunc(r.all, func(o network.Peering) bool { return o.ID == c.ID }); n < 0 {
				r.all = append(r.all, c)
			} else if c.State.Stage() > r.all[n].State.Stage() {
				r.all[n] = c
			}
		}
	}
	for i, c := range r.all {
		if c.State.Live() && (r.current == nil || r.rank(c) > r.rank(*r.current)) {
			r.current = &r.all[i]
		}
	}
	if r.current != nil || r.unseen == nil {
		r.out.Memory.Connection = r.target()
	}
}

// rank prefers a connection that is already accepted, and then one that is ours.
func (r *pair) rank(c network.Peering) (rank int) {
	if !c.State.Requested() {
		rank += 2
	}
	if _, ours := r.claimOn(c); ours {
		rank++
	}
	return rank
}

func (r *pair) target() string {
	if r.current == nil {
		return ""
	}
	return string(r.current.ID)
}

func (r *pair) index(vpc network.Place) int { return slices.Index(r.key.Ends, vpc) }

// view returns a connection as side i sees it, or the zero value.
func (r *pair) view(i int, id network.ID) network.Peering {
	if n := slices.IndexFunc(r.views[i], func(c network.Peering) bool { return c.ID == id }); n >= 0 {
		return r.views[i][n]
	}
	return network.Peering{}
}

func connectionOf(vpc network.Place) link.Resource {
	return link.Resource{Type: link.Connection, Of: vpc}
}

// claimOn returns the claim that makes a connection ours: a recorded id, or a recorded request and our creation tag.
func (r *pair) claimOn(c network.Peering) (link.Claim, bool) {
	if claim, ok := r.claims[connectionOf(c.Accepter.Place)]; ok && claim.Target == string(c.ID) {
		return claim, claim.Origin != link.Accepted || claim.Stage != link.Pending || !c.State.Requested()
	}
	claim, ok := r.claims[connectionOf(c.Requester.Place)]
	tagged := r.missingLinkTag(r.view(r.index(c.Requester.Place), c.ID).Tags) == nil
	return claim, ok && (claim.Target == string(c.ID) || claim.Origin == link.Created && tagged && c.State.Live())
}

func (r *pair) owned() bool {
	if r.current == nil {
		return true // it is about to be requested
	}
	_, ours := r.claimOn(*r.current)
	return ours || r.current.State.Requested() && r.sides[r.index(r.current.Accepter.Place)].Managed
}

// requestedBy reports whether side i requested the connection by hand.
func (r *pair) requestedBy(i int) policy.Maybe {
	if r.current == nil {
		if r.unseen != nil {
			return policy.Unknown
		}
		return policy.No
	}
	claim, ours := r.claimOn(*r.current)
	waiting := !ours && r.current.State.Requested() && r.ends[1-i].Managed
	// Once it is accepted there is no maker to race, so the requester's tag counts as on any other link.
	accepted := ours && claim.Origin == link.Accepted && r.sides[i].stance.asks != policy.Yes
	return policy.If(r.index(r.current.Requester.Place) == i && (waiting || accepted))
}

// dead reports whether AWS shows that no connection is left.
func (r *pair) dead() bool { return r.current == nil && r.unseen == nil && !r.awaited() }

// awaited reports whether we have just made a connection that EC2 does not list yet.
func (r *pair) awaited() bool {
	return slices.ContainsFunc(r.key.Ends, func(vpc network.Place) bool {
		claim, ok := r.claims[connectionOf(vpc)]
		return ok && claim.Target != "" && r.young(claim) && r.byID(claim.Target) == nil
	})
}

// justRequested reports whether we have made a request so recently that EC2 may not show it, or its tag.
func (r *pair) justRequested() bool {
	return slices.ContainsFunc(r.key.Ends, func(vpc network.Place) bool {
		claim, ok := r.claims[connectionOf(vpc)]
		return ok && claim.Origin == link.Created && r.young(claim)
	})
}

func (r *pair) byID(id string) *network.Peering {
	if i := slices.IndexFunc(r.all, func(c network.Peering) bool { return string(c.ID) == id }); i >= 0 {
		return &r.all[i]
	}
	return nil
}

// connect plans the connection itself, and reports whether routes can follow in this run.
func (r *pair) connect() (usable bool, err error) {
	if r.current == nil {
		return r.request()
	}
	c := *r.current
	accepter := r.sides[r.index(c.Accepter.Place)]
	claim, ours := r.claimOn(c)
	if ours {
		r.have(claim.Resource, r.target())
	} else if r.adopting() && c.State == network.PeeringActive {
		r.have(connectionOf(r.sides[r.requester()].Place), r.target())
	}
	switch {
	case c.State == network.PeeringActive:
		return true, nil
	case c.State.Requested() && !accepter.Managed:
		r.out.State = link.Waiting
		r.out.Reason = fmt.Sprintf("the owner of %s has to accept %s in %s, and route %s to it", accepter.Place, c.ID, accepter.Region, list(r.sides[r.index(c.Requester.Place)].offer))
		return false, nil
	case c.State == network.PeeringInitiating || len(r.sides[0].blocks) == 0 || len(r.sides[1].blocks) == 0:
		return false, parked{link.Working, fmt.Sprintf("%s is %s", c.ID, c.State)}
	case c.State == network.PeeringPending:
		if !ours && r.justRequested() { // this may be that request, or accepting it would take the place of that claim
			return false, parked{link.Working, "waiting for EC2 to list the new connection"}
		}
		if approval := r.approval(""); c.Billed && (approval == nil || !approval.Billed) {
			return false, parked{link.NeedsApproval, r.askApproval(fmt.Sprintf("accepting %s would switch on multipath resilience, which AWS bills", c.ID), r.out.Memory.Shown)}
		}
		r.accept(accepter.Place, !ours)
	}
	r.out.Activating = true
	return true, nil
}

func (r *pair) accept(accepter network.Place, byHand bool) {
	change := link.Change{Op: link.Accept, Resource: connectionOf(accepter), Phase: link.PhaseAccept, Target: r.target()}
	if byHand {
		change.Origin, r.wanted[change.Resource] = link.Accepted, true
	}
	if byHand || r.sides[0].Scope != r.sides[1].Scope {
		change.Tags = r.creationTags()
	}
	r.change(change)
}

// requester picks the side that requests: the one that did before, the declared one, or the one that asks.
func (r *pair) requester() int {
	for i, s := range r.sides {
		if claim, ok := r.claims[connectionOf(s.Place)]; ok && claim.Origin == link.Created {
			return i
		}
	}
	switch {
	case r.declaration.explicit && r.current == nil:
		return r.declaration.requester
	case !r.sides[0].Managed || r.sides[1].Managed && r.sides[1].stance.asks > r.sides[0].stance.asks:
		return 1
	}
	return 0
}

func (r *pair) request() (usable bool, err error) {
	from, to := r.sides[r.requester()], r.sides[1-r.requester()]
	t := connectionOf(from.Place)
	wish := r.wishDigest(fmt.Sprint(r.out.Memory.Wish, from.options, from.blocks, to.blocks))
	if why := r.turnedDown(t, wish); why != "" {
		r.out.State, r.out.Reason = link.Blocked, why
		return false, nil
	}
	switch {
	case r.awaited():
		return false, parked{link.Working, "waiting for EC2 to list the new connection"}
	case !from.Managed && !to.Managed:
		return false, fmt.Errorf("neither %s nor %s is managed. Add one of them to the config", from.Scope, to.Scope)
	case !from.Managed:
		r.out.State, r.out.Reason = link.Waiting, fmt.Sprintf("the owner of %s has to request a peering with %s", from.Place, to.Place)
		return false, nil
	}
	if err := firstError(r.roomIn(from.Place), r.roomIn(to.Place)); err != nil {
		return false, err
	}
	if !r.add(link.Change{Op: link.Add, Resource: t, Phase: link.PhaseRequest, Peer: to.Place, Tags: r.creationTags()}) {
		return false, fmt.Errorf("%s", link.JoinReasons(r.problems...))
	}
	if !to.Managed {
		r.out.State, r.out.Reason, r.out.Again = link.Waiting, fmt.Sprintf("the owner of %s has to accept the request", to.Place), true
		return false, r.rules(from.Place, nil, false) // only checks the tags
	}
	r.accept(to.Place, false)
	r.out.Activating = true
	return true, nil
}

// turnedDown returns why our last request was rejected or failed, and remembers it: AWS soon stops listing it.
func (r *pair) turnedDown(t link.Resource, wish string) string {
	last := r.byID(r.claims[t].Target)
	if last == nil || last.State != network.PeeringRejected && last.State != network.PeeringFailed {
		return r.refused(t, wish)
	}
	if last.State == network.PeeringFailed && r.sides[0].Managed && r.sides[1].Managed && len(r.claims[t].RecentRepairs(r.Now)) == 0 {
		return "" // both VPCs were just checked, so it may have met a connection that is now gone. It gets one more try
	}
	why := fmt.Sprintf("the owner of %s rejected %s", last.Accepter.Place, last.ID)
	if last.State == network.PeeringFailed {
		why = fmt.Sprintf("%s failed, and AWS says %q. Check that %s exists and overlaps no block of %s", last.ID, last.Message, last.Accepter.Place, t.Of.ID)
	}
	why += fmt.Sprintf(". It is requested again when the wish changes, or with: peerage connect %s %s", t.Of, last.Accepter.Place)
	r.out.Memory.Refusals = []link.Refusal{{Resource: t, WishDigest: wish, Reason: why}}
	return why
}

func (r *pair) roomIn(vpc network.Place) error {
	count := 0
	for _, other := range r.others(vpc) {
		if other.Key.Kind == link.Peering && len(other.Uses.Routes) > 0 {
			count++
		}
	}
	if count >= maxPeerings {
		return fmt.Errorf("%s has %d peerings, the highest quota that AWS grants. Remove one, or use a Transit Gateway", vpc, count)
	}
	return nil
}

// rejectOutsider turns down an external account's pending request on a denied link.
func (r *pair) rejectOutsider() {
	c := r.current
	if c != nil && c.State == network.PeeringPending && !r.ends[r.index(c.Requester.Place)].Managed &&
		r.ends[r.index(c.Requester.Place)].err == nil && r.ends[r.index(c.Accepter.Place)].reachable() {
		r.change(link.Change{Op: link.Reject, Resource: connectionOf(c.Accepter.Place), Phase: link.PhaseDisconnect, Target: r.target()})
	}
}

func (r *pair) retire(claim link.Claim) {
	if claim.Type != link.Connection {
		r.retireOption(claim)
		return
	}
	for _, c := range r.all {
		if owner, ours := r.claimOn(c); ours && owner.Resource == claim.Resource && c.State.Live() {
			r.disconnect(claim, c)
			return
		}
	}
	switch listed := r.byID(claim.Target); {
	case listed != nil && !listed.State.Live():
		r.drop(claim)
	case r.read(r.unseen):
		r.dropUnseen(claim)
	}
}

// disconnect ends a connection of ours from whichever side can.
func (r *pair) disconnect(claim link.Claim, c network.Peering) {
	if c.State != network.PeeringActive && c.State != network.PeeringPending {
		r.busy = append(r.busy, fmt.Sprintf("%s is %s", c.ID, c.State))
		return
	}
	change := link.Change{Op: link.Remove, Resource: claim.Resource, Phase: link.PhaseDisconnect, Target: string(c.ID)}
	i := r.index(c.Requester.Place)
	if r.view(i, c.ID).ID == "" {
		i = 1 - i
		if c.State == network.PeeringPending {
			change.Op = link.Reject
		}
	}
	change.By, change.Tags = r.ends[i].Scope, r.missingLinkTag(r.view(i, c.ID).Tags)
	r.change(change)
}

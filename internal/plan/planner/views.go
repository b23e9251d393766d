package planner

import (
	"fmt"
	"slices"

	"github.com/peerage/peerage/internal/intent"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/plan"
	"github.com/peerage/peerage/internal/policy"
	"github.com/peerage/peerage/internal/world"
)

// Anyone can tag their own VPC to ask for any other. That must not change the other owner's
// status tag, and must not bring what Peerage reads in the other account into the asker's.

// viewsOf says how a planned link shows in the status tags of its VPCs.
func viewsOf(w world.World, record *link.Record, p plan.Plan) link.Views {
	discreet, hasOwnViews := kinds[p.Key.Kind].(plan.Discreet)
	switch {
	case record.Unsupported() != nil:
		return record.Memory.Views
	case p.State == link.Removed:
		return link.Views{}
	case hasOwnViews:
		return discreet.Views(w, p)
	case p.Key.Form == link.FormUnmetTag:
		return link.Views{unmetTagView(p)}
	case len(p.Key.Ends) != len(link.Views{}):
		return link.Views{}
	}
	s := standingOf(w, record, p)
	var views link.Views
	for i, end := range p.Key.Ends {
		views[i].Bystander = s.isBystander(i)
		if s.hidesPeerFrom(i) {
			peer := peerAsNamed(w.End(end), w.End(p.Key.Ends[1-i]))
			views[i].Reason = plan.ReasonForAsker(p, end, peer, w.Config.Timing.Grace)
		}
	}
	return views
}

// standing is who has a part in a link between two VPCs. Its arrays are in the order of the link's ends.
type standing struct {
	wish link.Wish
	// byOperator says that an operator declared or approved the link, which stands in for both owners.
	byOperator bool
	// owns says that the link owns something once its plan is carried out, and leaving that this is being removed.
	owns, leaving bool
	managed       [2]bool
}

func standingOf(w world.World, record *link.Record, p plan.Plan) standing {
	s := standing{wish: p.Memory.Wish, owns: ownsAfter(record, p), leaving: p.Memory.Removal != nil}
	if s.leaving {
		s.wish = wishNow(w.Pair(record)) // the memory has the wish from when the link was admitted
	}
	s.byOperator = s.wish.Declared || p.Orders.Approval != nil
	for i, end := range p.Key.Ends {
		party := w.Party(end)
		s.managed[i] = party.Managed || party.Err != nil
	}
	return s
}

func wishNow(pair world.Pair) link.Wish {
	wish := link.Wish{Declared: pair.Declaration.Declared == policy.Yes}
	for i, stance := range pair.Stances {
		wish.Asks[i] = stance.Asks == policy.Yes
		wish.Consents[i] = stance.Allows == policy.Yes
	}
	return wish
}

func ownsAfter(record *link.Record, p plan.Plan) bool {
	stays := func(c link.Claim) bool { return c.Stage != link.Reserved && !slices.Contains(p.Drop, c.Resource) }
	return len(p.Keep) > 0 || slices.ContainsFunc(record.Claims, stays) || slices.ContainsFunc(p.Changes, link.Change.MakesOurs)
}

// agrees reports whether a VPC's owner asked for the link or consented to it.
func (s standing) agrees(i int) bool {
	return s.wish.Asks[i] || s.wish.Consents[i] || s.wish.Requested[i]
}

func (s standing) isBystander(i int) bool { return !s.agrees(i) && !s.byOperator && !s.owns }

// hidesPeerFrom reports whether a VPC's tag must show nothing of its peer. A link that is live was allowed,
// if only by a policy rule. Of an external VPC, Peerage knows only what the asker's own account shows.
func (s standing) hidesPeerFrom(i int) bool {
	peer := 1 - i
	live := s.owns && !s.leaving
	if live || s.byOperator || s.agrees(peer) || !s.managed[peer] {
		return false
	}
	if s.leaving {
		return s.wish.Asks[i] // the reason for a link that nobody asks for says just that
	}
	return s.agrees(i)
}

// peerAsNamed returns the peer as the asker's own tag names it, without what that resolved to.
func peerAsNamed(asker, peer world.End) string {
	tag, found := list.Find(asker.Tags.Peers, func(tag intent.Peer) bool {
		selects := tag.Ref.Within(peer.Scope) && tag.Ref.Selector.Matches(peer.VPC.Tags)
		return selects || tag.Ref.Names(peer.Place)
	})
	if !found {
		return "the other VPC"
	}
	return network.Quote(tag.Ref.String())
}

// unmetTagView hides why a bare id could not be looked up, since the failed read names the account that may have the VPC.
func unmetTagView(p plan.Plan) link.View {
	asker, missing := p.Key.VPC(), network.ID(p.Key.Watch)
	if p.State != link.Blocked || missing.Kind() != network.KindVPC || missing == asker.ID {
		return link.View{}
	}
	return link.View{Reason: fmt.Sprintf("%s cannot be looked up, because an account cannot be read. %s", missing, plan.AskOperator(asker))}
}

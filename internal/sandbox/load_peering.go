package sandbox

import (
	"net/netip"

	"github.com/peerage/peerage/internal/network"
)

var peeringStates = []network.PeeringState{
	network.PeeringActive, network.PeeringInitiating, network.PeeringPending, network.PeeringProvisioning,
	network.PeeringDeleting, network.PeeringDeleted, network.PeeringRejected, network.PeeringFailed, network.PeeringExpired,
}

func (l *loader) addPeering(f filePeering) {
	id := l.newID(f.ID, network.KindPeering)
	requester := l.anyVPC(f.Requester)
	delivered := !l.flag(f.AccepterSide.Unlisted, false)
	accepter, target := l.accepterOf(f.Accepter, delivered)
	now := pick(l.flag(f.Pending, false), network.PeeringPending, state(l, f.State, peeringStates...))
	if l.failed() {
		return
	}
	if now.Live() && delivered && !l.copied {
		l.checkPeering(f.Accepter, requester, accepter, now)
	}
	p := requester.newPeering(id, target, ByOwner)
	p.Accepter = accepter
	if delivered {
		p.deliver()
	}
	p.state.now = now
	p.changed = l.moment(f.Ended, l.Clock.Now())
	p.message = f.Message.text
	p.Billed = l.flag(f.Billed, false)
	p.forgotten = l.flag(f.RequesterSide.Unlisted, false)
	if p.accepted() {
		p.AcceptedBy = ByOwner
	}
	l.addSide(p, 0, f.RequesterSide, l.flag(f.DNS, false))
	l.addSide(p, 1, f.AccepterSide, l.flag(f.DNS, false))
	if l.flag(f.Routes, false) && accepter != nil {
		p.RouteAll()
	}
	l.finishPeeringLater(p)
}

// accepterOf returns no VPC for a request that named one which is not in the file, and never reached it.
func (l *loader) accepterOf(w word, delivered bool) (*VPC, network.Place) {
	if at, ok := elsewhere(l, &l.vpcs, w); ok && !delivered {
		return nil, at
	}
	if v := l.anyVPC(w); v != nil {
		return v, v.Place
	}
	return nil, network.Place{}
}

// checkPeering refuses what AWS would.
func (l *loader) checkPeering(at word, a, b *VPC, now network.PeeringState) {
	const fix = "change or remove this peering"
	switch earlier := a.PeeringWith(b); {
	case overlap(a.Blocks(), b.Blocks()):
		l.fail(at, "%v and %v overlap, so these VPCs cannot be peered; change a cidr", a.Blocks(), b.Blocks())
	case now.Requested():
		l.check(at, a.checkPendingQuota(), fix)
	case earlier != nil && earlier.accepted():
		l.fail(at, "these VPCs are peered already; %s", fix)
	default:
		l.check(at, a.checkPeeringQuota(), fix)
		l.check(at, b.checkPeeringQuota(), fix)
	}
}

// addSide fills in the requester's side, which is number 0, or the accepter's.
func (l *loader) addSide(p *Peering, number int, f filePeeringSide, dns bool) {
	l.tagIn(&p.Resource, pick(number == 0, p.Scope, p.target.Scope), f.Resource)
	if l.flag(f.DNS, dns) {
		p.switchDNS(number, true, ByOwner)
	}
	if len(f.CIDRs) == 0 {
		return
	}
	v := pick(number == 0, p.Requester, p.Accepter)
	if v == nil || !v.unseen {
		l.fail(f.CIDRs[0], "cidrs are for a VPC that is named as ACCOUNT/REGION/ID, and is not under vpcs; remove them")
		return
	}
	v.blocks.now = each(each(f.CIDRs, l.cidr), func(p netip.Prefix) block { return block{Prefix: p} })
}

func (l *loader) finishPeeringLater(p *Peering) {
	next := map[network.PeeringState]network.PeeringState{
		network.PeeringInitiating:   pick(p.delivered, network.PeeringPending, network.PeeringFailed),
		network.PeeringProvisioning: network.PeeringActive,
		network.PeeringDeleting:     network.PeeringDeleted,
	}[p.State()]
	if next != "" {
		l.later(l.ActiveTime, p.step(p.State(), next))
	}
}

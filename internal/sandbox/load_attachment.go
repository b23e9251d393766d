package sandbox

import (
	"cmp"

	"github.com/peerage/peerage/internal/network"
)

var attachmentStates = []network.AttachmentState{
	network.AttachmentAvailable, network.AttachmentInitiating, network.AttachmentPendingAcceptance, attachmentPending, attachmentModifying,
	network.AttachmentDeleting, network.AttachmentDeleted, network.AttachmentFailed, network.AttachmentRejected,
}

func (l *loader) attach(g *Gateway, f fileAttachment) {
	id, v := l.newID(f.Spoke.Resource.ID, network.KindAttachment), l.anyVPC(f.VPC)
	if l.failed() {
		return
	}
	repeated := v.AttachmentTo(g) != nil && state(l, f.Spoke.State, attachmentStates...).Live()
	possible := v.Region == g.Region && !repeated && (len(v.Subnets) > 0 || v.unseen)
	if !possible && !l.copied {
		l.fail(f.VPC, "%q cannot be attached; it must be in %s, have a subnet, and be listed once", f.VPC.text, g.Region)
	}
	subnets := each(f.Subnets, func(w word) *Subnet { return l.subnetOf(v, w) })
	if noneNamed := len(subnets) == 0 && (f.Subnets == nil || !l.copied); noneNamed && len(v.Subnets) > 0 {
		subnets = v.Subnets[:1:1]
	}
	options := network.AttachmentOptions{
		Appliance: l.flag(f.Options.Appliance, false), DNS: l.flag(f.Options.DNS, true),
		IPv6: l.flag(f.Options.IPv6, false), SecurityGroups: l.flag(f.Options.SecurityGroups, true),
	}
	if l.failed() {
		return
	}
	a := g.newAttachment(id, v, attachmentConfig{subnets, options}, ByOwner)
	l.fillSpoke(a, f.Spoke)
	l.tagIn(&a.Resource, g.Scope, f.GatewayTags)
}

func (l *loader) addVPN(g *Gateway, f fileVPN) {
	id := l.newID(f.Spoke.Resource.ID, network.KindAttachment)
	if l.failed() {
		return
	}
	a := g.newVPN(id)
	a.Behind.Account = cmp.Or(l.owner(f.Owner), g.Account)
	if l.copied || f.Behind.text != "" {
		a.Behind.ID = network.ID(f.Behind.text)
	}
	l.fillSpoke(a, f.Spoke)
}

// fillSpoke takes a new attachment to the state and the tables that the file gives it.
func (l *loader) fillSpoke(a *Attachment, f fileSpoke) {
	l.tag(&a.Resource, f.Resource)
	a.Created = l.moment(f.Created, a.Created)
	switch now := state(l, f.State, attachmentStates...); {
	case now == network.AttachmentAvailable:
		a.finishAttaching()
	case now.Ended():
		a.end(now)
		a.endedAt = l.moment(f.Ended, a.endedAt)
	default:
		a.state.now = now
		l.later(pick(a.Peering == nil, l.AttachTime, l.PeerTime), func() { a.finishChange(now) })
	}
	l.associate(a, f.Associate, state(l, f.Association, associated, associating, disassociating))
	build(l, f.Propagate, func(w word) { l.propagate(a, w, enabled) })
	build(l, f.Enabling, func(w word) { l.propagate(a, w, enabling) })
	build(l, f.Disabling, func(w word) { l.propagate(a, w, disabling) })
}

// finishChange ends what AWS was doing to the attachment in that state, unless it has moved on.
func (a *Attachment) finishChange(during network.AttachmentState) {
	switch {
	case a.State() != during:
	case during == attachmentPending:
		a.finishAttaching()
	case during == attachmentModifying:
		a.state.set(a.org, network.AttachmentAvailable)
	case during == network.AttachmentInitiating:
		a.state.set(a.org, network.AttachmentPendingAcceptance)
	case during == network.AttachmentDeleting:
		a.end(network.AttachmentDeleted)
	}
}

// associate moves an attachment to a table, if one is named.
func (l *loader) associate(a *Attachment, table word, now string) {
	if table.text == "" {
		return
	}
	during := association{one(l, &a.Gateway.Tables, table, "table of "+string(a.Gateway.ID)), now, ByOwner}
	a.association.now = during
	if now == associated {
		return
	}
	l.later(l.GatewayTime, func() {
		if a.association.now == during {
			a.association.set(a.org, pick(now == associating, association{during.table, associated, ByOwner}, association{}))
		}
	})
}

func (l *loader) propagate(a *Attachment, table word, now string) {
	t := l.tableOf(a.Gateway, table)
	if l.failed() || a.propagationTo(t) != nil {
		return
	}
	p := a.propagate(t, now, ByOwner)
	if now == enabled {
		return
	}
	l.later(l.GatewayTime, func() {
		switch p.state.now {
		case enabling:
			p.state.set(t.org, enabled)
		case disabling:
			p.disable()
		}
	})
}

func (l *loader) addGatewayPeering(f fileGatewayPeering) {
	if f.RequesterSide != nil || f.AccepterSide != nil {
		l.addSides(f)
		return
	}
	a, b := one(l, &l.gateways, f.Requester, "gateway"), one(l, &l.gateways, f.Accepter, "gateway")
	switch {
	case l.failed():
	case a == b || a.SideToward(b) != nil:
		l.fail(f.Accepter, "%q cannot be peered; name another gateway, and list each pair once", f.Accepter.text)
	case l.flag(f.Pending, false):
		a.Request(b)
	default:
		p := a.Peer(b)
		l.associate(p.Requester, f.RequesterTable, associated)
		l.associate(p.Accepter, f.AccepterTable, associated)
	}
}

// addSides makes a gateway peering that is described side by side.
func (l *loader) addSides(f fileGatewayPeering) {
	for _, short := range []word{f.Pending, f.RequesterTable, f.AccepterTable} {
		if short.text != "" {
			l.fail(short, "this key does not go with requesterSide or accepterSide; write state or associate there")
		}
	}
	a, b := l.anyGateway(f.Requester), l.anyGateway(f.Accepter)
	if l.failed() {
		return
	}
	p := &GatewayPeering{}
	p.Requester = l.addGatewaySide(p, a, b, f.RequesterSide)
	// AWS may give both sides one id. Then the accepter's is set aside while it is made.
	twin := f.AccepterSide != nil && f.RequesterSide != nil && network.Fold(f.AccepterSide.Spoke.Resource.ID.text) == string(p.Requester.ID)
	if twin {
		delete(l.resources, p.Requester.ID)
	}
	p.Accepter = l.addGatewaySide(p, b, a, f.AccepterSide)
	if twin {
		l.resources[p.Requester.ID] = p.Requester
		l.twins[p.Requester.ID] = p.Accepter
	}
}

func (l *loader) addGatewaySide(p *GatewayPeering, of, toward *Gateway, f *fileGatewaySide) *Attachment {
	if f == nil {
		return &Attachment{Resource: l.unseenAt(of.At("")), Gateway: of, Behind: toward.Place, Peering: p}
	}
	a := of.add(of.Scope, l.newID(f.Spoke.Resource.ID, network.KindAttachment), ByOwner)
	a.Behind = toward.Place
	a.Peering = p
	a.message = f.Message.text
	a.coreNetwork = network.ID(f.Behind.text)
	l.fillSpoke(a, f.Spoke)
	return a
}

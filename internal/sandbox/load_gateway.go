package sandbox

import (
	"context"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/ram"

	"github.com/peerage/peerage/internal/network"
)

func (l *loader) addGateway(f fileGateway) {
	id, s := l.newID(f.Resource.ID, network.KindGateway), l.scope(f.Account, f.Region, l.Hub)
	g := l.AddGateway(GatewaySpec{
		Account: s.Account, Region: s.Region, ID: id, Tables: each(f.Tables, func(w word) string { return w.text }),
		AutoAccept: l.flag(f.AutoAccept, false), GroupReferences: l.flag(f.GroupReferences, false), Defaults: l.flag(f.Defaults, false),
	})
	l.tag(&g.Resource, f.Resource)
	build(l, f.Attachments, func(a fileAttachment) { l.attach(g, a) })
	build(l, f.VPNs, func(vpn fileVPN) { l.addVPN(g, vpn) })
	build(l, f.SharedWith, func(w word) { l.shareGateway(g, w) })
}

func (l *loader) attach(g *Gateway, f fileAttachment) {
	v := one(l, l.vpcs, f.VPC, "VPC")
	if l.failed() {
		return
	}
	if v.Region != g.Region || len(v.Subnets) == 0 || v.AttachmentTo(g) != nil {
		l.fail(f.VPC, "%q cannot be attached; it must be in %s, have a subnet, and be listed once", f.VPC.text, g.Region)
	}
	table := func(w word) *GatewayTable { return one(l, g.Tables, w, "table of this gateway") }
	subnets, tables := each(f.Subnets, func(w word) *Subnet { return one(l, v.Subnets, w, "subnet of this VPC") }), each(f.Propagate, table)
	if l.failed() {
		return
	}
	a := g.Attach(v, subnets...)
	l.associate(a, f.Associate)
	for _, t := range tables {
		a.Propagate(t, true)
	}
}

func (l *loader) addVPN(g *Gateway, f fileVPN) {
	id := l.newID(f.Resource.ID, network.KindAttachment)
	if l.failed() {
		return
	}
	a := g.attachVPN(id)
	l.tag(&a.Resource, f.Resource)
	l.associate(a, f.Associate)
}

// associate moves an attachment to a table, if one is named.
func (l *loader) associate(a *Attachment, table word) {
	if table.text != "" {
		a.Associate(one(l, a.Gateway.Tables, table, "table of "+string(a.Gateway.ID)))
	}
}

// shareGateway shares a gateway with an account, an OU or the organization, as its owner would.
func (l *loader) shareGateway(g *Gateway, with word) {
	principal := strings.ToLower(strings.TrimSpace(with.text))
	organizations := fmt.Sprintf("arn:%s:organizations::%s:", g.Region.Partition(), l.Management)
	switch {
	case principal == string(l.ID):
		principal = organizations + "organization/" + principal
	case strings.HasPrefix(principal, "ou-"):
		principal = organizations + "ou/" + string(l.ID) + "/" + string(l.knownUnit(with))
	default:
		principal = string(l.Account(l.account(with, "")).ID)
	}
	if l.failed() {
		return
	}
	in := &ram.CreateResourceShareInput{Name: new("gateway"), ResourceArns: []string{g.ARN()}, Principals: []string{principal}}
	_, err := l.OwnerRAM(g.Scope).CreateResourceShare(context.Background(), in)
	l.check(with, err, "change or remove this principal")
}

func (l *loader) addGatewayPeering(f fileGatewayPeering) {
	a, b := one(l, l.gateways, f.Requester, "gateway"), one(l, l.gateways, f.Accepter, "gateway")
	switch {
	case l.failed():
	case a == b || a.SideToward(b) != nil:
		l.fail(f.Accepter, "%q cannot be peered; name another gateway, and list each pair once", f.Accepter.text)
	case l.flag(f.Pending, false):
		a.Request(b)
	default:
		p := a.Peer(b)
		l.associate(p.Requester, f.RequesterTable)
		l.associate(p.Accepter, f.AccepterTable)
	}
}

// addGatewayRoute runs once every gateway is there, because a route may name a peered one.
func (l *loader) addGatewayRoute(g *Gateway, f fileGatewayRoute) {
	table, to := one(l, g.Tables, f.Table, "table of this gateway"), l.cidr(f.To)
	via := l.attachmentNamed(g, f.Via.text)
	switch blackhole := l.flag(f.Blackhole, false); {
	case l.failed():
	case blackhole == (f.Via.text != ""):
		l.fail(f.To, "the route to %s has one target; write either via or blackhole: true", to)
	case !blackhole && via == nil:
		l.fail(f.Via, "%q is not attached to this gateway; write the name or id of an attached VPC, a VPN or a peered gateway", f.Via.text)
	default:
		table.AddRoute(to.String(), via)
	}
}

// attachmentNamed finds an attachment by its own name or id, or by that of what is behind it.
func (l *loader) attachmentNamed(g *Gateway, name string) *Attachment {
	for _, a := range g.Attachments() {
		behind, known := l.resources[a.Behind.ID]
		if name != "" && (isNamed(a, name) || known && isNamed(behind, name)) {
			return a
		}
	}
	return nil
}

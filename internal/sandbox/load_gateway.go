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
		Account: s.Account, Region: s.Region, ID: id,
		AutoAccept: l.flag(f.AutoAccept, false), GroupReferences: l.flag(f.GroupReferences, false),
	})
	g.unavailable = !l.flag(f.Available, true)
	l.tag(&g.Resource, f.Resource)
	build(l, f.Tables, func(t fileResource) { l.tag(&g.newTable(l.newID(t.ID, network.KindGatewayTable)).Resource, t) })
	if l.flag(f.Defaults, false) {
		g.useDefaultTable()
	}
	build(l, f.Attachments, func(a fileAttachment) { l.attach(g, a) })
	build(l, f.VPNs, func(vpn fileVPN) { l.addVPN(g, vpn) })
	build(l, f.SharedWith, func(w word) { l.shareGateway(g, w) })
	build(l, f.VisibleTo, func(w word) { g.lendTo(l.account(w, "")) })
}

func (g *Gateway) lendTo(account network.Account) {
	if g.borrowers == nil {
		g.borrowers = map[network.Account]bool{}
	}
	g.borrowers[account] = true
	borrower := g.org.scope(network.Scope{Account: account, Region: g.Region})
	borrower.lent = append(borrower.lent, g)
}

func (l *loader) tableOf(g *Gateway, w word) *GatewayTable {
	return one(l, &g.Tables, w, "table of this gateway")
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

// finishGateway runs once every attachment is there. A route may name a peered gateway, and the
// default tables are for later attachments, since those in the file say where they are.
func (l *loader) finishGateway(g *Gateway, f fileGateway) {
	if f.DefaultAssociation.text != "" {
		g.Default = l.tableOf(g, f.DefaultAssociation)
	}
	if f.DefaultPropagation.text != "" {
		g.DefaultPropagation = l.tableOf(g, f.DefaultPropagation)
	}
	targets := g.attachmentsByName()
	build(l, f.Routes, func(r fileGatewayRoute) { l.addGatewayRoute(g, r, targets) })
	for _, t := range g.Tables {
		t.static.now = lastOfEach(t.static.now)
	}
}

func (l *loader) addGatewayRoute(g *Gateway, f fileGatewayRoute, targets map[string]network.ID) {
	table := l.tableOf(g, f.Table)
	route := network.Route{Destination: l.destination(f.To), Target: targets[f.Via.text], Propagated: l.flag(f.Propagated, false)}
	switch blackhole := l.flag(f.Blackhole, false); {
	case l.failed():
	case blackhole == (f.Via.text != ""):
		l.fail(f.To, "the route to %s has one target; write either via or blackhole: true", route.Destination)
	case !blackhole && route.Target == "":
		l.fail(f.Via, "%q is not attached to this gateway; write the name or id of an attached VPC, a VPN or a peered gateway", f.Via.text)
	case route.Propagated:
		table.learned = append(table.learned, route)
	default:
		table.static.now = append(table.static.now, Route{route, table.ID, ByOwner})
	}
}

// attachmentsByName has each attachment under its id. One that has not ended is also under its name, and the name and id of what is behind it.
func (g *Gateway) attachmentsByName() map[string]network.ID {
	ids := map[string]network.ID{}
	for _, a := range g.Attachments() {
		names := []string{a.tagsAt(a.Scope, nil)["Name"]}
		if behind := g.org.resources[a.Behind.ID]; behind != nil {
			names = append(names, idOf(behind), behind.base().tagsAt(a.Behind.Scope, nil)["Name"])
		}
		for _, name := range names {
			if name != "" && ids[name] == "" {
				ids[name] = a.ID
			}
		}
	}
	for _, a := range g.attachments {
		ids[string(a.ID)] = a.ID
	}
	return ids
}

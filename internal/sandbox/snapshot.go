package sandbox

import (
	"fmt"
	"slices"
	"strings"

	"github.com/peerage/peerage/internal/network"
)

// Snapshot returns the network as sorted lines, without status tags and without
// what has ended, so that two snapshots are equal when the network is as before.
func (o *Org) Snapshot() string {
	var s snapshot
	for _, v := range o.VPCs() {
		s.vpc(v)
	}
	for _, p := range o.peerings {
		if p.State().Live() {
			s.add(p, "%s %s -> %s dns=%t,%t", p.State(), p.Requester.ID, p.target.ID, p.DNS(p.Requester), p.DNS(p.Accepter))
		}
	}
	for _, g := range o.gateways {
		s.gateway(g)
	}
	for _, z := range o.Zones() {
		s.zone(z)
	}
	for _, share := range o.Shares() {
		s = append(s, fmt.Sprintf("share %s %q %v with %v", share.Scope, share.Name, share.Resources(), share.Principals()))
	}
	slices.Sort(s)
	return strings.Join(s, "\n") + "\n"
}

type snapshot []string

func (s *snapshot) add(r resource, format string, args ...any) {
	b := r.base()
	*s = append(*s, string(b.ID)+" "+fmt.Sprintf(format, args...))
	for _, tags := range b.tags {
		for key, value := range tags.now {
			if key != network.StatusTag {
				*s = append(*s, fmt.Sprintf("%s tag %s %q=%q", b.ID, tags.scope, key, value))
			}
		}
	}
}

func addAll[T fmt.Stringer](s *snapshot, of network.ID, kind string, items []T) {
	for _, item := range items {
		*s = append(*s, string(of)+" "+kind+" "+item.String())
	}
}

func (s *snapshot) vpc(v *VPC) {
	s.add(v, "in %s %v %+v", v.Scope, v.Blocks(), v.dns.now)
	for _, subnet := range existing(v.Subnets) {
		s.add(subnet, "in %s %s %v uses %s", v.ID, subnet.Zone, subnet.Blocks, subnet.Table().ID)
	}
	for _, t := range existing(v.Tables) {
		s.add(t, "in %s", v.ID)
		addAll(s, t.ID, "route", t.Routes())
	}
	for _, g := range existing(v.Groups) {
		s.add(g, "in %s", v.ID)
		addAll(s, g.ID, "rule", g.rules.now)
	}
}

func (s *snapshot) gateway(g *Gateway) {
	s.add(g, "in %s", g.Scope)
	for _, t := range g.Tables {
		s.add(t, "of %s", g.ID)
		addAll(s, t.ID, "route", t.Routes())
	}
	for _, a := range g.Attachments() {
		s.add(a, "%s %s to %s %+v", a.State(), a.Behind.ID, g.ID, a.Options())
		addAll(s, a.ID, "in", a.Subnets())
		addAll(s, a.ID, "propagates to", a.Propagations())
		addAll(s, a.ID, "is associated with", pick(a.Table() == nil, nil, []*GatewayTable{a.Table()}))
	}
}

package sandbox

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/peerage/peerage/internal/network"
)

// Group is a simulated security group.
type Group struct {
	Resource
	VPC         *VPC
	rules       history[[]Rule]
	participant network.Account // its owner, if that is not the VPC's
}

func (g *Group) visible(c *Call) bool {
	return g.Scope == c.Scope || g.participant == c.Account && g.Region == c.Region
}

// Rule is a security group rule, and who made it.
type Rule struct {
	network.GroupRule
	MadeBy Maker
}

var (
	allPorts      = network.Ports{Protocol: network.AllProtocols, From: -1, To: -1}
	protocolNames = map[string]string{"1": "icmp", "6": "tcp", "17": "udp", "58": "icmpv6"}
)

func hasPorts(protocol string) bool { return protocol == "tcp" || protocol == "udp" }

// AddGroup makes a security group with that Name tag, if any. Like AWS's, it admits nothing and lets everything out.
func (v *VPC) AddGroup(name string) *Group { return v.newGroup("", name) }

func (v *VPC) newGroup(id network.ID, name string) *Group {
	g := &Group{VPC: v}
	v.org.add(g, v.Scope, network.KindGroup, id)
	v.Groups = append(v.Groups, g)
	for _, p := range anywhere[:pick(slices.ContainsFunc(v.Blocks(), isIPv6), 2, 1)] {
		g.rules.now = append(g.rules.now, Rule{network.GroupRule{Rule: network.Rule{Egress: true, Ports: allPorts, Range: p}}, ByOwner})
	}
	if name != "" {
		g.tagAtCreation(network.Tags{"Name": name})
	}
	return g
}

// Rules returns the group's rules in both directions.
func (g *Group) Rules() []Rule { return slices.Clone(g.rules.now) }

// Has reports whether the group has a rule, written as for AddRule.
func (g *Group) Has(rule string) bool { return indexRule(g.rules.now, mustRule(rule)) >= 0 }

func indexRule(rules []Rule, r network.Rule) int {
	return slices.IndexFunc(rules, func(old Rule) bool { return old.Rule == r })
}

// AddRule makes a rule by hand, unless it exists. It is written as
// network.Rule prints it: "tcp/5432 from 10.1.0.0/16", "all to sg-0abc1234".
func (g *Group) AddRule(rule string) {
	if r := mustRule(rule); indexRule(g.rules.now, r) < 0 {
		g.rules.set(g.org, with(g.rules.now, Rule{network.GroupRule{Rule: r}, ByOwner}))
		g.announce("AuthorizeSecurityGroup"+direction(r.Egress), func() (object, object) { return object{"groupId": g.ID}, done })
	}
}

// DeleteRule revokes a rule by hand, and reports whether there was one.
func (g *Group) DeleteRule(rule string) bool {
	r := mustRule(rule)
	i := indexRule(g.rules.now, r)
	if i >= 0 {
		g.rules.set(g.org, slices.Delete(g.Rules(), i, i+1))
		g.announce("RevokeSecurityGroup"+direction(r.Egress), func() (object, object) { return object{"groupId": g.ID}, done })
	}
	return i >= 0
}

// Delete deletes the group. Rules that name it stay, stale.
func (g *Group) Delete() {
	g.remove()
	g.announce("DeleteSecurityGroup", func() (object, object) { return object{"groupId": g.ID}, done })
}

func direction(egress bool) string { return pick(egress, "Egress", "Ingress") }

func mustRule(s string) network.Rule {
	r, err := parseRule(s)
	if err != nil {
		panic(err)
	}
	return r
}

func notARule(s string) error {
	return fmt.Errorf("%q is not a rule; write one like \"tcp/5432 from 10.1.0.0/16\" or \"all to sg-0abc1234\"", s)
}

// parseRule reads a rule that EC2 would take.
func parseRule(s string) (network.Rule, error) {
	r, err := splitRule(s)
	if err != nil {
		return r, err
	}
	if r.Ports, err = normalPorts(r.Protocol, &r.From, &r.To); err != nil {
		return r, notARule(s)
	}
	return r, nil
}

// splitRule reads a rule, and takes its protocol and ports as they are.
func splitRule(s string) (r network.Rule, err error) {
	words := strings.Fields(strings.ToLower(s))
	if len(words) != 3 || words[1] != "from" && words[1] != "to" {
		return r, notARule(s)
	}
	r.Egress = words[1] == "to"
	if kind := network.ID(words[2]).Kind(); kind == network.KindGroup || kind == network.KindPrefixList {
		r.Peer = network.ID(words[2])
	} else if r.Range, err = netip.ParsePrefix(words[2]); err != nil {
		return r, notARule(s)
	}
	r.Range = r.Range.Masked()
	protocol, ports, _ := strings.Cut(words[0], "/")
	low, high, _ := strings.Cut(ports, "-")
	from, badFrom := strconv.ParseInt(cmp.Or(low, "-1"), 10, 32)
	to, badTo := strconv.ParseInt(cmp.Or(high, low, "-1"), 10, 32)
	if badFrom != nil || badTo != nil {
		return r, notARule(s)
	}
	r.Ports = network.Ports{Protocol: pick(protocol == "all", network.AllProtocols, protocol), From: int32(from), To: int32(to)}
	return r, nil
}

// normalPorts checks a protocol and its ports, and returns them as EC2 stores them.
func normalPorts(protocol string, from, to *int32) (network.Ports, error) {
	p := network.Ports{Protocol: cmp.Or(protocolNames[protocol], protocol), From: -1, To: -1}
	icmp := p.Protocol == "icmp" || p.Protocol == "icmpv6"
	switch {
	case !icmp && !hasPorts(p.Protocol):
		if n, err := strconv.Atoi(protocol); err != nil || n < -1 || n > 255 {
			return p, Error("InvalidParameterValue", "Invalid value '%s' for IP protocol. Unknown protocol.", protocol)
		}
	case from == nil || to == nil:
		if p.Protocol != "icmpv6" {
			return p, Error("InvalidParameterValue", "Must specify both from and to ports with %s.", p.Protocol)
		}
	case icmp && (min(*from, *to) < -1 || max(*from, *to) > 255 || *from == -1 && *to != -1), !icmp && (*from < 0 || *from > *to || *to > 65535):
		return p, Error("InvalidParameterValue", "Invalid %s range %d to %d.", p.Protocol, *from, *to)
	default:
		p.From, p.To = *from, *to
	}
	return p, nil
}

// mayName reports whether a rule of this VPC may name a group of another now.
func (v *VPC) mayName(other *VPC, egress bool) bool {
	if v == other {
		return true
	}
	if p := v.PeeringWith(other); p != nil && p.State() == network.PeeringActive && v.Region == other.Region {
		return true
	}
	return !egress && slices.ContainsFunc(v.attachments, func(a *Attachment) bool {
		return a.carriesGroups() && other.AttachmentTo(a.Gateway).carriesGroups()
	})
}

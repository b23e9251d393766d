package why

import (
	"fmt"
	"slices"

	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/intent"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
)

// record returns a link's record, or nil if it has none or is removed.
func (t *tracer) record(key link.Key) *link.Record {
	r, err := t.Facts.Record(key.ID())
	if !t.read(err) || r == nil || r.State == link.Removed {
		return nil
	}
	return r
}

func (t *tracer) peeringLink(l leg) *link.Record { return t.record(link.Pair(l.from.VPC, l.to.VPC)) }

func (t *tracer) transitLink(e *end, gateway network.Place) *link.Record {
	return t.record(link.Attach(e.VPC, gateway))
}

func (t *tracer) entries(e *end) []link.Entry {
	entries, err := t.Facts.Entries(link.OwnerAt(e.VPC))
	t.read(err)
	return entries
}

// joining returns the link through which own reaches peer: their peering, or else own's attachment to a gateway that peer has a link with too.
func (t *tracer) joining(own, peer *end) *link.Record {
	if own.VPC == peer.VPC || peer.VPC.ID == "" {
		return nil
	}
	if r := t.peeringLink(leg{from: own, to: peer}); r != nil {
		return r
	}
	for _, e := range t.entries(own) {
		if e.Key.Gateway.ID != "" && e.Key.Notice == "" && t.transitLink(peer, e.Key.Gateway) != nil {
			return t.record(e.Key)
		}
	}
	return nil
}

func shown(r *link.Record) *Link { return &Link{ID: r.Key.ID(), State: r.State, Reason: r.Reason} }

// troubled advises on a link that is not as it should be. The link's reason names the tag or command, so the fix only points there.
func (t *tracer) troubled(r *link.Record) Advice {
	if r == nil {
		return Advice{}
	}
	advice, id := Advice{Link: shown(r)}, r.Key.ID()
	switch {
	case r.Orders.Paused:
		advice.Fix = fmt.Sprintf("The link is paused. Run: peerage resume %s", id)
	case r.Shown(t.Now) == link.Working:
		advice.Fix = "Peerage is working on the link. Ask again in a minute"
	case r.State == link.Connected:
		return Advice{}
	case r.State == link.NeedsApproval:
		advice.Fix = fmt.Sprintf("Give the consent that the link's reason asks for, or run: peerage approve %s", id)
	default:
		advice.Fix = "Do what the link's reason says, and Peerage does the rest"
	}
	return advice
}

// adviseSync is for a connected link that lacks something it should have.
func (t *tracer) adviseSync(r *link.Record) Advice {
	if t.Config.Observe {
		return Advice{Link: shown(r), Fix: "The config has `mode: observe`, so Peerage changes nothing. Set `mode: enforce`"}
	}
	return Advice{Link: shown(r), Fix: "The network has changed since the link's last run. Run: peerage sync"}
}

// adviseOffer finds the option that keeps an end's address from being offered to its peer.
func (t *tracer) adviseOffer(r *link.Record, e, peer *end) Advice {
	if r.Key.Kind != link.Peering || r.State != link.Connected && r.State != link.Degraded {
		return Advice{}
	}
	if advice := t.adviseSubnets(r, e, peer, "its range is not offered to the peer"); advice.Fix != "" {
		return advice
	}
	key, options := t.option(r, e, peer, intent.NameCIDRs, func(o config.Options) bool { return o.CIDRs.Given() })
	if c := options.CIDRs; len(c.Include) > 0 && !holds(c.Include, e.Address) || holds(c.Exclude, e.Address) {
		return Advice{Link: shown(r), Fix: fmt.Sprintf("%s leaves out %s, so it is not offered to the peer. Add its range there", key, e.Address)}
	}
	return Advice{}
}

// adviseSubnets finds a subnets option that leaves an end's subnet out.
func (t *tracer) adviseSubnets(r *link.Record, e, peer *end, effect string) Advice {
	key, options := t.option(r, e, peer, intent.NameSubnets, func(o config.Options) bool { return o.Subnets.Given() })
	s := options.Subnets
	if !e.visible || !s.Given() || s.Selector.Matches(e.subnet.Tags) || slices.Contains(s.IDs, e.Subnet) || slices.Contains(s.IDs, t.tableOf(e.VPC, e.Subnet).ID) {
		return Advice{}
	}
	how := "Add the subnet's id there"
	if len(s.Selector) > 0 {
		how = fmt.Sprintf("Tag the subnet %s, or widen the selector", network.Quote(s.Selector.String()))
	}
	return Advice{Link: shown(r), Fix: fmt.Sprintf("%s leaves out %s, so %s. %s", key, e.Subnet, effect, how)}
}

// option returns the options that set one choice of an end toward a link, and says where they are written.
// An entry of the config or a manual start wins over a labelled tag, and that over the plain one.
func (t *tracer) option(r *link.Record, e, peer *end, name intent.Name, given func(config.Options) bool) (where string, _ config.Options) {
	manual, err := t.Facts.Declared()
	t.read(err)
	for _, p := range slices.Concat(t.Config.Peerings, manual) {
		for _, sides := range [][2]config.Side{{p.Requester, p.Accepter}, {p.Accepter, p.Requester}} {
			if r.Key.Kind == link.Peering && e.is(sides[0].VPC) && peer.is(sides[1].VPC) && given(sides[0].Options) {
				return fmt.Sprintf("`%s` of %s in the peering's entry", name, e.VPC.ID), sides[0].Options
			}
		}
	}
	tags := t.tagsOf(e)
	for _, label := range t.labels(r, tags, peer) {
		if label != "" && given(tags.Options[label]) {
			return fmt.Sprintf("peerage:%s:%s on %s", name, label, e.VPC), tags.Options[label]
		}
	}
	return fmt.Sprintf("peerage:%s on %s", name, e.VPC), tags.Options[""]
}

func (t *tracer) tagsOf(e *end) intent.VPC { return intent.ParseVPC(t.Config, e.VPC.Scope, e.vpc.Tags) }

// labels returns those under which a VPC's tags name the link's other party.
func (t *tracer) labels(r *link.Record, tags intent.VPC, peer *end) (labels []string) {
	if r.Key.Kind == link.Transit {
		for _, tag := range tags.Transits {
			if t.networkOf(r.Key.Gateway).Name == tag.Network {
				labels = append(labels, tag.Label)
			}
		}
		return labels
	}
	for _, tag := range tags.Peers {
		if peer.is(tag.Ref) {
			labels = append(labels, tag.Label)
		}
	}
	for _, tag := range tags.Allows {
		if p := tag.Principal; p.Account == peer.VPC.Account || peer.is(p.VPC) || p.Unit != "" && t.inUnit(peer.VPC.Account, p.Unit) {
			labels = append(labels, tag.Label)
		}
	}
	return labels
}

func (t *tracer) inUnit(account network.Account, unit network.Unit) bool {
	if t.Config.Organization == nil {
		return false
	}
	org, err := t.Facts.Organization()
	if !t.read(err) {
		return false
	}
	member, inside := org.Members[account]
	return inside && (unit == org.ID || slices.Contains(member.Units, unit))
}

func (e *end) is(ref network.Ref) bool {
	return ref.Names(e.VPC) || ref.Within(e.VPC.Scope) && ref.Selector.Matches(e.vpc.Tags)
}

// networkOf returns the transit network that a gateway serves, or the zero value.
func (t *tracer) networkOf(gateway network.Place) config.Network {
	n, _ := first(t.Config.Transit, func(n config.Network) bool {
		found, _ := t.GatewayFor(n, gateway.Region) // a network with no gateway here is not this one
		return found == gateway
	})
	return n
}

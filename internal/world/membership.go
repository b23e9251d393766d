package world

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/intent"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
)

// Membership is what a VPC's tags say about attaching it to one gateway.
type Membership struct {
	VPC    End
	Stance Stance
	// Network and Segment are those that the VPC asks for. SegmentName is "network/segment".
	Network     config.Network
	Segment     config.Segment
	SegmentName string
	// KeepsSegment says that a tag still names the segment that the attachment was placed in.
	KeepsSegment bool
}

// Membership reads the VPC of a transit link, and what its tags ask of the link's gateway.
func (w World) Membership(record *link.Record) Membership {
	vpc := w.LinkEnd(record.Key.Ends[0])
	m := Membership{VPC: vpc}
	if vpc.Err != nil {
		m.Stance.addAsking(intent.Source{}, unknown(vpc.Err.Error()))
	}
	placed := record.Memory.Placement
	for _, tag := range vpc.Tags.Transits {
		segmentName := tag.Network + "/" + tag.Segment
		placedForTag := placed != nil && placed.Segment == segmentName
		m.KeepsSegment = m.KeepsSegment || placedForTag

		n, _ := w.Config.Network(tag.Network) // parsing the tag checked the network and the segment
		gateway, err := w.GatewayFor(n, vpc.Region)
		switch {
		case err != nil:
			m.Stance.addAsking(tag.Source, unknown(err.Error()))
		case gateway.ID == "" && placedForTag:
			m.Stance.addAsking(tag.Source, unknown(NoGateway(n, vpc.Region).Error()))
		case gateway == record.Key.Gateway:
			m.Stance.addAsking(tag.Source, yes)
			m.Network = n
			m.Segment, _ = n.Segment(tag.Segment)
			m.SegmentName = segmentName
		case placedForTag: // the network now has another gateway, which may be a slip
			if _, err := w.Gateway(gateway); err != nil {
				m.Stance.addAsking(tag.Source, unknown(err.Error()))
			}
		}
	}
	m.Stance.addBadTags(vpc, record.Memory.BadTags, intent.NameTransit, "")
	return m
}

// Options returns the VPC's options for the link. An attachment uses only `subnets`.
func (m Membership) Options() (Options, error) {
	return optionsFromTags(m.VPC, m.Stance, intent.NameSubnets)
}

// GatewayFor returns a network's gateway in a region, or the zero place if it has none there.
func (w World) GatewayFor(n config.Network, region network.Region) (network.Place, error) {
	if len(n.Gateways) == 0 && region == w.Config.Hub.Region {
		return w.stackGateway(n)
	}
	if i := slices.IndexFunc(n.Gateways, func(g network.Place) bool { return g.Region == region }); i >= 0 {
		return n.Gateways[i], nil
	}
	return network.Place{}, nil
}

// ConfiguredGateways returns the gateways of every network. One that cannot be found is left out, and its network's attachments report it.
func (w World) ConfiguredGateways() []network.Place {
	var gateways []network.Place
	for _, n := range w.Config.Transit {
		for _, region := range w.Config.Regions {
			if gateway, _ := w.GatewayFor(n, region); gateway.ID != "" {
				gateways = append(gateways, gateway)
			}
		}
	}
	return gateways
}

// Gateway reads a gateway that the config names, and that therefore has to be there.
func (w World) Gateway(at network.Place) (network.Gateway, error) {
	if owner := w.Party(at); !owner.Reachable() {
		unmanaged := fmt.Errorf("%s is in an account that Peerage does not manage. Add the account to the config", at)
		return network.Gateway{}, cmp.Or(owner.Err, unmanaged)
	}
	all, err := w.Facts.Gateways(at.Scope)
	gateway, found := list.Find(all, func(g network.Gateway) bool { return g.Place == at && g.Available })
	if err == nil && !found {
		err = fmt.Errorf("%s does not exist or is not available. Correct `gateways` in the config", at)
	}
	return gateway, err
}

// stackGateway finds the gateway that the stack makes in the hub for a network that names none.
func (w World) stackGateway(n config.Network) (network.Place, error) {
	hub := w.Config.Hub
	if party := w.Party(hub.At("")); !party.Reachable() {
		unmanaged := fmt.Errorf("the gateway of network %s is in the hub, %s, which is not managed. Add it to `accounts` and `regions`", n.Name, hub)
		return network.Place{}, cmp.Or(party.Err, unmanaged)
	}
	gateways, err := w.Facts.Gateways(hub)
	if err != nil {
		return network.Place{}, err
	}
	tagged := list.Where(gateways, func(g network.Gateway) bool {
		return g.Scope == hub && g.Available && g.Tags[config.NetworkTag] == n.Name
	})
	if len(tagged) != 1 {
		return network.Place{}, fmt.Errorf("network %s names no gateway, and %d in %s are tagged %s=%s. Deploy the stack, or name one under `gateways`",
			n.Name, len(tagged), hub, config.NetworkTag, n.Name)
	}
	return tagged[0].Place, nil
}

// NoGateway returns the error for a network that has no gateway in a region.
func NoGateway(n config.Network, region network.Region) error {
	return fmt.Errorf("network %s has no gateway in region %s. Add one under `gateways` in the config", n.Name, region)
}

package peering

import (
	"fmt"
	"net/netip"

	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/plan"
	"github.com/peerage/peerage/internal/world"
)

// side is one VPC of a peering.
type side struct {
	world.End
	stance  world.Stance
	options config.Options
	// offer is the ranges that the peer is to route here. It and blocks are empty while an external VPC's ranges are unknown.
	blocks, offer []netip.Prefix
	// tables get the routes to the peer.
	tables []network.Table
	// problem says why the side cannot be built. It matters only if the link is admitted.
	problem error
}

// bareSides returns the sides without their options, tables and offers.
func bareSides(asked world.Pair) [2]side {
	return [2]side{{End: asked.Ends[0], stance: asked.Stances[0]}, {End: asked.Ends[1], stance: asked.Stances[1]}}
}

func readSides(b *plan.Builder, asked world.Pair, c connections) [2]side {
	var sides [2]side
	for i := range sides {
		s, err := readSide(b, asked, i, c)
		s.problem = err
		sides[i] = s
	}
	return [2]side{sides[0].limitedTo(sides[1]), sides[1].limitedTo(sides[0])}
}

// readSide works out a side's options, tables and offer. With an error, it returns the side as far as it got.
func readSide(b *plan.Builder, asked world.Pair, i int, c connections) (side, error) {
	s := bareSides(asked)[i]
	if s.Err != nil || s.Gone != "" {
		return s, s.Err
	}
	options, err := asked.Options(i)
	if err != nil {
		return s, err
	}
	s.options = options.Options

	var selection plan.Selection
	switch {
	case s.Managed:
		s.blocks = s.Blocks()
		selection, err = b.Select(s.VPC, s.options.Subnets)
	case s.options.Subnets.Given():
		err = fmt.Errorf("subnets cannot be picked in %s, which Peerage does not manage. Use cidrs", s.Place)
	case c.exists():
		s.blocks = c.current.Side(s.Place).Blocks
		selection.Ranges = s.blocks
	}
	if err != nil || len(s.blocks) == 0 {
		return s, err
	}
	s.tables = selection.Tables
	s.offer, err = plan.Offer(s.Place, s.blocks, selection.Ranges, s.options.CIDRs)
	return s, err
}

// limitedTo takes IPv6 ranges out of the offer if the peer is known to have no IPv6 block.
func (s side) limitedTo(peer side) side {
	peerIsIPv4Only := len(peer.blocks) > 0 && !network.HasIPv6(peer.blocks)
	if !peerIsIPv4Only || len(s.offer) == 0 {
		return s
	}
	s.offer = network.IPv4Only(s.offer)
	if len(s.offer) == 0 {
		s.problem = fmt.Errorf("%s offers only IPv6 ranges, and %s has no IPv6 block. Offer an IPv4 range, or add a block", s.Place, peer.Place)
	}
	return s
}

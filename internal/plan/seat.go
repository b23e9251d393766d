package plan

import (
	"fmt"
	"net/netip"
	"slices"

	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/policy"
)

// findSeat turns the segment's table names into ids.
func (s *spoke) findSeat() (err error) {
	if s.seat.Associate, err = s.gateway.named(s.segment.Associate); err != nil {
		return err
	}
	for _, name := range s.segment.Propagate {
		id, err := s.gateway.named(name)
		if err != nil {
			return err
		}
		s.seat.Propagate = append(s.seat.Propagate, id)
	}
	slices.Sort(s.seat.Propagate)
	s.seat.Propagate, s.seat.Blocks, s.seat.Since = slices.Compact(s.seat.Propagate), s.blocks(), s.Now
	if was := s.record.Memory.Placement; was != nil && was.Associate == s.seat.Associate && slices.Equal(was.Propagate, s.seat.Propagate) {
		s.seat.Since = was.Since
	}
	return nil
}

// occupant is another attachment's seat, whether Peerage made it or not.
type occupant struct {
	link.Placement
	vpc        network.Place
	attachment network.ID
	ready      bool
}

// seats returns every other attachment: as its link has reserved it, or else as the gateway shows it.
func (s *spoke) seats() []occupant {
	var all []occupant
	index := map[network.Place]int{}
	for _, e := range s.others(s.key.Gateway) {
		if e.Uses.Placement != nil {
			index[e.Key.Ends[0]] = len(all)
			all = append(all, occupant{Placement: *e.Uses.Placement, vpc: e.Key.Ends[0]})
		}
	}
	for _, other := range s.gateway.spokes {
		if other.Resource == s.vpc.Place || other.State == network.AttachmentDeleting {
			continue
		}
		i, linked := index[other.Resource]
		if !linked {
			i, all = len(all), append(all, s.foreignSeat(other))
		}
		all[i].attachment, all[i].ready = other.Attachment, other.State == network.AttachmentAvailable
	}
	return all
}

func (s *spoke) foreignSeat(other network.Spoke) occupant {
	o := occupant{Placement: link.Placement{Associate: other.Table}, vpc: other.Resource}
	for _, table := range s.gateway.tables {
		if slices.Contains(table.Propagations, other.Attachment) {
			o.Propagate = append(o.Propagate, table.ID)
		}
		for _, route := range table.Routes {
			if route.Propagated && route.Target == other.Attachment {
				o.Blocks = append(o.Blocks, route.Destination.Range)
			}
		}
	}
	o.Blocks = network.Sorted(o.Blocks)
	return o
}

// sideDoor says which deny rule the gateway's tables would get round. Of two attachments, the later gives way.
func (s *spoke) sideDoor() (string, error) {
	if !slices.ContainsFunc(s.Config.Policy, func(r config.Rule) bool { return r.Effect == config.Deny }) {
		return "", nil
	}
	static := map[network.ID]bool{}
	for _, route := range s.gateway.table(s.seat.Associate).Routes {
		static[route.Target] = static[route.Target] || !route.Propagated && route.Target != ""
	}
	for _, other := range s.seats() {
		joined := slices.Contains(other.Propagate, s.seat.Associate) || slices.Contains(s.seat.Propagate, other.Associate)
		if !static[other.attachment] && (!joined || s.seatedBefore(other)) {
			continue
		}
		if rule, err := s.denies(s.vpc, other.vpc); err != nil {
			return "", err
		} else if rule > 0 {
			return fmt.Sprintf("segment %s would join %s to %s, which %s denies", s.seat.Segment, s.vpc.Place, other.vpc, policy.RuleName(rule)), nil
		}
	}
	return "", nil
}

func (s *spoke) seatedBefore(other occupant) bool {
	was := s.record.Memory.Placement
	if was == nil || was.Associate != s.seat.Associate || !slices.Equal(was.Propagate, s.seat.Propagate) {
		return false
	}
	return was.Since.Before(other.Since) || was.Since.Equal(other.Since) && s.vpc.Compare(other.vpc) < 0
}

// checkOverlap refuses to spread a block to a table that has an overlapping one. AWS would drop one in silence.
func (s *spoke) checkOverlap() error {
	var seats []occupant
	for _, table := range s.seat.Propagate {
		fresh := s.seat.Blocks
		if was := s.record.Memory.Placement; was != nil && slices.Contains(was.Propagate, table) {
			fresh = slices.DeleteFunc(slices.Clone(fresh), func(b netip.Prefix) bool { return slices.Contains(was.Blocks, b) })
		}
		if len(fresh) > 0 && seats == nil {
			seats = s.seats()
		}
		for _, other := range seats {
			if x, y, found := overlap(fresh, other.Blocks); found && other.vpc.ID.Kind() == network.KindVPC && slices.Contains(other.Propagate, table) {
				return fmt.Errorf("%s of %s overlaps %s of %s, and both would propagate to %s. Renumber one, or put them in segments that share no table", x, s.vpc.Place, y, other.vpc, table)
			}
		}
	}
	return nil
}

func (s *spoke) seatThing(what link.ResourceType, table network.ID) link.Resource {
	return link.Resource{Type: what, Of: s.key.Gateway, In: table}
}

// takeSeat plans blackholes, propagations and the association, and reports whether the attachment is where it should be.
func (s *spoke) takeSeat(ready bool, held []netip.Prefix) bool {
	safe := true
	for _, table := range s.seat.Propagate {
		for _, block := range held {
			t := s.seatThing(link.GatewayRoute, table)
			t.Destination = network.To(block)
			safe = s.gatewayRoute(t, s.gateway.table(table), "") && safe
		}
	}
	if !ready {
		s.keepAll(link.Propagation, link.Association)
	}
	outOfDefault := s.propagate(ready && safe)
	return s.associate(ready) && outOfDefault && ready
}

// propagate reports whether the attachment is out of the default table, or meant to be in it.
func (s *spoke) propagate(ready bool) bool {
	outOfDefault := true
	for _, table := range s.gateway.tables {
		t := s.seatThing(link.Propagation, table.ID)
		change := link.Change{Op: link.Add, Resource: t, Phase: link.PhaseSegment, Target: s.target(), Deferred: !ready}
		_, claimed := s.claims[t]
		on := slices.Contains(table.Propagations, network.ID(s.target()))
		switch wanted := slices.Contains(s.seat.Propagate, table.ID); {
		case wanted && on:
			s.have(t, s.target())
		case wanted:
			s.add(change)
		case !on || claimed: // prune disables what we enabled
		case table.ID == s.gateway.DefaultPropagation && s.owned():
			change.Op, outOfDefault = link.Remove, false
			s.change(change)
		default:
			s.leaveAlone(t, "Peerage did not enable it")
		}
	}
	return outOfDefault
}

// associate reports whether routes to the gateway can be added.
func (s *spoke) associate(ready bool) bool {
	t := s.seatThing(link.Association, s.seat.Associate)
	current := s.gateway.spoke(s.target())
	old := s.seatThing(link.Association, current.Table)
	_, claimed := s.claims[old]
	change := link.Change{Op: link.Add, Resource: t, Phase: link.PhaseSegment, Target: s.target(), Deferred: !ready}
	switch {
	case current.Moving || ready && current.State != network.AttachmentAvailable:
		s.keepAll(link.Association)
		s.busy = append(s.busy, fmt.Sprintf("the association of %s is changing", s.target()))
	case current.Table == s.seat.Associate:
		s.have(t, s.target())
		return true
	case current.Table == "":
		s.out.Again = s.add(change) || s.out.Again
	case claimed || current.Table == s.gateway.DefaultAssociation && s.owned():
		// An attachment has one association, so this is the one place where break comes before make.
		s.wanted[old] = true
		s.change(link.Change{Op: link.Remove, Resource: old, Phase: link.PhaseSegment, Target: s.target(), Deferred: !ready})
		change.Deferred = true
		s.add(change)
	default:
		s.problem("%s is associated with %s, not with %s as segment %s says, and Peerage did not do that. Disassociate it", s.target(), current.Table, s.seat.Associate, s.seat.Segment)
		s.leaveAlone(old, "Peerage did not make it")
		return true
	}
	return false
}

// retireSeat undoes a blackhole, a propagation or the association.
func (s *spoke) retireSeat(c link.Claim) {
	if c.Type == link.GatewayRoute {
		s.retireGatewayRoute(c)
		return
	}
	tables, tablesErr := s.Facts.GatewayTables(c.Of)
	spokes, spokesErr := s.Facts.Spokes(c.Of)
	g := gateway{tables: tables, spokes: spokes}
	current := g.spoke(c.Target)
	there := c.Type == link.Association && current.Table == c.In ||
		c.Type == link.Propagation && slices.Contains(g.table(c.In).Propagations, network.ID(c.Target))
	switch {
	case !s.read(firstError(tablesErr, spokesErr)):
	case current.State == "" || current.State == network.AttachmentDeleting:
		s.drop(c)
	case !there:
		s.dropUnseen(c)
	case current.State != network.AttachmentAvailable || c.Type == link.Association && current.Moving:
		s.busy = append(s.busy, fmt.Sprintf("%s is busy", c.Target))
	default:
		s.remove(c, link.PhaseDisconnect)
	}
}

package transit

import (
	"net/netip"
	"slices"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
)

// place plans the attachment's blackholes, propagations and association. It reports whether
// the VPC's routes can be added now, without sending traffic into tables that it is not meant for.
func (s spoke) place(ready bool, unapproved []netip.Prefix) bool {
	blackholed := s.blackhole(unapproved)
	if !ready {
		s.WantAll(link.Propagation, link.Association)
	}
	leavingDefault := s.propagate(ready && blackholed)
	associated := s.associate(ready)
	return ready && associated && !leavingDefault
}

// blackhole keeps unapproved blocks from being reached, since a propagation spreads every block. It reports whether that is done.
func (s spoke) blackhole(blocks []netip.Prefix) bool {
	done := true
	for _, table := range s.placement.Propagate {
		for _, block := range blocks {
			route := link.Resource{Type: link.GatewayRoute, Of: s.Key.Gateway, In: table, Destination: network.To(block)}
			if settled := (gatewayRoutes{s.Builder}).plan(route, s.gateway.table(table), blackhole); !settled {
				done = false
			}
		}
	}
	return done
}

// tableChange returns a change to the attachment's association with a table, or its propagation to one.
func (s spoke) tableChange(op link.Op, r link.Resource, ready bool) link.Change {
	return link.Change{Op: op, Resource: r, Phase: link.PhaseSegment, Target: s.attachments.target(), Deferred: !ready}
}

// propagate plans the propagations, and reports whether the one that AWS made to the default table has yet to go.
func (s spoke) propagate(ready bool) (leavingDefault bool) {
	for _, table := range s.gateway.tables {
		propagation := link.Resource{Type: link.Propagation, Of: s.Key.Gateway, In: table.ID}
		wanted := slices.Contains(s.placement.Propagate, table.ID)
		enabled := slices.Contains(table.Propagations, s.attachments.current.ID)
		switch {
		case wanted && enabled:
			s.Have(propagation, s.attachments.target())
		case wanted:
			s.Add(s.tableChange(link.Add, propagation, ready))
		case !enabled || s.Own.Claimed(propagation):
			// Pruning disables what we enabled.
		case table.ID == s.gateway.DefaultPropagation && s.attachments.owned():
			s.Change(s.tableChange(link.Remove, propagation, ready))
			leavingDefault = true
		default:
			s.LeaveAlone(propagation, "Peerage did not enable it")
		}
	}
	return leavingDefault
}

// associate plans the association, and reports whether it is settled: as it should be, or not ours to change.
func (s spoke) associate(ready bool) (settled bool) {
	current := s.gateway.spoke(s.attachments.current.ID)
	wanted := link.Resource{Type: link.Association, Of: s.Key.Gateway, In: s.placement.Associate}
	present := link.Resource{Type: link.Association, Of: s.Key.Gateway, In: current.Table}

	gatewayLags := ready && current.State != network.AttachmentAvailable
	// AWS associates a new attachment with the default table, which is our doing if the attachment is ours.
	byDefault := current.Table == s.gateway.DefaultAssociation && s.attachments.owned()
	switch {
	case current.Moving || gatewayLags:
		s.WantAll(link.Association)
		s.Busy("the association of %s is changing", s.attachments.target())
	case present == wanted:
		s.Have(wanted, s.attachments.target())
		return true
	case current.Table == "":
		if s.Add(s.tableChange(link.Add, wanted, ready)) {
			s.Replan()
		}
	case s.Own.Claimed(present) || byDefault:
		// An attachment has one association, so this is the one place where break comes before make.
		s.Want(present) // or pruning would remove it a second time
		s.Change(s.tableChange(link.Remove, present, ready))
		s.Add(s.tableChange(link.Add, wanted, false))
	default:
		s.Problem("%s is associated with %s, not with %s as segment %s says, and Peerage did not do that. Disassociate it",
			s.attachments.target(), current.Table, s.placement.Associate, s.placement.Segment)
		s.LeaveAlone(present, "Peerage did not make it")
		return true
	}
	return false
}

func (s spoke) retireAssociation(c link.Claim) error {
	g, err := readContents(s.World, c.Of)
	if err != nil {
		return err
	}
	attachment := g.spoke(network.ID(c.Target))
	s.retireFromTable(c, tableUse{attachment: attachment.State, inPlace: attachment.Table == c.In, changing: attachment.Moving})
	return nil
}

func (s spoke) retirePropagation(c link.Claim) error {
	g, err := readContents(s.World, c.Of)
	if err != nil {
		return err
	}
	id := network.ID(c.Target)
	s.retireFromTable(c, tableUse{attachment: g.spoke(id).State, inPlace: g.propagates(id, c.In)})
	return nil
}

// tableUse is how a claimed association or propagation stands.
type tableUse struct {
	// attachment is empty if the gateway no longer lists it.
	attachment        network.AttachmentState
	inPlace, changing bool
}

func (s spoke) retireFromTable(c link.Claim, use tableUse) {
	switch {
	case use.attachment == "" || use.attachment == network.AttachmentDeleting:
		s.Drop(c)
	case !use.inPlace:
		s.DropOnceSettled(c)
	case use.attachment != network.AttachmentAvailable || use.changing:
		s.Busy("%s is busy", c.Target)
	default:
		s.Remove(c, link.PhaseDisconnect)
	}
}

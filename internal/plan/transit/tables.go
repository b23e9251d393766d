package transit

import (
	"slices"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
)

// standing is whether an attachment is in its segment's tables, so that its VPC can be given routes.
type standing int

const (
	placed standing = iota
	// moving says that the plan's changes, or AWS, have yet to get it there.
	moving
	// misplaced says that someone else has associated it with another table.
	misplaced
)

// place plans the attachment's shields, propagations and association.
func (l vpcLink) place(ready bool, screened screening) standing {
	shielded := l.shield(screened, l.placement.Propagate)
	if !ready {
		l.WantAll(link.Propagation, link.Association)
	}
	leavingDefault := l.propagate(ready && shielded)
	association := l.associate(ready)
	if association == placed && (!ready || leavingDefault) {
		return moving
	}
	return association
}

// tableChange returns a change to the attachment's association with a table, or its propagation to one.
func (l vpcLink) tableChange(op link.Op, r link.Resource, ready bool) link.Change {
	return link.Change{Op: op, Resource: r, Phase: link.PhaseSegment, Target: l.attachments.target(), Deferred: !ready}
}

// propagate plans the propagations, and reports whether the one that AWS made to the default table has yet to go.
func (l vpcLink) propagate(ready bool) (leavingDefault bool) {
	for _, table := range l.gateway.tables {
		propagation := link.Resource{Type: link.Propagation, Of: l.Key.Gateway, In: table.ID}
		wanted := slices.Contains(l.placement.Propagate, table.ID)
		enabled := slices.Contains(table.Propagations, l.attachments.current.ID)
		switch {
		case wanted && enabled:
			l.Have(propagation, l.attachments.target())
		case wanted:
			l.Add(l.tableChange(link.Add, propagation, ready))
		case !enabled || l.Own.Claimed(propagation):
			// Pruning disables what we enabled.
		case table.ID == l.gateway.DefaultPropagation && l.attachments.owned():
			l.Change(l.tableChange(link.Remove, propagation, ready))
			leavingDefault = true
		default:
			l.LeaveAlone(propagation, "Peerage did not enable it")
		}
	}
	return leavingDefault
}

// associate plans the association.
func (l vpcLink) associate(ready bool) standing {
	current := l.gateway.spoke(l.attachments.current.ID)
	wanted := link.Resource{Type: link.Association, Of: l.Key.Gateway, In: l.placement.Associate}
	present := link.Resource{Type: link.Association, Of: l.Key.Gateway, In: current.Table}

	gatewayLags := ready && current.State != network.AttachmentAvailable
	// AWS associates a new attachment with the default table, which is our doing if the attachment is ours.
	byDefault := current.Table == l.gateway.DefaultAssociation && l.attachments.owned()
	switch {
	case current.Moving || gatewayLags:
		l.WantAll(link.Association)
		l.Busy("the association of %s is changing", l.attachments.target())
	case present == wanted:
		l.Have(wanted, l.attachments.target())
		return placed
	case current.Table == "":
		if l.Add(l.tableChange(link.Add, wanted, ready)) {
			l.Replan()
		}
	case l.Own.Claimed(present) || byDefault:
		// An attachment has one association, so this is the one place where break comes before make.
		l.Want(present) // or pruning would remove it a second time
		l.Change(l.tableChange(link.Remove, present, ready))
		l.Add(l.tableChange(link.Add, wanted, false))
	default:
		l.Problem("%s is associated with %s, not with %s as segment %s says, and Peerage did not do that. Disassociate it",
			l.attachments.target(), current.Table, l.placement.Associate, l.placement.Segment)
		l.LeaveAlone(present, "Peerage did not make it")
		return misplaced
	}
	return moving
}

func (l vpcLink) retireAssociation(c link.Claim) error {
	g, err := readContents(l.World, c.Of)
	if err != nil {
		return err
	}
	attachment := g.spoke(network.ID(c.Target))
	l.retireFromTable(c, tableUse{attachment: attachment.State, inPlace: attachment.Table == c.In, changing: attachment.Moving})
	return nil
}

func (l vpcLink) retirePropagation(c link.Claim) error {
	g, err := readContents(l.World, c.Of)
	if err != nil {
		return err
	}
	id := network.ID(c.Target)
	l.retireFromTable(c, tableUse{attachment: g.spoke(id).State, inPlace: g.propagates(id, c.In)})
	return nil
}

// tableUse is how a claimed association or propagation stands.
type tableUse struct {
	// attachment is empty if the gateway no longer lists it.
	attachment        network.AttachmentState
	inPlace, changing bool
}

func (l vpcLink) retireFromTable(c link.Claim, use tableUse) {
	switch {
	case use.attachment == "" || use.attachment == network.AttachmentDeleting:
		l.Drop(c)
	case !use.inPlace:
		l.DropOnceSettled(c)
	case use.attachment != network.AttachmentAvailable || use.changing:
		l.Busy("%s is busy", c.Target)
	default:
		l.Remove(c, link.PhaseDisconnect)
	}
}

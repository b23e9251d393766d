package planner

import (
	"fmt"
	"slices"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/world"
)

// mark is a link's tag on a live connection, attachment or share. Each account and region has its own tags, so a connection may have two.
type mark struct {
	// Claim is the one that the link would have on what is marked. Its owner is the one who sees the tag.
	link.Claim
	// share is set for a share.
	share network.Share
	// onAccepter says that it is on the accepter's side of a gateway peering, which has no claim of its own.
	onAccepter bool
}

// markFinders has an entry for each type of resource that carries its link's tag.
var markFinders = map[link.ResourceType]func(world.World, link.Key) ([]mark, []error){
	link.Connection:        connectionMarks,
	link.Attachment:        attachmentMarks,
	link.PeeringAttachment: gatewayPeeringMarks,
	link.RAMShare:          shareMarks,
}

// marksOf returns where a link's tag is, whatever the ledger says. The errors name the places that could not be read.
func marksOf(w world.World, key link.Key) (marks []mark, unread []error) {
	if key.Form != link.FormJoin {
		return nil, nil
	}
	for _, t := range key.Kind.Info().Resources {
		if find, tagged := markFinders[t]; tagged {
			found, errs := find(w, key)
			marks = append(marks, found...)
			unread = append(unread, errs...)
		}
	}
	return marks, slices.DeleteFunc(unread, func(err error) bool { return err == nil })
}

func newMark(t link.ResourceType, of network.Place, target string) mark {
	return mark{Claim: link.Claim{Resource: link.Resource{Type: t, Of: of}, Stage: link.Made, Target: target}}
}

func hasTagOf(key link.Key, tags network.Tags) bool { return tags[network.LinkTag] == string(key.ID()) }

func connectionMarks(w world.World, key link.Key) (marks []mark, unread []error) {
	for i, end := range key.Ends {
		if owner := w.Party(end); !owner.Reachable() {
			unread = append(unread, owner.Err)
			continue
		}
		between, err := w.Facts.Between(end, key.Ends[1-i])
		unread = append(unread, err)
		for _, c := range between {
			isRequester := c.Requester.Place == end
			// Two VPCs of one scope see one set of tags, which counts as the requester's.
			seenByRequester := !isRequester && c.Requester.Scope == end.Scope
			if !c.State.Live() || !hasTagOf(key, c.Tags) || seenByRequester {
				continue
			}
			m := newMark(link.Connection, end, string(c.ID))
			if !isRequester {
				m.Origin = link.Accepted
			}
			marks = append(marks, m)
		}
	}
	return marks, unread
}

func attachmentMarks(w world.World, key link.Key) (marks []mark, unread []error) {
	if owner := w.Party(key.VPC()); !owner.Reachable() {
		return nil, []error{owner.Err}
	}
	attachments, err := w.Facts.Attachments(key.VPC())
	for _, a := range attachments {
		if a.State.Live() && a.Gateway == key.Gateway.ID && hasTagOf(key, a.Tags) {
			marks = append(marks, newMark(link.Attachment, key.VPC(), string(a.ID)))
		}
	}
	return marks, []error{err}
}

func gatewayPeeringMarks(w world.World, key link.Key) (marks []mark, unread []error) {
	for _, gateway := range key.Gateways {
		if owner := w.Party(gateway); !owner.Reachable() {
			unread = append(unread, owner.Err)
			continue
		}
		sides, err := w.Facts.GatewayPeerings(gateway.Scope)
		unread = append(unread, err)
		for _, side := range sides {
			if side.State.Live() && side.Joins(key.Gateways[0], key.Gateways[1]) && hasTagOf(key, side.Tags) {
				m := newMark(link.PeeringAttachment, gateway, string(side.ID))
				m.onAccepter = side.Accepter == gateway
				marks = append(marks, m)
			}
		}
	}
	return marks, unread
}

func shareMarks(w world.World, key link.Key) (marks []mark, unread []error) {
	shared := sharedBy(key)
	if shared.with == string(shared.of.Account) {
		return nil, nil // nothing is shared with its own account
	}
	if owner := w.Party(shared.of); !owner.Reachable() {
		return nil, []error{owner.Err}
	}
	shares, err := w.Facts.Shares(shared.of.Scope, key.ID())
	for _, share := range shares {
		m := newMark(link.RAMShare, shared.of, share.ARN)
		m.share = share
		marks = append(marks, m)
	}
	return marks, []error{err}
}

// sharing is what a link's RAM share is for.
type sharing struct {
	// of is the subnet's VPC, or the gateway.
	of network.Place
	// what is the subnet or the gateway, and with the id of the account or OU.
	what network.ID
	with string
}

func sharedBy(key link.Key) sharing {
	if key.Subnet != "" {
		return sharing{of: key.VPC(), what: key.Subnet, with: key.With}
	}
	return sharing{of: key.Gateway, what: key.Gateway.ID, with: string(key.VPC().Account)}
}

func (m mark) String() string { return fmt.Sprintf("%s in %s", m.Target, m.Of.Scope) }

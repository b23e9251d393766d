package plan

import (
	"fmt"
	"path"
	"slices"
	"time"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
)

// grant is a RAM share of one resource with one principal. Every principal of
// a share gets every resource in it, so Peerage never puts two of either in one.
type grant struct {
	link.Resource
	resource, principal string
	// invitee accepts the invitation. It is set only for a gateway, which may go outside the organization.
	invitee network.Place
}

func statusOf(associations []network.Association, entity string) network.Association {
	if i := slices.IndexFunc(associations, func(a network.Association) bool { return a.Entity == entity }); i >= 0 {
		return associations[i]
	}
	return network.Association{Entity: entity, Status: network.Disassociated}
}

// ownShare returns the share that a claim stands for.
func (p *planner) ownShare(t link.Resource) (*network.Share, error) {
	claim, claimed := p.claims[t]
	if !claimed {
		return nil, nil
	}
	shares, err := p.Facts.Shares(t.Of.Scope, p.out.ID)
	if i := slices.IndexFunc(shares, func(s network.Share) bool { return s.ARN == claim.Target || claim.Stage == link.Pending }); i >= 0 {
		return &shares[i], err
	}
	return nil, err
}

// grant plans a share, and returns its ARN if it exists.
func (p *planner) grant(g grant) (string, error) {
	share, err := p.ownShare(g.Resource)
	claim, claimed := p.claims[g.Resource]
	change := link.Change{Op: link.Add, Resource: g.Resource, Phase: link.PhaseRequest, Shared: g.resource, Principal: g.principal, Tags: p.creationTags()}
	switch {
	case err != nil:
		return "", err
	case share == nil && claimed && p.young(claim):
		return "", parked{link.Working, "waiting for RAM to list the new share"}
	case share == nil:
		if !p.add(change) {
			return "", fmt.Errorf("%s", link.JoinReasons(p.problems...))
		}
		p.out.Again = true
		return "", nil
	}
	p.have(g.Resource, share.ARN)
	change.Op, change.Target, change.Tags = link.Modify, share.ARN, nil
	resource, principal := statusOf(share.Resources, g.resource), statusOf(share.Principals, g.principal)
	if err := p.association(change, resource, principal, claim); err != nil {
		return share.ARN, err
	}
	if principal.Status == network.Associating && principal.External {
		return share.ARN, p.invitation(change, g.invitee)
	}
	return share.ARN, nil
}

// association waits for RAM, or associates again what was taken out or has failed.
func (p *planner) association(again link.Change, resource, principal network.Association, claim link.Claim) error {
	for _, a := range []network.Association{resource, principal} {
		switch a.Status {
		case network.Associated:
		case network.Associating, network.Disassociating:
			p.busy = append(p.busy, fmt.Sprintf("RAM shows %s as %s", a.Entity, a.Status))
		case network.Disassociated:
			if len(claim.RecentRepairs(p.Now)) >= maxRepairs {
				return fmt.Errorf("%s was taken out of %s again after %d repairs within an hour, so it is taken to be another tool's doing", a.Entity, again.Target, maxRepairs)
			}
			again.Repair, p.out.Again = true, true
			p.change(again)
			return nil
		default:
			if p.Now.Sub(claim.At) < time.Hour || a.Status != network.Failed {
				return fmt.Errorf("RAM shows %s as %s in %s: %q. Fix that; Peerage tries a failed one again after an hour", a.Entity, a.Status, again.Target, a.Message)
			}
			p.out.Again = true
			p.change(again)
			return nil
		}
	}
	return nil
}

// invitation accepts the newest invitation, or has RAM send another if it expired.
func (p *planner) invitation(share link.Change, invitee network.Place) error {
	invitations, err := p.Facts.Invitations(invitee.Scope)
	statuses := map[string]string{}
	for _, i := range invitations {
		if i.Share == share.Target {
			statuses[i.Status] = i.ARN
		}
	}
	switch {
	case statuses["PENDING"] != "":
		p.change(link.Change{Op: link.Accept, Resource: link.Resource{Type: link.Invitation, Of: invitee}, Phase: link.PhaseRequest, Target: statuses["PENDING"]})
	case statuses["EXPIRED"] != "" && !p.young(p.claims[share.Resource]):
		p.note(share.Resource, "the invitation expired, so the account is taken out of the share and invited again")
		share.Shared, share.Op = "", link.Remove
		p.change(share)
	}
	return err
}

// retireShare deletes a share of ours. If someone added to it, only our part is taken out.
// The principal is given by its id, so that a withdrawal needs no read of the organization.
func (p *planner) retireShare(c link.Claim, resource, principalID string) {
	share, err := p.ownShare(c.Resource)
	if !p.read(err) {
		return
	}
	if share == nil {
		p.dropUnseen(c)
		return
	}
	ourResource, otherResources := split(share.Resources, path.Base(resource))
	ourPrincipal, otherPrincipals := split(share.Principals, principalID)
	change := link.Change{Op: link.Remove, Resource: c.Resource, Phase: link.PhaseDisconnect, Target: share.ARN}
	switch {
	case otherResources:
		change.Shared = ourResource
	case otherPrincipals:
		change.Principal = ourPrincipal
	default:
		p.change(change)
		return
	}
	p.leaveAlone(c.Resource, "someone added to the share, so only Peerage's part of it is taken out")
	if change.Shared == "" && change.Principal == "" {
		p.dropUnseen(c)
		return
	}
	p.change(change)
}

// split returns RAM's name for the entity with this id, if the share has it, and whether the share has any other.
func split(associations []network.Association, id string) (ours string, others bool) {
	for _, a := range associations {
		switch {
		case path.Base(a.Entity) == id:
			ours = a.Entity
		case a.Status != network.Disassociating && a.Status != network.Disassociated && a.Status != network.Failed:
			others = true
		}
	}
	return ours, others
}

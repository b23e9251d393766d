package plan

import (
	"fmt"
	"path"
	"slices"
	"time"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
)

// failedRetry is how long an association that RAM shows as failed is left before it is tried again.
const failedRetry = time.Hour

// RAMShare is a resource share of one subnet or gateway with one principal. Every principal
// of a share gets every resource in it, so Peerage never puts two of either in one.
type RAMShare struct {
	// Of is the subnet's VPC, or the gateway.
	Of network.Place
	// Shared is the ARN of the subnet or gateway. Principal is an account's id, or the ARN of an OU or organization.
	Shared, Principal string
	// Invitee accepts the invitation. It is set only for a gateway, which may go outside the organization.
	Invitee network.Place
}

// Resource returns what the link claims for the share.
func (s RAMShare) Resource() link.Resource { return link.Resource{Type: link.RAMShare, Of: s.Of} }

func (s RAMShare) change(op link.Op, arn string) link.Change {
	return link.Change{Op: op, Resource: s.Resource(), Phase: link.PhaseRequest, Target: arn, Shared: s.Shared, Principal: s.Principal}
}

// Share plans a RAM share, and returns its ARN if it exists.
func (b *Builder) Share(wanted RAMShare) (arn string, err error) {
	share, exists, err := b.ownShare(wanted.Resource(), path.Base(wanted.Shared), path.Base(wanted.Principal))
	if err != nil {
		return "", err
	}
	if !exists {
		return "", b.createShare(wanted)
	}
	b.Have(wanted.Resource(), share.ARN)
	whole := lists(share, wanted.Shared) && lists(share, wanted.Principal)
	if b.Own.Young(wanted.Resource()) && !whole {
		return share.ARN, b.NotListedYet(wanted.Resource())
	}
	shared := associationOf(wanted.Shared, share.Resources)
	principal := associationOf(wanted.Principal, share.Principals)
	if err := b.restoreAssociations(wanted.change(link.Modify, share.ARN), shared, principal); err != nil {
		return share.ARN, err
	}
	if principal.External && principal.Status == network.Associating {
		return share.ARN, b.answerInvitation(wanted, share.ARN)
	}
	return share.ARN, nil
}

// lists reports whether RAM shows a resource or principal in a share, if only as taken out. A share's parts are listed apart from it, and may come later.
func lists(share network.Share, entity string) bool {
	associated := slices.ContainsFunc(slices.Concat(share.Resources, share.Principals), func(a network.Association) bool { return a.Entity == entity })
	return associated || slices.Contains(share.TakenOut, entity)
}

// unanswered reports whether RAM has never said which share a claim's call made. The link's tag is the proof then.
func unanswered(c link.Claim) bool { return c.Stage == link.Pending || c.Token != "" }

// shareEnded reports whether RAM lists a claim's share as deleted.
func (b *Builder) shareEnded(c link.Claim) bool {
	return !unanswered(c) && b.Facts.ShareEnded(c.Of.Scope, b.ID, c.Target)
}

// ownShare returns the share that the claim on a resource stands for.
func (b *Builder) ownShare(r link.Resource, sharedID, principalID string) (share network.Share, exists bool, err error) {
	claim, claimed := b.Own.Claim(r)
	if !claimed {
		return network.Share{}, false, nil
	}
	tagged, err := b.Facts.Shares(r.Of.Scope, b.ID)
	share, exists = list.Find(tagged, func(s network.Share) bool {
		justCreated := unanswered(claim) && !leftToItsOwner(s, sharedID, principalID)
		return s.ARN == claim.Target || justCreated
	})
	return share, exists, err
}

// leftToItsOwner reports whether a share is one that an earlier removal of the link left
// standing, because its owner had added to it. Such a share still has the link's tag.
func leftToItsOwner(s network.Share, sharedID, principalID string) bool {
	ourResource, otherResources := splitAssociations(s.Resources, sharedID)
	ourPrincipal, otherPrincipals := splitAssociations(s.Principals, principalID)
	takenOut := ended(associationOf(ourResource, s.Resources)) || ended(associationOf(ourPrincipal, s.Principals))
	addedTo := otherResources || otherPrincipals
	return takenOut && addedTo
}

func ended(a network.Association) bool {
	return a.Status == network.Disassociating || a.Status == network.Disassociated || a.Status == network.Failed
}

func (b *Builder) createShare(wanted RAMShare) error {
	claim, _ := b.Own.Claim(wanted.Resource())
	safeToRepeat := claim.Token != ""
	if b.Own.Young(wanted.Resource()) && !safeToRepeat && !b.shareEnded(claim) {
		return b.NotListedYet(wanted.Resource())
	}
	create := wanted.change(link.Add, "")
	create.Tags = b.CreationTags()
	b.Replan()
	return b.AddEssential(create)
}

func associationOf(entity string, associations []network.Association) network.Association {
	if a, found := list.Find(associations, func(a network.Association) bool { return a.Entity == entity }); found {
		return a
	}
	return network.Association{Entity: entity, Status: network.Disassociated}
}

// restoreAssociations waits for RAM, or makes the change that associates again what was taken out or has failed.
func (b *Builder) restoreAssociations(associate link.Change, associations ...network.Association) error {
	claim, _ := b.Own.Claim(associate.Resource)
	for _, a := range associations {
		switch a.Status {
		case network.Associated:
			continue
		case network.Associating, network.Disassociating:
			b.Busy("RAM shows %s as %s", a.Entity, a.Status)
			continue
		case network.Disassociated:
			if b.Own.OutOfRepairs(associate.Resource) {
				return fmt.Errorf("%s was taken out of %s again after %d repairs within an hour, so it is taken to be another tool's doing", a.Entity, associate.Target, maxRepairs)
			}
			associate.Repair = true
		default:
			retryDue := a.Status == network.Failed && b.Now.Sub(claim.At) >= failedRetry
			if !retryDue {
				return fmt.Errorf("RAM shows %s as %s in %s: %q. Fix that; Peerage tries a failed one again after an hour", a.Entity, a.Status, associate.Target, a.Message)
			}
		}
		b.Change(associate) // one change restores both the resource and the principal
		b.Replan()
		return nil
	}
	return nil
}

// answerInvitation accepts the invitation to a share, or has RAM send another if it has expired.
func (b *Builder) answerInvitation(wanted RAMShare, arn string) error {
	invitations, err := b.Facts.Invitations(wanted.Invitee.Scope)
	if err != nil {
		return err
	}
	byStatus := map[string]network.Invitation{}
	for _, invitation := range invitations {
		if invitation.Share == arn {
			byStatus[invitation.Status] = invitation
		}
	}
	pending, isPending := byStatus[network.InvitationPending]
	_, hasExpired := byStatus[network.InvitationExpired]
	switch {
	case isPending:
		invitation := link.Resource{Type: link.Invitation, Of: wanted.Invitee}
		b.Change(link.Change{Op: link.Accept, Resource: invitation, Phase: link.PhaseRequest, Target: pending.ARN})
	case hasExpired && !b.Own.Recent(wanted.Resource()):
		b.Note(wanted.Resource(), "the invitation expired, so the account is taken out of the share and invited again")
		takeOut := wanted.change(link.Remove, arn)
		takeOut.Shared = ""
		b.Change(takeOut)
	}
	return nil
}

// RetireShare deletes a share of ours. If someone added to it, only our part is taken out.
// The principal is given by its id, so that a withdrawal needs no read of the organization.
func (b *Builder) RetireShare(c link.Claim, shared network.ID, principalID string) error {
	share, exists, err := b.ownShare(c.Resource, string(shared), principalID)
	if err != nil {
		return err
	}
	switch {
	case !exists && b.shareEnded(c):
		b.Drop(c)
		return nil
	case !exists:
		b.DropOnceSettled(c)
		return nil
	}
	ourResource, otherResources := splitAssociations(share.Resources, string(shared))
	ourPrincipal, otherPrincipals := splitAssociations(share.Principals, principalID)
	remove := link.Change{Op: link.Remove, Resource: c.Resource, Phase: link.PhaseDisconnect, Target: share.ARN}
	switch {
	case otherResources:
		remove.Shared = ourResource
	case otherPrincipals:
		remove.Principal = ourPrincipal
	default:
		b.Change(remove)
		return nil
	}
	b.LeaveAlone(c.Resource, "someone added to the share, so only Peerage's part of it is taken out")
	if alreadyOut := remove.Shared == "" && remove.Principal == ""; alreadyOut {
		b.DropAsShown(c)
	} else {
		b.Change(remove)
	}
	return nil
}

// splitAssociations returns RAM's name for the entity with this id, if the share has it, and whether the share has any other.
func splitAssociations(associations []network.Association, id string) (ours string, others bool) {
	for _, a := range associations {
		switch {
		case path.Base(a.Entity) == id:
			ours = a.Entity
		case !ended(a):
			others = true
		}
	}
	return ours, others
}

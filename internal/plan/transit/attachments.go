package transit

import (
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/plan"
	"github.com/peerage/peerage/internal/world"
)

// attachments is what a VPC's owner sees of its attachments. Its methods change nothing.
type attachments struct {
	own plan.Ownership
	// resource is what the link claims for its attachment.
	resource link.Resource
	// all are the VPC's attachments to any gateway, ended ones too.
	all []network.Attachment
	// current is the one to the link's gateway that has not ended, or the zero value.
	current network.Attachment
	// err says why the list is missing.
	err error
}

func readAttachments(w world.World, own plan.Ownership, vpc world.End, gateway network.ID) attachments {
	a := attachments{own: own, resource: link.Resource{Type: link.Attachment, Of: vpc.Place}, err: vpc.Err}
	if !vpc.Reachable() {
		return a
	}
	a.all, a.err = w.Facts.Attachments(vpc.Place)
	for _, attachment := range a.all {
		if attachment.Gateway == gateway && !attachment.State.Ended() {
			a.current = attachment
		}
	}
	return a
}

// exists reports whether the VPC is attached to the gateway, or on the way to or from that.
func (a attachments) exists() bool { return a.current.ID != "" }

// target is the current attachment's id, as changes and claims have it. It is empty if there is none.
func (a attachments) target() string { return string(a.current.ID) }

// owned reports whether the current attachment is ours.
func (a attachments) owned() bool {
	// If we only set out to accept someone's request, it is still theirs.
	claim, _ := a.own.Claim(a.resource)
	if claim.Origin == link.Accepted && claim.Stage == link.Pending && a.current.State == network.AttachmentPendingAcceptance {
		return false
	}
	return a.exists() && a.own.Owns(a.resource, plan.Connection{ID: a.current.ID, Tags: a.current.Tags, Live: true})
}

// claimed returns the attachment whose id our claim has, as long as AWS lists it.
func (a attachments) claimed() (attachment network.Attachment, listed bool) {
	id := a.own.ClaimedID(a.resource)
	return list.Find(a.all, func(attachment network.Attachment) bool { return attachment.ID == id })
}

// awaited reports whether we have just made an attachment that EC2 does not list yet.
func (a attachments) awaited() bool {
	var listed []network.ID
	for _, attachment := range a.all {
		listed = append(listed, attachment.ID)
	}
	return a.own.Awaits(a.resource, listed)
}

// noneLeft reports whether it is certain that the VPC is not attached.
func (a attachments) noneLeft() bool { return !a.exists() && a.err == nil && !a.awaited() }

// Activation looks at an attachment that was pending. Whatever else it has become is for the next plan to judge.
func (Kind) Activation(w world.World, record *link.Record) (plan.Activation, error) {
	all, err := w.Facts.Attachments(record.Key.VPC())
	polled, _ := list.Find(all, func(a network.Attachment) bool { return string(a.ID) == record.Memory.Connection })
	available := polled.State == network.AttachmentAvailable
	return plan.Activation{Active: available, Ended: !available && polled.State != network.AttachmentPending, State: string(polled.State)}, err
}

package transit

import (
	"fmt"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/plan"
)

// wishText spells out why an attachment is made or modified. Ledgers keep its digest with each refusal, so
// any change to this text would repeat all of those. A new field may be added only where it is not zero.
func wishText(subnets []network.ID, o network.AttachmentOptions) string {
	return fmt.Sprintf("%s {%t %t %t %t}", list.Bracketed(subnets), o.Appliance, o.DNS, o.IPv6, o.SecurityGroups)
}

// attach plans the gateway's share and the attachment. It reports whether the attachment is available, and stays so in this run.
func (s spoke) attach(subnets []network.ID) (ready bool, err error) {
	wish := s.WishDigest(wishText(subnets, s.Segment.Options))
	if !s.attachments.exists() {
		return false, s.create(subnets, wish)
	}
	if _, err := s.shareGateway(); err != nil {
		return false, err
	}
	if s.attachments.owned() || s.Adopting() {
		s.Have(s.attachments.resource, s.attachments.target())
	}
	current := s.attachments.current
	switch current.State {
	case network.AttachmentAvailable:
		modifying := s.modify(subnets, wish)
		return !modifying, nil
	case network.AttachmentPendingAcceptance:
		s.accept()
	default:
		s.Busy("%s is %s", current.ID, current.State)
	}
	return false, nil
}

func (s spoke) create(subnets []network.ID, wish string) error {
	attachment := s.attachments.resource
	if len(subnets) == 0 {
		return plan.FreezeAs(link.Waiting, link.JoinReasons(s.Problems(), s.noSubnetTagged()+". Tag one in each zone"))
	}
	if why := s.whyTurnedDown(); why != "" {
		s.RememberTurnedDown(attachment, wish, why)
	}
	if why := s.Refusal(attachment, wish); why != "" {
		return fmt.Errorf("%s. It is tried again when the tagged subnets change, or with: peerage approve %s", why, s.ID)
	}
	if s.attachments.awaited() {
		return plan.FreezeAs(link.Working, "waiting for EC2 to list the new attachment")
	}
	visible, err := s.shareGateway()
	if err != nil {
		return err
	}
	options := s.attachmentOptions()
	err = s.AddEssential(link.Change{
		Op: link.Add, Resource: attachment, Phase: link.PhaseRequest, Peer: s.Key.Gateway,
		Subnets: subnets, Options: &options, Tags: s.CreationTags(), Deferred: !visible, WishDigest: wish,
	})
	if err != nil {
		return err
	}
	if s.crossesAccounts() {
		s.accept()
	}
	s.Replan()
	return nil
}

// whyTurnedDown says why our last attachment was rejected or failed, as long as AWS lists it. Otherwise it returns "".
func (s spoke) whyTurnedDown() string {
	last, listed := s.attachments.claimed()
	switch {
	case !listed || last.State == network.AttachmentDeleted:
		return ""
	case last.State == network.AttachmentFailed:
		return fmt.Sprintf("%s failed. The first attachment in account %s needs the service-linked role AWSServiceRoleForVPCTransitGateway: "+
			"create it, or allow iam:CreateServiceLinkedRole to Peerage's role", last.ID, s.VPC.Account)
	}
	return fmt.Sprintf("the owner of %s rejected %s", s.Key.Gateway, last.ID)
}

// attachmentOptions are the segment's, but IPv6 is on only if the VPC has such a block.
func (s spoke) attachmentOptions() network.AttachmentOptions {
	options := s.Segment.Options
	options.IPv6 = network.HasIPv6(s.blocks())
	return options
}

// accept accepts the attachment as the gateway's owner. For one that is yet to be made, that is left to a later plan.
func (s spoke) accept() {
	onGateway := link.Resource{Type: link.Attachment, Of: s.Key.Gateway}
	s.Change(link.Change{Op: link.Accept, Resource: onGateway, Phase: link.PhaseAccept, Target: s.attachments.target(), Deferred: !s.attachments.exists()})
	s.Replan()
}

// modify changes the subnets and options of an attachment of ours in place, and reports whether it does.
func (s spoke) modify(subnets []network.ID, wish string) bool {
	attachment := s.attachments.resource
	change, differs := modification(s.attachments.current, subnets, s.attachmentOptions())
	if !differs {
		return false
	}
	if !s.attachments.owned() && !s.Adopting() {
		s.LeaveAlone(attachment, "its subnets or options are not as asked, but Peerage did not make it")
		return false
	}
	if why := s.Refusal(attachment, wish); why != "" {
		s.Problem("%s", why)
		return false
	}
	change.Resource = attachment
	change.Tags = s.Own.MissingTag(s.attachments.current.Tags)
	change.WishDigest = wish
	s.Change(change)
	s.Replan()
	return true
}

// modification returns what an attachment needs in order to have these subnets and options. With no subnets, it keeps its own.
func modification(a network.Attachment, subnets []network.ID, options network.AttachmentOptions) (change link.Change, differs bool) {
	change = link.Change{Op: link.Modify, Phase: link.PhaseRequest, Target: string(a.ID)}
	if len(subnets) > 0 {
		change.Subnets = list.Except(subnets, a.Subnets)
		change.DropSubnets = list.Except(a.Subnets, subnets)
	}
	if options != a.Options {
		change.Options = &options
	}
	return change, len(change.Subnets) > 0 || len(change.DropSubnets) > 0 || change.Options != nil
}

func (s spoke) retireAttachment(c link.Claim) error {
	if s.attachments.err != nil {
		return s.attachments.err
	}
	current := s.attachments.current
	owned := s.attachments.owned()
	_, listed := s.attachments.claimed()
	deletable := current.State == network.AttachmentAvailable || current.State == network.AttachmentPendingAcceptance
	switch {
	case !owned && !listed:
		s.DropOnceSettled(c)
	case !owned || current.State == network.AttachmentDeleting:
		s.Drop(c)
	case !deletable:
		s.Busy("%s is %s", current.ID, current.State)
	default:
		s.Change(link.Change{Op: link.Remove, Resource: c.Resource, Phase: link.PhaseDisconnect, Target: string(current.ID), Tags: s.Own.MissingTag(current.Tags)})
	}
	return nil
}

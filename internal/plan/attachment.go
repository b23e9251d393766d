package plan

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/peerage/peerage/internal/intent"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
)

func (s *spoke) thing() link.Resource { return link.Resource{Type: link.Attachment, Of: s.vpc.Place} }

// owned reports whether the attachment is ours: by its recorded id, or by a recorded request and our creation tag.
func (s *spoke) owned() bool {
	claim, claimed := s.claims[s.thing()]
	return claimed && s.attachment != nil && (claim.Target == s.target() || claim.Origin == link.Created && s.missingLinkTag(s.attachment.Tags) == nil)
}

// last returns the attachment that our claim names, if AWS lists it.
func (s *spoke) last() *network.Attachment {
	id := s.claims[s.thing()].Target
	if i := slices.IndexFunc(s.attachments, func(a network.Attachment) bool { return string(a.ID) == id }); i >= 0 {
		return &s.attachments[i]
	}
	return nil
}

// awaited reports whether we have just made an attachment that EC2 does not list yet.
func (s *spoke) awaited() bool {
	claim := s.claims[s.thing()]
	return claim.Target != "" && s.young(claim) && s.last() == nil
}

// attachSubnets picks one tagged subnet in each zone: the current one, or else the lowest id.
func (s *spoke) attachSubnets() ([]network.ID, error) {
	subnets, err := s.Facts.Subnets(s.vpc.Place)
	byZone := map[string]network.ID{}
	for _, subnet := range subnets { // in the order of their ids
		tags := intent.ParseSubnet(subnet.Tags)
		if i := slices.IndexFunc(tags.Problems, func(p intent.Problem) bool { return p.Name != intent.NameShare }); i >= 0 {
			return nil, errors.New(tagProblem(s.vpc.At(subnet.ID), tags.Problems[i]))
		}
		switch {
		case !tags.Attach:
		case len(network.IPv4Only(subnet.Blocks)) == 0:
			s.problem("%s is IPv6-only, and cannot hold an attachment. Put peerage:attach on another subnet in %s", s.vpc.At(subnet.ID), subnet.Zone)
		case byZone[subnet.Zone] == "" || s.attachment != nil && slices.Contains(s.attachment.Subnets, subnet.ID):
			byZone[subnet.Zone] = subnet.ID
		default:
			s.note(s.thing(), fmt.Sprintf("uses one subnet in %s, and several are tagged", subnet.Zone))
		}
	}
	return slices.Sorted(maps.Values(byZone)), err
}

// attach plans the share and the attachment, and reports whether the attachment is available and stays so.
func (s *spoke) attach(subnets []network.ID) (ready bool, err error) {
	if s.attachment == nil && len(subnets) == 0 {
		return false, parked{link.Waiting, link.JoinReasons(append(s.problems, s.noSubnet()+". Tag one in each zone")...)}
	}
	wish := s.wishDigest(fmt.Sprint(subnets, s.segment.Options))
	if s.attachment == nil {
		return false, s.create(subnets, wish)
	}
	if _, err := s.shareGateway(); err != nil {
		return false, err
	}
	if s.owned() || s.adopting() {
		s.have(s.thing(), s.target())
	}
	switch s.attachment.State {
	case network.AttachmentAvailable:
		return !s.modify(subnets, wish), nil
	case network.AttachmentPendingAcceptance:
		s.accept()
	default:
		s.busy = append(s.busy, fmt.Sprintf("%s is %s", s.attachment.ID, s.attachment.State))
	}
	return false, nil
}

func (s *spoke) noSubnet() string {
	return fmt.Sprintf("no subnet of %s is tagged peerage:attach=true", s.vpc.Place)
}

func (s *spoke) accept() {
	s.change(link.Change{Op: link.Accept, Resource: link.Resource{Type: link.Attachment, Of: s.key.Gateway}, Phase: link.PhaseAccept, Target: s.target(), Deferred: s.attachment == nil})
	s.out.Again = true
}

func (s *spoke) create(subnets []network.ID, wish string) error {
	if why := s.turnedDown(wish); why != "" {
		return errors.New(why)
	}
	if s.awaited() {
		return parked{link.Working, "waiting for EC2 to list the new attachment"}
	}
	visible, err := s.shareGateway()
	if err != nil {
		return err
	}
	options := s.segment.Options
	options.IPv6 = slices.ContainsFunc(s.blocks(), network.IsIPv6)
	if !s.add(link.Change{Op: link.Add, Resource: s.thing(), Phase: link.PhaseRequest, Peer: s.key.Gateway, Subnets: subnets, Options: &options, Tags: s.creationTags(), Deferred: !visible, WishDigest: wish}) {
		return errors.New(link.JoinReasons(s.problems...))
	}
	if s.vpc.Account != s.hub.Account {
		s.accept()
	}
	s.out.Again = true
	return nil
}

// turnedDown returns why the last attachment under this wish failed, was rejected or was refused.
func (s *spoke) turnedDown(wish string) string {
	retry := fmt.Sprintf(". It is tried again when the tagged subnets change, or with: peerage approve %s", s.out.ID)
	last := s.last()
	seen := slices.ContainsFunc(s.out.Memory.Refusals, func(r link.Refusal) bool { return last != nil && r.In == last.ID })
	if last != nil && last.State != network.AttachmentDeleted && !seen {
		why := fmt.Sprintf("the owner of %s rejected %s", s.key.Gateway, last.ID)
		if last.State == network.AttachmentFailed {
			why = fmt.Sprintf("%s failed. The first attachment in account %s needs the service-linked role AWSServiceRoleForVPCTransitGateway: "+
				"create it, or allow iam:CreateServiceLinkedRole to Peerage's role", last.ID, s.vpc.Account)
		}
		s.out.Memory.Refusals = []link.Refusal{{Resource: s.thing(), WishDigest: wish, Reason: why}, {Resource: link.Resource{Type: link.Attachment, In: last.ID}}}
	}
	if why := s.refused(s.thing(), wish); why != "" {
		return why + retry
	}
	return ""
}

// modify changes an attachment of ours in place, and reports whether it does.
func (s *spoke) modify(subnets []network.ID, wish string) bool {
	a := s.attachment
	options := s.segment.Options
	options.IPv6 = slices.ContainsFunc(s.blocks(), network.IsIPv6)
	if len(subnets) == 0 {
		subnets = a.Subnets
		if s.owned() && s.claims[s.thing()].Origin == link.Created {
			s.out.State, s.out.Reason = link.Waiting, fmt.Sprintf("%s, so %s keeps the subnets that it has", s.noSubnet(), a.ID)
		}
	}
	change := link.Change{Op: link.Modify, Resource: s.thing(), Phase: link.PhaseRequest, Target: s.target(), WishDigest: wish, Tags: s.missingLinkTag(a.Tags),
		Subnets: except(subnets, a.Subnets), DropSubnets: except(a.Subnets, subnets)}
	if options != a.Options {
		change.Options = &options
	}
	switch why := s.refused(s.thing(), wish); {
	case len(change.Subnets)+len(change.DropSubnets) == 0 && change.Options == nil:
	case !s.owned() && !s.adopting():
		s.leaveAlone(s.thing(), "its subnets or options are not as asked, but Peerage did not make it")
	case why != "":
		s.problem("%s", why)
	default:
		s.change(change)
		s.out.Again = true
		return true
	}
	return false
}

func except(all, not []network.ID) []network.ID {
	return slices.DeleteFunc(slices.Clone(all), func(id network.ID) bool { return slices.Contains(not, id) })
}

// shareGateway gives the VPC's account the gateway, and reports whether that account sees it.
// Each link has a share of its own, so that none can take the gateway from another.
func (s *spoke) shareGateway() (visible bool, err error) {
	if s.vpc.Account == s.hub.Account {
		return true, nil
	}
	seen, err := s.Facts.Gateways(s.vpc.Scope)
	if err != nil {
		return false, err
	}
	visible = slices.ContainsFunc(seen, func(g network.Gateway) bool { return g.ID == s.key.Gateway.ID })
	g := grant{Resource: link.Resource{Type: link.RAMShare, Of: s.key.Gateway}, resource: s.key.Gateway.ARN(), principal: string(s.vpc.Account), invitee: s.vpc.Place}
	_, claimed := s.claims[g.Resource]
	borrowed := slices.ContainsFunc(s.others(s.key.Gateway), func(e link.Entry) bool { return e.Uses.Share && e.Key.Ends[0].Account == s.vpc.Account })
	if visible && !claimed && (!borrowed || s.attachment != nil) {
		return true, nil // someone else shares it
	}
	if _, err = s.grant(g); err == nil && !visible && len(s.out.Changes) == 0 {
		s.busy = append(s.busy, fmt.Sprintf("waiting for account %s to see %s", s.vpc.Account, s.key.Gateway.ID))
	}
	return visible, err
}

func (s *spoke) retire(c link.Claim) {
	switch c.Type {
	case link.RAMShare:
		s.retireShare(c, s.key.Gateway.ARN(), string(s.vpc.Account))
	case link.Attachment:
		s.retireAttachment(c)
	default:
		s.retireSeat(c)
	}
}

func (s *spoke) retireAttachment(c link.Claim) {
	switch a := s.attachment; {
	case !s.read(s.unseen):
	case !s.owned() && s.last() == nil:
		s.dropUnseen(c)
	case !s.owned() || a.State == network.AttachmentDeleting:
		s.drop(c)
	case a.State != network.AttachmentAvailable && a.State != network.AttachmentPendingAcceptance:
		s.busy = append(s.busy, fmt.Sprintf("%s is %s", a.ID, a.State))
	default:
		s.change(link.Change{Op: link.Remove, Resource: c.Resource, Phase: link.PhaseDisconnect, Target: s.target(), Tags: s.missingLinkTag(a.Tags)})
	}
}

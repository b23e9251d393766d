package transit

import (
	"slices"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/plan"
)

func (s spoke) crossesAccounts() bool { return s.VPC.Account != s.Key.Gateway.Account }

// shareGateway gives the VPC's account the gateway, and reports whether that account sees it already.
// Each link has a share of its own, so that removing one link cannot take the gateway from another.
func (s spoke) shareGateway() (visible bool, err error) {
	if !s.crossesAccounts() {
		return true, nil
	}
	seen, err := s.Facts.Gateways(s.VPC.Scope)
	if err != nil {
		return false, err
	}
	visible = slices.ContainsFunc(seen, func(g network.Gateway) bool { return g.ID == s.Key.Gateway.ID })
	share := plan.RAMShare{Of: s.Key.Gateway, Shared: s.Key.Gateway.ARN(), Principal: string(s.VPC.Account), Invitee: s.VPC.Place}

	// Another link's share could go before this attachment is made. One that exists works without any share.
	restsOnOtherLink := s.sharedByOtherLink() && !s.attachments.exists()
	if visible && !s.Own.Claimed(share.Resource()) && !restsOnOtherLink {
		return true, nil
	}
	if _, err := s.Share(share); err != nil {
		return false, err
	}
	if !visible && !s.HasChanges() {
		s.Busy("waiting for account %s to see %s", s.VPC.Account, s.Key.Gateway.ID)
	}
	return visible, nil
}

// sharedByOtherLink reports whether another link shares the gateway with the VPC's account.
func (s spoke) sharedByOtherLink() bool {
	return slices.ContainsFunc(s.OtherLinks(s.Key.Gateway), func(e link.Entry) bool {
		return e.Uses.Share && e.Key.VPC().Account == s.VPC.Account
	})
}

func (s spoke) retireGatewayShare(c link.Claim) error {
	return s.RetireShare(c, s.Key.Gateway.ID, string(s.VPC.Account))
}

// retireInvitation has nothing to undo, because an accepted invitation ends with its share.
func (s spoke) retireInvitation(c link.Claim) error {
	s.Drop(c)
	return nil
}

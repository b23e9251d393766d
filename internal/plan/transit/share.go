package transit

import (
	"slices"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/plan"
)

func (l vpcLink) crossesAccounts() bool { return l.VPC.Account != l.Key.Gateway.Account }

// shareGateway gives the VPC's account the gateway, and reports whether that account sees it already.
// Each link has a share of its own, so that removing one link cannot take the gateway from another.
func (l vpcLink) shareGateway() (visible bool, err error) {
	if !l.crossesAccounts() {
		return true, nil
	}
	seen, err := l.Facts.Gateways(l.VPC.Scope)
	if err != nil {
		return false, err
	}
	visible = slices.ContainsFunc(seen, func(g network.Gateway) bool { return g.ID == l.Key.Gateway.ID })
	share := plan.RAMShare{Of: l.Key.Gateway, Shared: l.Key.Gateway.ARN(), Principal: string(l.VPC.Account), Invitee: l.VPC.Place}

	// Another link's share could go before this attachment is made. One that exists works without any share.
	restsOnOtherLink := !l.attachments.exists() && l.sharedByOtherLink()
	if visible && !l.Own.Claimed(share.Resource()) && !restsOnOtherLink {
		return true, nil
	}
	if _, err := l.Share(share); err != nil {
		return false, err
	}
	if !visible && !l.HasChanges() {
		l.Busy("waiting for account %s to see %s", l.VPC.Account, l.Key.Gateway.ID)
	}
	return visible, nil
}

// sharedByOtherLink reports whether another link shares the gateway with the VPC's account.
func (l vpcLink) sharedByOtherLink() bool {
	sharing := l.EntriesOf(link.ShareIndex(l.Key.Gateway, l.VPC.Account))
	return slices.ContainsFunc(sharing, func(e link.Entry) bool { return !e.Key.Same(l.Key) })
}

func (l vpcLink) retireGatewayShare(c link.Claim) error {
	return l.RetireShare(c, l.Key.Gateway.ID, string(l.VPC.Account))
}

// retireInvitation has nothing to undo, because an accepted invitation ends with its share.
func (l vpcLink) retireInvitation(c link.Claim) error {
	l.Drop(c)
	return nil
}

package snapshot

import (
	"cmp"
	"slices"

	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/orgfile"
)

// ownedAttachment is an attachment, with the scope of its VPC.
type ownedAttachment struct {
	network.Attachment
	owner network.Scope
}

// spoke returns what the gateway's owner shows of an attachment, which may be nothing.
func (c *copier) spoke(gateway, attachment network.ID) orgfile.Spoke {
	if placed := c.placements[attachmentOf{gateway, attachment}]; placed != nil {
		return *placed
	}
	return orgfile.Spoke{Resource: orgfile.Resource{ID: attachment}}
}

// seenByItsOwner is spoke, with the state and the tags that the attachment's own listing has.
func (c *copier) seenByItsOwner(gateway, attachment network.ID, state network.AttachmentState, tags network.Tags) orgfile.Spoke {
	f := c.spoke(gateway, attachment)
	if state.Ended() {
		f = orgfile.Spoke{}
	}
	f.Resource = orgfile.Tagged(attachment, c.needed.onConnections.keep(tags))
	f.SetState(state)
	return f
}

// addAttachments adds every attachment that a VPC's owner or the gateway's owner shows, but for the sides of gateway peerings.
func (c *copier) addAttachments(g *orgfile.Gateway, attached []ownedAttachment, spokes []network.Spoke, tables []network.GatewayTable) {
	done := c.sidesOn(g.ID)
	for _, a := range attached {
		done[a.ID] = true
		g.Attachments = append(g.Attachments, orgfile.Attachment{
			VPC: c.name(a.owner.At(a.VPC)), Spoke: c.seenByItsOwner(g.ID, a.ID, a.State, a.Tags), Subnets: a.Subnets, Options: orgfile.OptionsOf(a.Options),
		})
	}
	for _, spoke := range slices.Concat(spokes, onlyInTables(tables)) {
		if !done[spoke.Attachment] {
			c.addForeign(g, spoke)
		}
		done[spoke.Attachment] = true
	}
	// Where two VPCs have one block, the older attachment's is propagated.
	slices.SortFunc(g.Attachments, func(a, b orgfile.Attachment) int {
		return cmp.Or(a.Created.Compare(b.Created), cmp.Compare(a.ID, b.ID))
	})
	slices.SortFunc(g.VPNs, func(a, b orgfile.VPN) int { return cmp.Compare(a.ID, b.ID) })
}

// addForeign adds an attachment that only the gateway's owner shows.
func (c *copier) addForeign(g *orgfile.Gateway, spoke network.Spoke) {
	placed := c.spoke(g.ID, spoke.Attachment)
	if spoke.Resource.ID.Kind() == network.KindVPC {
		g.Attachments = append(g.Attachments, orgfile.Attachment{VPC: c.name(spoke.Resource), Spoke: placed})
		return
	}
	vpn := orgfile.VPN{Spoke: placed, Behind: spoke.Resource.ID}
	if spoke.Resource.Account != g.Account {
		vpn.Owner = spoke.Resource.Account
	}
	g.VPNs = append(g.VPNs, vpn)
}

// onlyInTables returns the attachments that routes and propagations name, in case no listing has them.
func onlyInTables(tables []network.GatewayTable) (spokes []network.Spoke) {
	for _, t := range tables {
		for _, id := range t.Propagations {
			spokes = append(spokes, network.Spoke{Attachment: id})
		}
		for _, route := range t.Routes {
			if route.Target != "" && !route.Blackhole {
				spokes = append(spokes, network.Spoke{Attachment: route.Target})
			}
		}
	}
	return spokes
}

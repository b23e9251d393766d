package audit

import (
	"fmt"
	"slices"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
)

const adoptFix = "Nothing has to be done. To hand it to Peerage, print the config that describes it as it is:"

func (a *auditor) orphans() []Finding {
	var findings []Finding
	for _, m := range a.ledger.orphans {
		f := Finding{Kind: Orphan, Cause: "Something has Peerage's tag, and the ledger does not know it", VPCs: idsOf(m.vpcs), Resources: []network.ID{m.at.ID}}
		f.Text = fmt.Sprintf("%s %s is tagged for link %s.", m.what, a.whose(m.at), network.Quote(string(m.link)))
		if len(m.vpcs) > 0 {
			f.Text += fmt.Sprintf(" It connects %s.", a.labels(m.vpcs))
		}
		f.Fix = "Peerage will neither repair nor remove it. Check that you are signed in to the hub that made it. If so, see what can be claimed again:"
		f.Command = "peerage recover"
		findings = append(findings, f)
	}
	return findings
}

// isUnmanaged reports whether a connection has no claim, no tag of ours, and no link that works over it.
func (a *auditor) isUnmanaged(id network.ID, key link.Key) bool {
	return a.ledger.owners[string(id)] == "" && !a.ledger.tagged[id] && !a.ledger.working[key.ID()]
}

// unmanaged has a finding for each peering that is not Peerage's, and one for all such attachments of a gateway.
func (a *auditor) unmanaged() []Finding {
	return slices.Concat(a.unmanagedPeerings(), a.unmanagedAttachments(), a.unmanagedGatewayPeerings())
}

func (a *auditor) unmanagedPeerings() []Finding {
	var findings []Finding
	for _, p := range a.estate.peerings {
		one, other := p.Requester.Place, p.Accepter.Place
		if !a.isUnmanaged(p.ID, link.Pair(one, other)) {
			continue
		}
		findings = append(findings, Finding{
			Kind: Unmanaged, Cause: "A peering is not Peerage's", VPCs: []network.ID{one.ID, other.ID}, Resources: []network.ID{p.ID},
			Text: fmt.Sprintf("Peering %s is between %s and %s.", p.ID, a.whose(one), a.whose(other)),
			Fix:  adoptFix, Command: "peerage adopt " + string(p.ID),
		})
	}
	return findings
}

// attached is a VPC's attachment, as either owner sees it.
type attached struct {
	id           network.ID
	vpc, gateway network.Place
}

// allAttached lists what the gateways' owners see, and then what only the VPCs' owners do.
func (a *auditor) allAttached() []attached {
	var all []attached
	listed := map[network.ID]bool{}
	for _, g := range a.estate.gateways {
		for _, one := range a.network.Gateway(g.Place).Attachments {
			listed[one.ID] = true
			// Without the tags that its VPC's owner sees, it could be an orphan.
			if isVPC(one.Resource) && (a.isExternal(one.Resource) || a.attachmentsWereRead(one.Resource)) {
				all = append(all, attached{id: one.ID, vpc: one.Resource, gateway: g.Place})
			}
		}
	}
	for _, one := range a.estate.attachments {
		if !listed[one.ID] {
			gateway, _ := a.network.Locate(one.Gateway, one.vpc.Scope)
			gateway.ID = one.Gateway
			all = append(all, attached{id: one.ID, vpc: one.vpc, gateway: gateway})
		}
	}
	return all
}

func (a *auditor) attachmentsWereRead(vpc network.Place) bool {
	if _, found := a.ManagedVPC(vpc); !found {
		return false
	}
	_, err := a.Facts.Attachments(vpc)
	return err == nil
}

func (a *auditor) unmanagedAttachments() []Finding {
	var gateways []network.ID
	byGateway := map[network.ID][]attached{}
	for _, one := range a.allAttached() {
		if a.isUnmanaged(one.id, link.Attach(one.vpc, one.gateway)) {
			gateways = append(gateways, one.gateway.ID)
			byGateway[one.gateway.ID] = append(byGateway[one.gateway.ID], one)
		}
	}
	var findings []Finding
	for _, gateway := range sortedIDs(gateways) {
		findings = append(findings, a.unmanagedOn(gateway, byGateway[gateway]))
	}
	return findings
}

func (a *auditor) unmanagedOn(gateway network.ID, all []attached) Finding {
	f := Finding{Kind: Unmanaged, Cause: "An attachment is not Peerage's", Fix: adoptFix, Command: "peerage adopt --all"}
	var vpcs []network.Place
	for _, one := range all {
		vpcs = append(vpcs, one.vpc)
		f.Resources = append(f.Resources, one.id)
	}
	f.VPCs = idsOf(vpcs)
	f.Text = fmt.Sprintf("Gateway %s has %s that Peerage does not look after, for %s.", a.label(gateway), counted(len(all), "attachment"), a.labels(vpcs))
	return f
}

func (a *auditor) unmanagedGatewayPeerings() []Finding {
	var findings []Finding
	byLink := map[link.ID][]network.GatewayPeering{}
	var order []link.ID
	for _, g := range a.estate.gateways {
		for _, side := range gatewayPeeringsIn(a.World, g.Scope) {
			id := link.GatewayPair(side.Requester, side.Accepter).ID()
			if byLink[id] == nil {
				order = append(order, id)
			}
			byLink[id] = append(byLink[id], side)
		}
	}
	for _, id := range order {
		sides := byLink[id]
		p := sides[0]
		isOurs := func(side network.GatewayPeering) bool {
			return !a.isUnmanaged(side.ID, link.GatewayPair(p.Requester, p.Accepter))
		}
		if slices.ContainsFunc(sides, isOurs) || p.Requester.ID == "" || p.Accepter.ID == "" { // Cloud WAN is no gateway
			continue
		}
		f := Finding{Kind: Unmanaged, Cause: "A gateway peering is not Peerage's", Fix: adoptFix, Command: "peerage adopt " + string(p.ID)}
		f.Text = fmt.Sprintf("Gateway peering %s is between %s and %s.", p.ID, a.whose(p.Requester), a.whose(p.Accepter))
		for _, side := range sides {
			f.Resources = append(f.Resources, side.ID)
		}
		findings = append(findings, f)
	}
	return findings
}

package handover

import (
	"path"
	"slices"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/world"
)

// Tagged is a live connection, attachment or share that has a link's tag.
type Tagged struct {
	// ID is the resource's id or ARN.
	ID    string
	Scope network.Scope
	// Tag is the tag's value.
	Tag link.ID
	// Link is the link with that id. It is the zero value if the resource cannot be that link's.
	Link link.Key
}

// FindTagged lists what has a link's tag in a scope. Failed reads are reported from the store.
func FindTagged(w world.World, scope network.Scope) []Tagged {
	vpcs, _ := w.Facts.VPCs(scope.At(""))
	hasGateway := slices.ContainsFunc(w.ConfiguredGateways(), func(g network.Place) bool { return g.Scope == scope })
	var found []Tagged
	if len(vpcs) > 0 {
		found = slices.Concat(taggedPeerings(w, scope), taggedAttachments(w, scope))
	}
	if len(vpcs) > 0 || hasGateway {
		found = append(found, taggedShares(w, scope)...)
	}
	if hasGateway {
		found = append(found, taggedGatewayPeerings(w, scope)...)
	}
	return found
}

func taggedGatewayPeerings(w world.World, scope network.Scope) []Tagged {
	var found []Tagged
	for _, p := range gatewayPeeringsIn(w, scope) {
		if tag := p.Tags[network.LinkTag]; tag != "" && p.State.Live() {
			found = append(found, newTagged(string(p.ID), scope, tag, link.GatewayPair(p.Requester, p.Accepter)))
		}
	}
	return found
}

// newTagged gives a resource to the one of these links whose id is in its tag.
func newTagged(id string, scope network.Scope, tag string, candidates ...link.Key) Tagged {
	key, _ := list.Find(candidates, func(k link.Key) bool { return string(k.ID()) == tag })
	return Tagged{ID: id, Scope: scope, Tag: link.ID(tag), Link: key}
}

func taggedPeerings(w world.World, scope network.Scope) []Tagged {
	var found []Tagged
	peerings, _ := w.Facts.Peerings(scope)
	for _, c := range peerings {
		if tag := c.Tags[network.LinkTag]; tag != "" && c.State.Live() {
			found = append(found, newTagged(string(c.ID), scope, tag, link.Pair(c.Requester.Place, c.Accepter.Place)))
		}
	}
	return found
}

func taggedAttachments(w world.World, scope network.Scope) []Tagged {
	var found []Tagged
	attachments, _ := w.Facts.Attachments(scope.At(""))
	for _, a := range attachments {
		if tag := a.Tags[network.LinkTag]; tag != "" && a.State.Live() {
			found = append(found, newTagged(string(a.ID), scope, tag, link.Attach(scope.At(a.VPC), gatewayAt(w, scope, a.Gateway))))
		}
	}
	return found
}

func taggedShares(w world.World, scope network.Scope) []Tagged {
	var found []Tagged
	shares, _ := w.Facts.AllShares(scope)
	for _, share := range shares {
		found = append(found, newTagged(share.ARN, scope, share.Link, linksOfShare(w, scope, share)...))
	}
	return found
}

// linksOfShare returns the links that a share may have been made for.
func linksOfShare(w world.World, scope network.Scope, share network.Share) []link.Key {
	if record, _ := w.Facts.Record(link.ID(share.Link)); record != nil {
		return []link.Key{record.Key}
	}
	var keys []link.Key
	for _, resource := range share.Resources {
		for _, principal := range share.Principals {
			with, err := network.ParsePrincipal(path.Base(principal.Entity))
			if err == nil {
				keys = append(keys, linksSharing(w, scope.At(network.ID(path.Base(resource.Entity))), with)...)
			}
		}
	}
	return keys
}

// linksSharing returns the links that would share a subnet or a gateway with a principal.
func linksSharing(w world.World, shared network.Place, with network.Principal) []link.Key {
	var keys []link.Key
	theirs := network.Scope{Account: with.Account, Region: shared.Region}
	switch {
	case shared.ID.Kind() == network.KindSubnet:
		subnets, _ := w.Facts.Subnets(shared.At(""))
		if subnet, exists := list.Find(subnets, func(s network.Subnet) bool { return s.ID == shared.ID }); exists {
			keys = append(keys, link.SubnetShare(shared.At(subnet.VPC), subnet.ID, with))
		}
	case shared.ID.Kind() == network.KindGateway && w.Manages(theirs):
		vpcs, _ := w.Facts.VPCs(theirs.At(""))
		for _, vpc := range vpcs {
			keys = append(keys, link.Attach(vpc.Place, shared))
		}
	}
	return keys
}

package snapshot

import (
	"github.com/peerage/peerage/internal/facts"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/orgfile"
)

// sightings has a peering as each scope that lists it sees it.
type sightings map[network.Scope]network.Peering

func (c *copier) peerings() (all []orgfile.Peering) {
	seen := map[network.ID]sightings{}
	newest := map[network.ID]network.Peering{}
	for _, r := range c.Readings {
		for _, p := range r.peerings {
			if seen[p.ID] == nil {
				seen[p.ID] = sightings{}
			}
			seen[p.ID][r.Scope] = p
			if before, again := newest[p.ID]; !again || p.State.Stage() > before.State.Stage() {
				newest[p.ID] = p
			}
		}
	}
	for _, p := range inOrder(newest) {
		all = append(all, c.peering(p, seen[p.ID]))
	}
	return all
}

func (c *copier) peering(p network.Peering, seen sightings) orgfile.Peering {
	f := orgfile.Peering{
		ID: p.ID, Requester: c.name(p.Requester.Place), Accepter: c.name(p.Accepter.Place), Billed: p.Billed,
		RequesterSide: c.side(p.Requester, seen), AccepterSide: c.side(p.Accepter, seen),
	}
	if p.State != network.PeeringActive {
		f.State = p.State
	}
	if p.State == network.PeeringFailed { // only then does Peerage pass the message on
		f.Message = p.Message
		_, arrived := seen[p.Accepter.Scope]
		f.AccepterSide.Unlisted = !arrived || p.Requester.Scope == p.Accepter.Scope
	}
	if p.Requester.Scope == p.Accepter.Scope {
		f.AccepterSide.Tags = nil // they are the requester's too
	}
	return f
}

// side prefers what the side's own scope shows, since each region keeps its own options.
func (c *copier) side(side network.PeeringSide, seen sightings) orgfile.PeeringSide {
	f := orgfile.PeeringSide{DNS: side.DNS}
	if own, listed := seen[side.Scope]; listed {
		f.DNS = own.Side(side.Place).DNS
		f.Tags = c.needed.onConnections.keep(own.Tags)
	} else if r := c.readings[side.Scope]; r != nil && !r.failed(facts.Peerings) {
		f.Unlisted = true
	}
	if c.listed[side.ID] != side.Place && !f.Unlisted {
		f.CIDRs = side.Blocks
	}
	return f
}

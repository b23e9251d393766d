package snapshot

import (
	"cmp"
	"maps"
	"slices"

	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/orgfile"
)

// joint is one gateway peering, with the side of each gateway whose owner lists it.
type joint struct {
	ends  [2]network.Place // the requester first
	sides [2]*network.GatewayPeering
}

// jointsIn pairs the sides. AWS may give the two one id, or one each. Two gateways have at most one peering that has not ended.
func jointsIn(readings []*Reading) []*joint {
	type identity struct {
		ends  [2]network.Place
		ended network.ID
	}
	joints := map[identity]*joint{}
	for _, r := range readings {
		for _, p := range r.gatewayPeerings {
			key := identity{ends: [2]network.Place{p.Requester, p.Accepter}}
			if !p.State.Live() {
				key.ended = p.ID
			}
			joints[key] = cmp.Or(joints[key], &joint{ends: key.ends})
			joints[key].addSide(r, p)
		}
	}
	all := slices.DeleteFunc(slices.Collect(maps.Values(joints)), func(j *joint) bool { return j.id() == "" })
	slices.SortFunc(all, func(a, b *joint) int { return cmp.Compare(a.id(), b.id()) })
	return all
}

func (j *joint) id() network.ID {
	if side := cmp.Or(j.sides[0], j.sides[1]); side != nil {
		return side.ID
	}
	return ""
}

// addSide gives a scope's listing to the gateway that has it. If the scope owns both, their attachments tell which that is.
func (j *joint) addSide(r *Reading, p network.GatewayPeering) {
	found := false
	for i, end := range j.ends {
		if end.Scope == r.Scope && slices.ContainsFunc(r.spokes[end.ID], func(s network.Spoke) bool { return s.Attachment == p.ID }) {
			j.sides[i] = &p
			found = true
		}
	}
	for i, end := range j.ends {
		if !found && end.Scope == r.Scope && j.sides[i] == nil {
			j.sides[i] = &p
			found = true
		}
	}
}

// sidesOn returns the ids of a gateway's attachments that are sides of its peerings.
func (c *copier) sidesOn(gateway network.ID) map[network.ID]bool {
	ids := map[network.ID]bool{}
	for _, j := range c.joints {
		for i, side := range j.sides {
			if side != nil && j.ends[i].ID == gateway {
				ids[side.ID] = true
			}
		}
	}
	return ids
}

func (c *copier) gatewayPeerings() (all []orgfile.GatewayPeering) {
	for _, j := range c.joints {
		all = append(all, orgfile.GatewayPeering{
			Requester: c.name(j.ends[0]), Accepter: c.name(j.ends[1]),
			RequesterSide: c.gatewaySide(j.sides[0], j.ends[0], j.ends[1]), AccepterSide: c.gatewaySide(j.sides[1], j.ends[1], j.ends[0]),
		})
	}
	return all
}

func (c *copier) gatewaySide(p *network.GatewayPeering, of, toward network.Place) *orgfile.GatewaySide {
	if p == nil {
		return nil
	}
	f := &orgfile.GatewaySide{Spoke: c.seenByItsOwner(of.ID, p.ID, p.State, p.Tags)}
	if p.State.Ended() { // only then does Peerage pass the message on
		f.Message = p.Message
	}
	for _, spoke := range c.readings[of.Scope].spokes[of.ID] {
		if spoke.Attachment == p.ID && spoke.Resource.ID != toward.ID {
			f.Behind = spoke.Resource.ID
		}
	}
	return f
}

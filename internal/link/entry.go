package link

import (
	"maps"
	"net/netip"

	"github.com/peerage/peerage/internal/network"
)

// Entry is what one link has in one VPC or gateway. Entries are derived from
// records and written with them; they are how links keep out of each other's way.
type Entry struct {
	Key    Key    `json:"key"`
	State  State  `json:"state,omitempty"`
	Reason string `json:"reason,omitempty"`
	Uses   Uses   `json:"holds,omitzero"`
	// View is how the link shows in the VPC's status tag.
	View View `json:"view,omitzero"`
}

// Uses are the resources that a link has or is about to make, where other links might want them too.
type Uses struct {
	// Routes lists the tables for each destination.
	Routes map[network.Destination][]network.ID `json:"routes,omitempty"`
	// Expects are the routes that the link is ready to take over from another.
	Expects   []UsedRoute `json:"expects,omitempty"`
	Rules     []UsedRule  `json:"rules,omitempty"`
	Placement *Placement  `json:"seat,omitempty"`
	// Blocks are the placement's, and all that an index of ranges has of it.
	Blocks []netip.Prefix `json:"blocks,omitempty"`
	// Share says that the link shares the gateway, or a subnet of the VPC.
	Share bool `json:"share,omitempty"`
	// GatewayRoutes are the static routes that lead somewhere.
	GatewayRoutes []UsedRoute `json:"gatewayRoutes,omitempty"`
}

// UsedRoute is a route in a VPC's or a gateway's table.
type UsedRoute struct {
	Table       network.ID          `json:"table"`
	Destination network.Destination `json:"destination"`
	Target      network.ID          `json:"target"`
}

// UsedRule is a rule that a link has. Several links may use one rule, and the last of them revokes it.
type UsedRule struct {
	Group    network.ID   `json:"group"`
	Rule     network.Rule `json:"rule"`
	Deleting bool         `json:"deleting,omitempty"`
}

// Entries returns the link's entries. A removed link has none.
func (r *Record) Entries() map[Owner]Entry {
	if r == nil || r.leftNoTrace() {
		return nil
	}
	entries := map[Owner]Entry{}
	state := r.State
	if state == Removed {
		state = Working
	}
	for i, end := range r.Key.Ends {
		entry := Entry{Key: r.Key, State: state, Reason: r.Reason, Uses: r.uses(end)}
		if i < len(r.Memory.Views) { // a newer release's link may have more ends
			entry.View = r.Memory.Views[i]
		}
		entries[OwnerAt(end)] = entry
	}
	if gateway := r.Key.Gateway; gateway.ID != "" {
		uses := r.uses(gateway)
		uses.Placement = r.Memory.Placement
		entries[OwnerAt(gateway)] = Entry{Key: r.Key, Uses: uses}
		maps.Copy(entries, r.indexEntries(uses))
	}
	if zone := r.Key.Zone; zone.ID != "" {
		entries[ZonesOf(zone.Account)] = Entry{Key: r.Key}
	}
	if r.Key.Watch != "" {
		entries[Watched(r.Key.Watch)] = Entry{Key: r.Key}
	}
	return entries
}

// indexEntries returns the link's entries in its gateway's indexes, given what it uses there.
func (r *Record) indexEntries(uses Uses) map[Owner]Entry {
	entries := map[Owner]Entry{}
	if uses.Share {
		entries[ShareIndex(r.Key.Gateway, r.Key.VPC().Account)] = Entry{Key: r.Key}
	}
	if placement := uses.Placement; placement != nil && placement.Indexed {
		for _, owner := range RangeIndexes(r.Key.Gateway, placement.Blocks) {
			entries[owner] = Entry{Key: r.Key, Uses: Uses{Blocks: placement.Blocks}}
		}
	}
	if placement := uses.Placement; placement != nil && placement.Forwards {
		entries[SegmentIndex(r.Key.Gateway, placement.Segment)] = Entry{Key: r.Key}
	}
	return entries
}

func (r *Record) leftNoTrace() bool {
	return r.State == Removed && len(r.Claims) == 0 && r.Memory.Placement == nil && r.Lease.Execution == ""
}

// mayInherit reports whether the link is still being built, so that a route may be pointed at it.
func (r *Record) mayInherit() bool {
	frozen := r.State.Worse(Degraded) || r.Orders.Paused
	return !frozen && r.Memory.Removal == nil
}

func (r *Record) uses(of network.Place) Uses {
	var uses Uses
	for _, c := range r.Claims {
		if c.Of != of {
			continue
		}
		// A rule counts only once it exists. Otherwise its maker could leave the revoking
		// of it to a link that had merely planned it, and that link may never get that far.
		exists := c.Stage == Made || c.Stage == Deleting
		switch {
		case c.Stage == Expected:
			if r.mayInherit() {
				uses.Expects = append(uses.Expects, UsedRoute{Table: c.In, Destination: c.Destination, Target: network.ID(c.Target)})
			}
		case c.Type == Route:
			if uses.Routes == nil {
				uses.Routes = map[network.Destination][]network.ID{}
			}
			uses.Routes[c.Destination] = append(uses.Routes[c.Destination], c.In)
		case c.Type == Rule && exists:
			uses.Rules = append(uses.Rules, UsedRule{Group: c.In, Rule: c.Rule, Deleting: c.Stage == Deleting})
		case c.Type == RAMShare:
			uses.Share = true
		case c.Type == GatewayRoute && c.Target != "":
			uses.GatewayRoutes = append(uses.GatewayRoutes, UsedRoute{Table: c.In, Destination: c.Destination, Target: network.ID(c.Target)})
		}
	}
	return uses
}

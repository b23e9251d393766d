package plan

import (
	"slices"
	"time"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
)

// settleTime is how long after a call a read may show anything from before it. What is merely missing gets link.AppearTime.
const settleTime = 15 * time.Second

// Ownership answers what is ours, from one link's claims.
type Ownership struct {
	link link.ID
	now  time.Time
	// claims leaves out mere reservations, which do not make anything ours.
	claims map[link.Resource]link.Claim
}

// NewOwnership returns what a record owns.
func NewOwnership(record *link.Record, now time.Time) Ownership {
	o := Ownership{link: record.Key.ID(), now: now, claims: map[link.Resource]link.Claim{}}
	for _, c := range record.Claims {
		if c.Stage != link.Reserved {
			o.claims[c.Resource] = c
		}
	}
	return o
}

// Anything reports whether the link has any claim.
func (o Ownership) Anything() bool { return len(o.claims) > 0 }

// AnyOf reports whether the link has a claim on a resource of this type.
func (o Ownership) AnyOf(t link.ResourceType) bool {
	for r := range o.claims {
		if r.Type == t {
			return true
		}
	}
	return false
}

// AnyConnection reports whether the link has a claim on its connection.
func (o Ownership) AnyConnection() bool {
	for r := range o.claims {
		if r.Type.Info().IsConnection {
			return true
		}
	}
	return false
}

// InGatewayTables reports whether the link has a claim in any gateway's table.
func (o Ownership) InGatewayTables() bool {
	return o.AnyOf(link.Association) || o.AnyOf(link.Propagation) || o.AnyOf(link.GatewayRoute)
}

// Claim returns the claim on a resource.
func (o Ownership) Claim(r link.Resource) (claim link.Claim, claimed bool) {
	claim, claimed = o.claims[r]
	return claim, claimed
}

// Claimed reports whether there is a claim on a resource.
func (o Ownership) Claimed(r link.Resource) bool {
	_, claimed := o.claims[r]
	return claimed
}

// Created reports whether the claim on a connection says that Peerage requested it, rather than accepted or adopted it.
func (o Ownership) Created(r link.Resource) bool {
	claim, claimed := o.claims[r]
	return claimed && claim.Origin == link.Created
}

// ClaimedID returns the id that the claim on a connection has recorded, if any.
func (o Ownership) ClaimedID(r link.Resource) network.ID { return network.ID(o.claims[r].Target) }

// Recent reports whether the call for a resource was made so recently that a read may not show it yet.
func (o Ownership) Recent(r link.Resource) bool {
	claim, claimed := o.claims[r]
	return claimed && o.now.Sub(claim.At) < settleTime
}

// Young reports whether a resource may exist although no read shows it.
func (o Ownership) Young(r link.Resource) bool {
	claim, claimed := o.claims[r]
	return claimed && claim.Young(o.now)
}

// Repairs returns how often a resource was put back in the last hour.
func (o Ownership) Repairs(r link.Resource) int { return len(o.claims[r].RecentRepairs(o.now)) }

// OutOfRepairs reports whether a resource was put back so often that another tool must be removing it.
func (o Ownership) OutOfRepairs(r link.Resource) bool { return o.Repairs(r) >= maxRepairs }

// IsRepair reports whether a change makes again what we had made before.
func (o Ownership) IsRepair(c link.Change) bool {
	claim := o.claims[c.Resource]
	// A new connection or share gets a new id, so the change cannot name the old one.
	getsNewID := c.Target == "" && c.Essential()
	sameResource := c.Target == claim.Target || getsNewID
	return c.Op == link.Add && claim.Stage == link.Made && sameResource
}

// Connection is a peering connection or an attachment, as far as ownership goes.
type Connection struct {
	ID network.ID
	// Tags are those that its requester sees.
	Tags network.Tags
	Live bool
}

// Owns reports whether the claim on a resource makes a connection ours. Usually the claim has its id.
// If a run died before it recorded the id, the recorded request and our creation tag prove it together.
func (o Ownership) Owns(r link.Resource, c Connection) bool {
	hasItsID := o.Claimed(r) && o.ClaimedID(r) == c.ID
	requestedIt := o.Created(r) && c.Live && o.MissingTag(c.Tags) == nil
	return hasItsID || requestedIt
}

// Awaits reports whether we have just made a connection that is not among those that EC2 lists.
func (o Ownership) Awaits(r link.Resource, listed []network.ID) bool {
	id := o.ClaimedID(r)
	return id != "" && (o.Young(r) || o.Recent(r)) && !slices.Contains(listed, id)
}

// MissingTag returns the link's tag if it is not among these tags. IAM lets Peerage delete only what has it.
func (o Ownership) MissingTag(tags network.Tags) network.Tags {
	if tags[network.LinkTag] == string(o.link) {
		return nil
	}
	return network.Tags{network.LinkTag: string(o.link)}
}

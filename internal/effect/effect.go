// Package effect says what AWS would show once a change has been made and has settled. It edits a wide store of facts,
// and makes no call. `peerage plan` uses it to plan each link on what the links before it would leave.
//
// It takes every call to succeed, and no external owner to act.
package effect

import (
	"fmt"
	"maps"
	"net/netip"
	"regexp"
	"time"

	"github.com/peerage/peerage/internal/facts"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
)

// Model is the network in a store.
type Model struct {
	store *facts.Store
	now   time.Time
	// made counts the ids that have been made up.
	made int
	// offers has, for each gateway that has been changed, the attachments that have each block.
	offers map[network.Place]offers
}

// New returns the model of a store, whose facts were read at the given time.
func New(store *facts.Store, now time.Time) *Model {
	return &Model{store: store, now: now, offers: map[network.Place]offers{}}
}

// change is one of a link's.
type change struct {
	link.Change
	key link.Key
}

// effects has an entry for each type of resource. Each returns the target that the claim is to record.
var effects = map[link.ResourceType]func(*Model, change) string{
	link.Connection:        (*Model).connection,
	link.Attachment:        (*Model).attachment,
	link.PeeringAttachment: (*Model).peeringAttachment,
	link.RAMShare:          (*Model).share,
	link.Invitation:        keepingTarget((*Model).invitation),
	link.DNS:               keepingTarget((*Model).dns),
	link.Tags:              keepingTarget((*Model).retag),
	link.Route:             keepingTarget((*Model).route),
	link.Rule:              keepingTarget((*Model).rule),
	link.GatewayRoute:      keepingTarget((*Model).gatewayRoute),
	link.Association:       keepingTarget((*Model).association),
	link.Propagation:       keepingTarget((*Model).propagation),
	link.ZoneAssociation:   keepingTarget((*Model).zoneAssociation),
	link.ZoneAuthorization: keepingTarget((*Model).zoneAuthorization),
}

func keepingTarget(effect func(*Model, change)) func(*Model, change) string {
	return func(m *Model, c change) string {
		effect(m, c)
		return c.Target
	}
}

// Knows reports whether a type of resource has an effect here.
func Knows(t link.ResourceType) bool { return effects[t] != nil }

// Apply makes a link's change, and returns the target that its claim is to record. That is made up for something new.
func (m *Model) Apply(key link.Key, c link.Change) (target string) {
	return effects[c.Type](m, change{Change: c, key: key})
}

func (m *Model) newID(kind network.Kind) network.ID {
	m.made++
	return network.ID(fmt.Sprintf("%s-unmade%d", kind, m.made))
}

// MadeUp matches the ids that Apply makes up. AWS's own end in hexadecimal digits.
var MadeUp = regexp.MustCompile(`\b[a-z-]+-unmade\d+\b`)

// edit changes the answer for a whole scope.
func (m *Model) edit(topic facts.Topic, scope network.Scope, edit func(*facts.Answer)) {
	m.store.Edit(facts.Query{Topic: topic, Scope: scope}, edit)
}

// blocksOf returns a VPC's blocks, if it has been read.
func (m *Model) blocksOf(vpc network.Place) []netip.Prefix {
	if vpcs, _ := m.store.View().VPCs(vpc); len(vpcs) > 0 {
		return vpcs[0].Blocks
	}
	return nil
}

// each edits the items that fit.
func each[T any](items []T, fits func(*T) bool, edit func(*T)) {
	for i := range items {
		if fits(&items[i]) {
			edit(&items[i])
		}
	}
}

// retag sets and deletes a change's tags on its target, as the account that makes the call sees it.
func (m *Model) retag(c change) {
	if len(c.Tags)+len(c.Untag) == 0 {
		return
	}
	id := network.ID(c.Target)
	m.editPeering(c.Actor(), id, func(p *network.Peering) { p.Tags = retagged(p.Tags, c) })
	m.editAttachment(c.Actor(), id, func(a *network.Attachment) { a.Tags = retagged(a.Tags, c) })
	m.edit(facts.GatewayPeerings, c.Actor(), func(a *facts.Answer) {
		each(a.GatewayPeerings, func(p *network.GatewayPeering) bool { return p.ID == id }, func(p *network.GatewayPeering) { p.Tags = retagged(p.Tags, c) })
	})
	if c.Untag[network.LinkTag] != "" {
		m.editShare(c.Actor(), c.Target, func(s *network.Share) { s.Link = "" })
	}
}

func retagged(tags network.Tags, c change) network.Tags {
	after := network.Tags{}
	maps.Copy(after, tags)
	maps.Copy(after, c.Tags)
	maps.DeleteFunc(after, func(key, value string) bool {
		ours, listed := c.Untag[key]
		return listed && ours == value
	})
	return after
}

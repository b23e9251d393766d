package snapshot

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/orgfile"
)

// Source is what a snapshot is made from.
type Source struct {
	Time   time.Time
	Config *config.Config
	// Organization is nil if the config has none, or it was never read. With an OrganizationErr, it is the last reading that worked.
	Organization    *network.Organization
	OrganizationErr error
	// Readings are those of every managed scope, in order.
	Readings []*Reading
	// Zones are the readings of Route 53, in the order of their accounts.
	Zones []*ZoneReading
	// Records and Declared are decoded from the Ledger.
	Ledger   []orgfile.Item
	Records  []*link.Record
	Declared []config.Peering
}

// heading is the comment at the top of a snapshot.
const heading = `# A snapshot of an organization, as Peerage read it. Commands run on it with no credentials:
#   peerage --sandbox FILE plan
# It has no external id, and only the tags that Peerage reads. It does show your whole network, so keep it private.
`

// Text returns the snapshot as a sandbox file.
func (s Source) Text() ([]byte, error) {
	redacted, digest, err := s.Config.Redacted()
	if err != nil {
		return nil, fmt.Errorf("cannot copy the config: %w", err)
	}
	c := newCopier(s)
	f := orgfile.File{
		Snapshot: &orgfile.Snapshot{Config: s.Config.Digest, Redacted: digest},
		Time:     s.Time.UTC(), Config: redacted, Hub: orgfile.Hub(s.Config.Hub), Ledger: s.Ledger,
		Units: c.units(), Unreadable: c.unreadable(), VPCs: c.vpcs(), Peerings: c.peerings(),
		Gateways: c.gateways(), GatewayPeerings: c.gatewayPeerings(), PrefixLists: c.prefixLists(), Shares: c.shares(), Zones: c.zones(),
	}
	f.Accounts = c.accounts(f)
	if s.Config.Organization != nil {
		f.Organization = s.Config.Organization.ID
	}
	if s.Organization != nil {
		f.Management = s.Organization.Management
	}
	return f.Text(heading)
}

// copier has a source, and the indexes that the parts of its file share.
type copier struct {
	Source
	needed   neededTags
	readings map[network.Scope]*Reading
	// listed has the place of each VPC and gateway that the file has.
	listed map[network.ID]network.Place
	// placements has what the gateways' owners show of each attachment.
	placements map[attachmentOf]*orgfile.Spoke
	joints     []*joint
}

func newCopier(s Source) *copier {
	c := &copier{Source: s, needed: tagsNeededBy(s), readings: map[network.Scope]*Reading{}, listed: map[network.ID]network.Place{}}
	for _, r := range s.Readings {
		c.readings[r.Scope] = r
		for _, vpc := range r.vpcs {
			c.listed[vpc.ID] = vpc.Place
		}
		for _, g := range r.gateways {
			c.listed[g.ID] = g.Place
		}
	}
	c.placements = placementsIn(s.Readings)
	c.joints = jointsIn(s.Readings)
	return c
}

// name returns the id of a VPC or gateway that the file has, and the full name of any other.
func (c *copier) name(at network.Place) string {
	if listed, has := c.listed[at.ID]; has && listed == at {
		return string(at.ID)
	}
	return at.String()
}

func (c *copier) prefixLists() []orgfile.PrefixList {
	lists := map[network.ID]orgfile.PrefixList{}
	for _, r := range c.Readings {
		for id, ranges := range r.prefixLists {
			lists[id] = orgfile.PrefixList{ID: id, Region: r.Region, CIDRs: ranges}
		}
	}
	return inOrder(lists)
}

// inOrder returns a map's values in the order of their keys.
func inOrder[Key ~string, Value any](all map[Key]Value) []Value {
	values := make([]Value, 0, len(all))
	for _, key := range slices.Sorted(maps.Keys(all)) {
		values = append(values, all[key])
	}
	return values
}

func groupBy[Key comparable, T any](items []T, keyOf func(T) Key) map[Key][]T {
	groups := map[Key][]T{}
	for _, item := range items {
		groups[keyOf(item)] = append(groups[keyOf(item)], item)
	}
	return groups
}

// Package facts lets pure code say what it needs to know.
//
// The planner asks a View for tables, groups and so on. A question that has
// no answer yet returns ErrUnread and is noted. The caller then reads the
// answers, all at once, and runs the planner again, until nothing is missing.
// So the planner makes no call, and nothing is read twice or without need.
package facts

import (
	"errors"
	"net/netip"
	"slices"
	"strings"

	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
)

// Topic is what a query is about.
type Topic string

// The topics that AWS answers. Each is also how an error names the thing.
const (
	VPCs            Topic = "VPCs"
	DNS             Topic = "DNS attributes"
	Subnets         Topic = "subnets"
	Tables          Topic = "route tables"
	Groups          Topic = "security groups"
	Peerings        Topic = "peering connections"
	Gateways        Topic = "Transit Gateways"
	GatewayTables   Topic = "Transit Gateway route tables"
	Attachments     Topic = "VPC attachments"
	Spokes          Topic = "Transit Gateway attachments"
	GatewayPeerings Topic = "Transit Gateway peerings"
	Shares          Topic = "resource shares"
	Invitations     Topic = "resource share invitations"
	ACLs            Topic = "network ACLs"
	Interfaces      Topic = "network interfaces"
	NATGateways     Topic = "NAT gateways"
	PrefixList      Topic = "prefix list entries"
)

// The topics that the ledger answers.
const (
	Organization Topic = "organization"
	Declared     Topic = "manual starts"
	Record       Topic = "link"
	Entries      Topic = "links"
	Location     Topic = "VPC location"
)

// Query is one read. With no ID it covers its whole scope.
type Query struct {
	Topic Topic
	Scope network.Scope
	// ID is the VPC, gateway, interface, prefix list or hosted zone, and Other a peering's second VPC.
	ID, Other network.ID
	// Name is a link's id, an owner, or an interface's address.
	Name string
}

// Answer has the field that its query's topic names, or Err. A partial read is an Err.
type Answer struct {
	Err             error
	VPCs            []network.VPC
	DNS             network.DNS
	Subnets         []network.Subnet
	Tables          []network.Table
	Groups          []network.Group
	Peerings        []network.Peering
	Gateways        []network.Gateway
	GatewayTables   []network.GatewayTable
	Attachments     []network.Attachment
	Spokes          []network.Spoke
	GatewayPeerings []network.GatewayPeering
	Shares          []network.Share
	Invitations     []network.Invitation
	ACLs            []network.ACL
	Interfaces      []network.Interface
	NATGateways     []network.NATGateway
	PrefixList      []netip.Prefix
	Zones           []network.Zone
	Zone            *network.ZoneDetail
	Tags            network.Tags
	Authorized      []network.ZoneVPC
	Limit           int
	Organization    *network.Organization
	// LastOrganization comes with an Err. It is the last reading that worked, if there was one.
	LastOrganization *network.Organization
	Declared         []config.Peering
	Record           *link.Record
	Entries          []link.Entry
	// Guard is the owner's revision when Entries were read.
	Guard    int64
	Location network.Scope
}

// ErrUnread answers a query that is yet to be read.
var ErrUnread = errors.New("not read yet")

// Store holds answers. It is not safe for concurrent use.
type Store struct {
	// Wide reads whole scopes, which is cheaper when many links are planned.
	Wide bool
	// wholeLedger says that a link or owner with no answer has nothing in the ledger.
	wholeLedger bool
	answers     map[Query]*Answer
	// edits wait for answers that are yet to be read.
	edits map[Query][]func(*Answer)
	// entryIDs has the ids of an owner's entries, once one of those has been edited.
	entryIDs map[link.Owner][]link.ID
	// replaced lists each replacement of a record, and owners has where the entries of such a record are.
	replaced []Replacement
	owners   map[link.ID][]link.Owner
	// versions count the changes to each topic's answers, and puts every answer that was stored. They say whether what was derived still holds.
	versions map[Topic]int
	puts     int
	derived  map[any]*derived
}

// Put stores an answer.
func (s *Store) Put(q Query, a *Answer) {
	if s.answers[q] != nil {
		s.noteChange(q.Topic)
	}
	s.puts++
	s.set(q, a)
}

func (s *Store) set(q Query, a *Answer) {
	if s.answers == nil {
		s.answers = map[Query]*Answer{}
	}
	s.answers[q] = a
	waiting := s.edits[q]
	delete(s.edits, q)
	for _, edit := range waiting {
		s.Edit(q, edit)
	}
}

// Get returns a stored answer, or nil.
func (s *Store) Get(q Query) *Answer { return s.answers[q] }

// Forget drops the answers on a topic, so that they are read again.
func (s *Store) Forget(topic Topic) {
	s.noteChange(topic)
	for q := range s.answers {
		if q.Topic == topic {
			delete(s.answers, q)
		}
	}
}

// PutLedger answers every query on links and owners from a listing of the ledger, in the order of ids.
func (s *Store) PutLedger(records []*link.Record) {
	s.wholeLedger = true
	s.noteChange(Entries)
	for _, r := range records {
		s.Put(Query{Topic: Record, Name: string(r.Key.ID())}, &Answer{Record: r})
		for owner, entry := range r.Entries() {
			q := Query{Topic: Entries, Name: string(owner)}
			if s.answers[q] == nil {
				s.Put(q, &Answer{})
			}
			s.answers[q].Entries = append(s.answers[q].Entries, entry)
		}
	}
}

// Failures returns the errors of the reads that failed, each text once, in order.
func (s *Store) Failures() []error {
	var failures []error
	for _, a := range s.answers {
		if a.Err != nil {
			failures = append(failures, a.Err)
		}
	}
	slices.SortFunc(failures, func(a, b error) int { return strings.Compare(a.Error(), b.Error()) })
	return slices.CompactFunc(failures, func(a, b error) bool { return a.Error() == b.Error() })
}

// View returns a view that has asked for nothing yet.
func (s *Store) View() *View { return &View{store: s} }

package link

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/peerage/peerage/internal/intent"
	"github.com/peerage/peerage/internal/network"
)

// Kind says how a link's connection is made.
type Kind string

// The kinds of link.
const (
	Peering        Kind = "peering"
	Transit        Kind = "transit"
	Share          Kind = "share"
	GatewayPeering Kind = "gateway-peering"
	Zone           Kind = "zone"
)

// KindInfo is all that code outside a kind's own planner needs to know about the kind.
type KindInfo struct {
	Kind Kind
	// Policy is the kind that a policy rule names in order to cover such a link.
	Policy Kind
	// Tags are the tags that ask for such a link.
	Tags []intent.Name
	// Resources are the types of resource that such a link may change.
	Resources []ResourceType
	// Connection is the kind of id that `peerage adopt` takes for such a link. It is empty if the link cannot be adopted.
	Connection network.Kind
	// AfterAccept is the phase that the workflow goes on to once the connection works.
	AfterAccept Phase
	// ExclusiveRanges says that two such links may not route overlapping ranges in one table.
	ExclusiveRanges bool
	// NamesOnly says that such a link carries no packets.
	NamesOnly bool
	// Queued says that the account at the far end takes few calls, and the far end itself one change at a time (see Key.Queue).
	Queued bool

	// format is the oldest ledger format that can hold such a link or notice. Zero stands for the first.
	format int64
	// remnant, if set, replaces the usual words of Kind.Remnant.
	remnant Remnant
	// wellFormed reports whether a key has the fields that the kind needs. The two functions below rely on it.
	wellFormed func(Key) bool
	describe   func(Key) string
	far        func(Key) Far
}

// Remnant has the words for a connection that outlasts its link, as in "pcx-0abc1234 can still carry the traffic".
type Remnant struct{ Subject, Effect string }

// Far is what a link joins its near end to: a place, or else an account or OU.
type Far struct {
	Place     network.Place
	Principal string
}

// Kinds is the table of the kinds that this release knows.
var Kinds = []KindInfo{
	{
		Kind:            Peering,
		Policy:          Peering,
		Tags:            []intent.Name{intent.NamePeer},
		Resources:       []ResourceType{Connection, DNS, Tags, Route, Rule},
		Connection:      network.KindPeering,
		AfterAccept:     PhaseDNS,
		ExclusiveRanges: true,
		wellFormed:      func(k Key) bool { return len(k.Ends) == 2 && k.Ends[0].Compare(k.Ends[1]) < 0 },
		describe:        func(k Key) string { return fmt.Sprintf("%s  <->  %s", k.Ends[0], k.Ends[1]) },
		far:             func(k Key) Far { return Far{Place: k.Ends[1]} },
	},
	{
		Kind:        Transit,
		Policy:      Transit,
		Tags:        []intent.Name{intent.NameTransit, intent.NameAttach},
		Resources:   []ResourceType{RAMShare, Invitation, Attachment, Association, Propagation, GatewayRoute, Route, Rule},
		Connection:  network.KindAttachment,
		AfterAccept: PhaseSegment,
		wellFormed:  func(k Key) bool { return len(k.Ends) == 1 && k.Gateway.ID != "" },
		describe:    func(k Key) string { return fmt.Sprintf("%s  <->  %s", k.Ends[0], k.Gateway) },
		far:         func(k Key) Far { return Far{Place: k.Gateway} },
	},
	{
		Kind:        Share,
		Policy:      Share,
		Tags:        []intent.Name{intent.NameShare},
		Resources:   []ResourceType{RAMShare},
		AfterAccept: PhaseSegment,
		wellFormed:  func(k Key) bool { return len(k.Ends) == 1 && k.Subnet != "" && k.With != "" },
		describe:    func(k Key) string { return fmt.Sprintf("%s  ->  %s", k.Ends[0].At(k.Subnet), k.With) },
		far:         func(k Key) Far { return Far{Principal: k.With} },
	},
	{
		Kind:        GatewayPeering,
		Policy:      Transit,
		Resources:   []ResourceType{PeeringAttachment, Association},
		Connection:  network.KindAttachment,
		AfterAccept: PhaseSegment,
		format:      networksFormat,
		wellFormed:  func(k Key) bool { return len(k.Gateways) == 2 && k.Gateways[0].Compare(k.Gateways[1]) < 0 },
		describe:    func(k Key) string { return fmt.Sprintf("%s  <->  %s", k.Gateways[0], k.Gateways[1]) },
		far:         func(k Key) Far { return Far{Place: k.Gateways[1]} },
	},
	{
		Kind:        Zone,
		Policy:      Zone,
		Tags:        []intent.Name{intent.NameZones},
		Resources:   []ResourceType{ZoneAuthorization, ZoneAssociation},
		Connection:  network.KindZone,
		AfterAccept: PhaseSegment,
		NamesOnly:   true,
		Queued:      true,
		format:      zonesFormat,
		remnant:     Remnant{Subject: "the association with ", Effect: "answer the VPC's DNS queries"},
		wellFormed:  func(k Key) bool { return len(k.Ends) == 1 && k.Zone.IsGlobal() && k.Zone.ID.Kind() == network.KindZone },
		describe:    func(k Key) string { return fmt.Sprintf("%s  ->  %s", k.Ends[0], k.Zone) },
		far:         func(k Key) Far { return Far{Place: k.Zone} },
	},
}

// Info returns the kind's row of the table, or the zero value if this release does not know the kind.
func (k Kind) Info() KindInfo {
	for _, info := range Kinds {
		if info.Kind == k {
			return info
		}
	}
	return KindInfo{}
}

// Known reports whether the kind is in the table.
func (k Kind) Known() bool { return k.Info().Kind != "" }

// Remnant returns the words for one of the kind's connections.
func (k Kind) Remnant(connection string) Remnant {
	r := cmp.Or(k.Info().remnant, Remnant{Effect: "carry the traffic"})
	r.Subject += connection
	return r
}

// kindAskedBy returns the kind of link that a tag asks for. Tags that serve several kinds count as peering tags.
func kindAskedBy(tag intent.Name) Kind {
	for _, info := range Kinds {
		if slices.Contains(info.Tags, tag) {
			return info.Kind
		}
	}
	return Peering
}

package sandbox

import (
	"cmp"
	"math/rand/v2"
	"time"

	"github.com/peerage/peerage/internal/network"
)

// Options shape an organization. New fills in the defaults; afterwards all but
// Seed, Hub and ID may be changed on the Org at any time. A negative duration means none.
type Options struct {
	Seed       uint64
	Hub        network.Account // 123456789012
	Region     network.Region  // the hub's; us-east-1
	ID         network.Unit    // o-ab12cd34ef
	Management network.Account // the hub

	Latency       time.Duration // of a call to anything but DynamoDB; 100 ms
	LedgerLatency time.Duration // of a call to DynamoDB; 5 ms
	RequestTime   time.Duration // in initiating-request; none
	ActiveTime    time.Duration // from Accept to active; 2 s
	AttachTime    time.Duration // to make, modify or delete an attachment; 1 min
	PeerTime      time.Duration // from accepting or deleting a gateway peering until one side has settled; 3 min. The other takes a quarter longer
	GatewayTime   time.Duration // to associate or propagate; 5 s
	ShareTime     time.Duration // for a RAM association; 2 s

	KeepLog    bool // keep every call for Calls
	Throttle   bool // apply the token buckets of EC2 and Route 53, and STS's rate
	PageSize   int  // cut every listing into pages of at most this size
	EmptyPages bool // put an empty page before every page

	// Stale is how far back a call may see, and so how long the past is kept. StaleRate is the
	// share of EC2, RAM and Route 53 calls that do, by a random amount. A hook may set Call.Stale instead.
	Stale     time.Duration
	StaleRate float64
	// MaxLag keeps the past for longer than Stale, for a hook that sets Call.Stale higher.
	MaxLag time.Duration

	// SharingOff says that RAM sharing with the organization was never enabled.
	SharingOff bool
	// DenyOutsiderShares is an SCP that denies CreateResourceShare with AllowExternalPrincipals, whoever the principal is.
	DenyOutsiderShares bool
	// UnsupportedZones take no Transit Gateway attachment.
	UnsupportedZones []string

	Quotas Quotas
	Quirks Quirks
}

// Quotas default to AWS's own.
type Quotas struct {
	Peerings           int // active, per VPC; 50
	PendingPeerings    int // 25
	Routes             int // per table and address family; 500
	Rules              int // per group, direction and address family; 60
	Tags               int // per resource; 50
	VPCAttachments     int // per VPC; 5
	GatewayAttachments int // per gateway; 5,000
	GatewayRoutes      int // static, per gateway; 10,000
	SharedSubnets      int // with one account; 100
	Participants       int // principals per VPC; 100
	ZoneVPCs           int // per hosted zone; 300
}

func (o Options) withDefaults() Options {
	o.Hub = cmp.Or(o.Hub, "123456789012")
	o.Region = cmp.Or(o.Region, "us-east-1")
	o.ID = cmp.Or(o.ID, "o-ab12cd34ef")
	o.Management = cmp.Or(o.Management, o.Hub)
	o.Latency = cmp.Or(o.Latency, 100*time.Millisecond)
	o.LedgerLatency = cmp.Or(o.LedgerLatency, 5*time.Millisecond)
	o.ActiveTime = cmp.Or(o.ActiveTime, 2*time.Second)
	o.AttachTime = cmp.Or(o.AttachTime, time.Minute)
	o.PeerTime = cmp.Or(o.PeerTime, 3*time.Minute)
	o.GatewayTime = cmp.Or(o.GatewayTime, 5*time.Second)
	o.ShareTime = cmp.Or(o.ShareTime, 2*time.Second)
	q := o.Quotas
	o.Quotas = Quotas{
		Peerings: cmp.Or(q.Peerings, 50), PendingPeerings: cmp.Or(q.PendingPeerings, 25),
		Routes: cmp.Or(q.Routes, 500), Rules: cmp.Or(q.Rules, 60), Tags: cmp.Or(q.Tags, 50),
		VPCAttachments: cmp.Or(q.VPCAttachments, 5), GatewayAttachments: cmp.Or(q.GatewayAttachments, 5000),
		GatewayRoutes: cmp.Or(q.GatewayRoutes, 10000),
		SharedSubnets: cmp.Or(q.SharedSubnets, 100), Participants: cmp.Or(q.Participants, 100),
		ZoneVPCs: cmp.Or(q.ZoneVPCs, 300),
	}
	return o
}

// Quirks choose among behaviours on which the sources about AWS conflict or are silent.
// Each comment gives what happens when the field is false.
type Quirks struct {
	SameRouteSucceeds        bool // RouteAlreadyExists, even for the same target
	RepeatAcceptSucceeds     bool // InvalidStateTransition
	RepeatDeleteSucceeds     bool // InvalidStateTransition
	SecondCreateRefused      bool // the existing connection comes back
	SecondCreateTags         bool // the second call's tags are ignored
	SecondCreateFailsAbroad  bool // across regions too, the existing connection comes back
	RequesterAcceptNotFound  bool // OperationNotPermitted
	PeeringQuotaOnlyAtAccept bool // Create checks the requester's quota too
	PendingQuotaPerVPC       bool // it counts per account and region
	NilPeeringOptions        bool // options never set read as false
	DNSSupportNotPermitted   bool // DNS support off gives the code for host names off
	AllProtocolsShowPorts    bool // a rule for all protocols has no ports
	OverlapsPropagate        bool // a gateway leaves out any overlapping block, not only an identical one
	ShareFailsLater          bool // a default VPC's or a missing subnet fails the call
	OutsiderInvalidParameter bool // OperationNotPermittedException
	ExpiredInvitationLingers bool // its principal becomes DISASSOCIATED
	DisabledRegionOptIn      bool // AuthFailure
	NoTagEventOnCreate       bool // making or deleting a tagged resource is a tag change
	AccepterHearsOfRequest   bool // only the requester's account gets the event
}

// QuirksFor picks each quirk from a seed.
func QuirksFor(seed uint64) Quirks {
	random := rand.New(rand.NewPCG(seed, 1))
	flip := func() bool { return random.IntN(2) == 0 }
	return Quirks{
		flip(), flip(), flip(), flip(), flip(), flip(), flip(), flip(), flip(), flip(),
		flip(), flip(), flip(), flip(), flip(), flip(), flip(), flip(), flip(),
	}
}

func (o Options) pastKept() time.Duration { return max(o.Stale, o.MaxLag) }

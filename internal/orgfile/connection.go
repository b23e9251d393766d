package orgfile

import (
	"net/netip"
	"time"

	"github.com/peerage/peerage/internal/network"
)

// Peering is a peering connection. A VPC is named by its id if the file has it, and otherwise as ACCOUNT/REGION/ID.
type Peering struct {
	ID            network.ID           `key:"id"`
	Requester     string               `key:"requester"`
	Accepter      string               `key:"accepter"`
	State         network.PeeringState `key:"state"`
	Message       string               `key:"message"`
	Ended         time.Time            `key:"ended"`
	Billed        bool                 `key:"billed"`
	RequesterSide PeeringSide          `key:"requesterSide"`
	AccepterSide  PeeringSide          `key:"accepterSide"`
}

// PeeringSide is what belongs to one VPC of a peering.
type PeeringSide struct {
	// CIDRs are the blocks of a VPC that the file does not have.
	CIDRs []netip.Prefix `key:"cidrs"`
	DNS   bool           `key:"dns"`
	Tags  network.Tags   `key:"tags"`
	// Unlisted says that AWS does not show the peering to this side.
	Unlisted bool `key:"unlisted"`
}

// Gateway is a Transit Gateway.
type Gateway struct {
	Resource
	Account            network.Account `key:"account"`
	Region             network.Region  `key:"region"`
	Unavailable        Off             `key:"available"`
	AutoAccept         bool            `key:"autoAccept"`
	GroupReferences    bool            `key:"groupReferences"`
	DefaultAssociation network.ID      `key:"defaultAssociation"`
	DefaultPropagation network.ID      `key:"defaultPropagation"`
	// VisibleTo are the accounts that can use the gateway through a share which the file does not have.
	VisibleTo   []network.Account `key:"visibleTo"`
	Tables      []Resource        `key:"tables"`
	Attachments []Attachment      `key:"attachments"`
	VPNs        []VPN             `key:"vpns"`
	Routes      []GatewayRoute    `key:"routes"`
}

// Spoke is what every attachment has.
type Spoke struct {
	Resource
	// State is left out for one that is available.
	State     network.AttachmentState `key:"state"`
	Created   time.Time               `key:"created"`
	Ended     time.Time               `key:"ended"`
	Associate network.ID              `key:"associate"`
	// Association is AWS's state of one that is under way: associating or disassociating.
	Association string       `key:"association"`
	Propagate   []network.ID `key:"propagate"`
	// Enabling and Disabling are the tables to which a propagation is under way. They are not in Propagate.
	Enabling  []network.ID `key:"enabling"`
	Disabling []network.ID `key:"disabling"`
}

// SetState leaves out the usual state.
func (s *Spoke) SetState(state network.AttachmentState) {
	s.State = state
	if state == network.AttachmentAvailable {
		s.State = ""
	}
}

// Attachment is a VPC's attachment. The VPC is named as in a Peering.
type Attachment struct {
	VPC string `key:"vpc"`
	Spoke
	Subnets []network.ID `key:"subnets,always"`
	Options Options      `key:"options"`
	// GatewayTags are those that the gateway's owner gave the attachment of another account.
	GatewayTags network.Tags `key:"gatewayTags"`
}

// Options are an attachment's switches.
type Options struct {
	Appliance        bool `key:"appliance"`
	NoDNS            Off  `key:"dns"`
	IPv6             bool `key:"ipv6"`
	NoSecurityGroups Off  `key:"securityGroups"`
}

// OptionsOf returns an attachment's switches as a file has them.
func OptionsOf(o network.AttachmentOptions) Options {
	return Options{Appliance: o.Appliance, NoDNS: Off(!o.DNS), IPv6: o.IPv6, NoSecurityGroups: Off(!o.SecurityGroups)}
}

// VPN is an attachment of anything but a VPC or a gateway.
type VPN struct {
	Spoke
	Behind network.ID      `key:"resource"`
	Owner  network.Account `key:"owner"`
}

// GatewayRoute is a route in a gateway's table.
type GatewayRoute struct {
	Table network.ID `key:"table"`
	Route
}

// GatewayPeering joins two gateways, which are named like the VPCs of a Peering. A side that nobody was shown is nil.
type GatewayPeering struct {
	Requester     string       `key:"requester"`
	Accepter      string       `key:"accepter"`
	RequesterSide *GatewaySide `key:"requesterSide"`
	AccepterSide  *GatewaySide `key:"accepterSide"`
}

// GatewaySide is one gateway's attachment of a peering.
type GatewaySide struct {
	Spoke
	Message string `key:"message"`
	// Behind is what the peering leads to, if that is not a Transit Gateway.
	Behind network.ID `key:"resource"`
}

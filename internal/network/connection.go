package network

import (
	"net/netip"
	"slices"
	"time"
)

// PeeringState is a peering connection's status code.
type PeeringState string

// The states of a peering connection.
const (
	PeeringInitiating   PeeringState = "initiating-request"
	PeeringPending      PeeringState = "pending-acceptance"
	PeeringProvisioning PeeringState = "provisioning"
	PeeringActive       PeeringState = "active"
	PeeringDeleting     PeeringState = "deleting"
	PeeringDeleted      PeeringState = "deleted"
	PeeringRejected     PeeringState = "rejected"
	PeeringFailed       PeeringState = "failed"
	PeeringExpired      PeeringState = "expired"
)

var liveStates = []PeeringState{PeeringInitiating, PeeringPending, PeeringProvisioning, PeeringActive}

// Live reports whether the connection is active or may yet become so.
func (s PeeringState) Live() bool { return slices.Contains(liveStates, s) }

// Requested reports whether the connection is yet to be accepted.
func (s PeeringState) Requested() bool { return s == PeeringInitiating || s == PeeringPending }

// Stage grows as a connection goes through its life, so of two reads the higher is the newer.
func (s PeeringState) Stage() int {
	if i := slices.Index(liveStates, s); i >= 0 {
		return i
	}
	return len(liveStates)
}

// Peering is a peering connection as one scope sees it. Tags are that scope's own.
type Peering struct {
	ID        ID           `json:"id"`
	State     PeeringState `json:"state"`
	Message   string       `json:"message,omitempty"`
	Requester PeeringSide  `json:"requester"`
	Accepter  PeeringSide  `json:"accepter"`
	// Billed says that accepting would switch on multipath resilience, which costs money.
	Billed bool `json:"billed,omitempty"`
	Tags   Tags `json:"tags,omitempty"`
}

// PeeringSide is one VPC of a connection. AWS shows the accepter's blocks only once it is active.
type PeeringSide struct {
	Place
	Blocks []netip.Prefix `json:"blocks,omitempty"`
	DNS    bool           `json:"dns,omitempty"`
}

// Joins reports whether the connection is between these two VPCs, in either direction.
func (p Peering) Joins(a, b Place) bool {
	return p.Requester.Place == a && p.Accepter.Place == b || p.Requester.Place == b && p.Accepter.Place == a
}

// Side returns the connection's side for one of its VPCs.
func (p Peering) Side(vpc Place) PeeringSide {
	if p.Requester.Place == vpc {
		return p.Requester
	}
	return p.Accepter
}

// Gateway is a Transit Gateway. Its Place has its owner's account.
type Gateway struct {
	Place
	Available bool `json:"available"`
	// DefaultAssociation and DefaultPropagation are the tables that a new attachment joins unasked.
	DefaultAssociation ID   `json:"defaultAssociation,omitempty"`
	DefaultPropagation ID   `json:"defaultPropagation,omitempty"`
	GroupReferences    bool `json:"groupReferences,omitempty"`
	// AutoAccept says that another account's attachment need not be accepted.
	AutoAccept bool `json:"autoAccept,omitempty"`
	Tags       Tags `json:"tags,omitempty"`
}

// GatewayTable is a Transit Gateway's route table.
type GatewayTable struct {
	ID   ID     `json:"id"`
	Name string `json:"name,omitempty"`
	// Propagations are the attachments that propagate to the table.
	Propagations []ID `json:"propagations,omitempty"`
	// Changing are the attachments whose propagation AWS is still enabling or disabling.
	Changing []ID    `json:"changing,omitempty"`
	Routes   []Route `json:"routes"`
}

// AttachmentState is a Transit Gateway attachment's state.
type AttachmentState string

// The states of an attachment that Peerage acts on or waits for. The others are on the way to one of these.
const (
	AttachmentInitiating        AttachmentState = "initiatingRequest"
	AttachmentPendingAcceptance AttachmentState = "pendingAcceptance"
	AttachmentPending           AttachmentState = "pending"
	AttachmentAvailable         AttachmentState = "available"
	AttachmentDeleting          AttachmentState = "deleting"
	AttachmentDeleted           AttachmentState = "deleted"
	AttachmentFailed            AttachmentState = "failed"
	AttachmentRejected          AttachmentState = "rejected"
)

// Ended reports whether the attachment is gone for good.
func (s AttachmentState) Ended() bool {
	return s == AttachmentDeleted || s == AttachmentFailed || s == AttachmentRejected
}

// Live reports whether the attachment is available, or may yet become so.
func (s AttachmentState) Live() bool { return !s.Ended() && s != AttachmentDeleting }

// AttachmentOptions are an attachment's switches.
type AttachmentOptions struct {
	Appliance      bool `json:"appliance"`
	DNS            bool `json:"dns"`
	IPv6           bool `json:"ipv6"`
	SecurityGroups bool `json:"securityGroups"`
}

// Attachment is a VPC attachment as the VPC's owner sees it.
type Attachment struct {
	ID      ID                `json:"id"`
	Gateway ID                `json:"gateway"`
	VPC     ID                `json:"vpc"`
	State   AttachmentState   `json:"state"`
	Subnets []ID              `json:"subnets"`
	Options AttachmentOptions `json:"options"`
	Tags    Tags              `json:"tags,omitempty"`
}

// Spoke is an attachment of any type as the gateway's owner sees it.
type Spoke struct {
	Attachment ID              `json:"attachment"`
	Resource   Place           `json:"resource"`
	State      AttachmentState `json:"state"`
	// Table is the associated table, if any. Moving is true while it is being associated or disassociated.
	Table  ID   `json:"table,omitempty"`
	Moving bool `json:"moving,omitempty"`
	// Created is AWS's time.
	Created time.Time `json:"created,omitzero"`
}

// GatewayPeering is a peering attachment as the owner of one of its gateways sees it. The other side may have another id and state.
type GatewayPeering struct {
	ID                  ID
	State               AttachmentState
	Message             string
	Requester, Accepter Place
	Tags                Tags
}

// Joins reports whether the peering is between these two gateways, in either direction.
func (p GatewayPeering) Joins(a, b Place) bool {
	return p.Requester == a && p.Accepter == b || p.Requester == b && p.Accepter == a
}

// Share is a live RAM resource share that Peerage tagged, or any that has ended.
type Share struct {
	ARN string
	// Ended says that RAM lists the share as deleted. Only its ARN is known then.
	Ended           bool
	AdmitsOutsiders bool
	Link            string // the value of LinkTag
	Resources       []Association
	Principals      []Association
	// TakenOut are the resources and principals that RAM lists as disassociated.
	TakenOut []string
}

// Association is a resource or principal of a share. Status is RAM's own word.
type Association struct {
	Entity, Status, Message string
	External                bool
}

// The statuses of an Association that Peerage tells apart.
const (
	Associating    = "ASSOCIATING"
	Associated     = "ASSOCIATED"
	Disassociating = "DISASSOCIATING"
	Disassociated  = "DISASSOCIATED"
	Failed         = "FAILED"
)

// Invitation is RAM's offer of a share to an account outside the organization.
type Invitation struct{ ARN, Share, Status string }

// The statuses of an Invitation that Peerage tells apart.
const (
	InvitationPending = "PENDING"
	InvitationExpired = "EXPIRED"
)

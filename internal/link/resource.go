package link

import (
	"github.com/peerage/peerage/internal/network"
)

// ResourceType is a sort of thing that Peerage makes or changes in AWS.
type ResourceType string

// The types of resource.
const (
	Connection   ResourceType = "connection"
	DNS          ResourceType = "dns"
	Tags         ResourceType = "tags"
	Route        ResourceType = "route"
	Rule         ResourceType = "rule"
	RAMShare     ResourceType = "share"
	Invitation   ResourceType = "invitation"
	Attachment   ResourceType = "attachment"
	Association  ResourceType = "association"
	Propagation  ResourceType = "propagation"
	GatewayRoute ResourceType = "gateway-route"
	// PeeringAttachment joins two gateways.
	PeeringAttachment ResourceType = "peering-attachment"
	// ZoneAssociation has a hosted zone answer a VPC. ZoneAuthorization lets the VPC's owner make one across accounts.
	ZoneAssociation   ResourceType = "zone-association"
	ZoneAuthorization ResourceType = "zone-authorization"
)

// TypeInfo is what shared code needs to know about a type of resource.
type TypeInfo struct {
	Type ResourceType
	// IsConnection says that the resource carries the link's traffic, as a peering or an attachment does.
	IsConnection bool
	// Temporary says that the resource is removed in the run that makes it. A plan shows that, and does not count it.
	Temporary bool
	// OnConnection says that the resource is a setting on a connection, and so is deleted with it.
	OnConnection bool
	// TargetsConnection says that a change with no Target is for the connection that the same plan requests.
	TargetsConnection bool
	// EitherEndRemoves says that the resource can be removed even if the account that made it cannot be entered.
	EitherEndRemoves bool
	// OutlivesVPC says that AWS keeps the resource when its VPC is deleted.
	OutlivesVPC bool
	// TakesToken says that the call which makes the resource has a client token, and would make a second one without it.
	TakesToken bool

	// name tells the resource from others of its type in the same link.
	name func(Resource) string
}

// ResourceTypes is the table of the types that this release knows. Within a phase, changes are made in this
// order, which puts each resource before those that it rests on. The Request phase builds up, so it goes backwards.
var ResourceTypes = []TypeInfo{
	{Type: Rule, name: byRule},
	{Type: Route, name: byDestination, TargetsConnection: true},
	{Type: DNS, name: byOwner, OnConnection: true, TargetsConnection: true},
	{Type: Tags, name: byOwner, OnConnection: true, TargetsConnection: true},
	{Type: GatewayRoute, name: byDestination},
	{Type: Propagation, name: byTable},
	{Type: Association, name: byTable},
	{Type: Connection, name: byOwner, IsConnection: true, TargetsConnection: true, EitherEndRemoves: true},
	{Type: Attachment, name: byOwner, IsConnection: true},
	{Type: PeeringAttachment, name: byOwner, IsConnection: true},
	{Type: ZoneAssociation, name: byTable, IsConnection: true, EitherEndRemoves: true},
	{Type: ZoneAuthorization, name: byOwner, Temporary: true},
	{Type: Invitation, name: byOwner},
	{Type: RAMShare, name: byOwner, OutlivesVPC: true, TakesToken: true},
}

func byOwner(r Resource) string       { return string(r.Of.ID) }
func byTable(r Resource) string       { return string(r.In) }
func byDestination(r Resource) string { return string(r.In) + " " + r.Destination.String() }
func byRule(r Resource) string        { return string(r.In) + " " + r.Rule.String() }

// Info returns the type's row of the table. An unknown type gets a row with nothing switched on.
func (t ResourceType) Info() TypeInfo {
	if i := t.rank(); i >= 0 {
		return ResourceTypes[i]
	}
	return TypeInfo{name: byOwner}
}

// rank returns the type's position in the table, or -1.
func (t ResourceType) rank() int {
	for i := range ResourceTypes {
		if ResourceTypes[i].Type == t {
			return i
		}
	}
	return -1
}

// Resource identifies something in AWS that a link may own.
type Resource struct {
	Type ResourceType `json:"what"`
	// Of is the VPC, gateway or hosted zone that the resource belongs to. Its owner makes the calls.
	Of network.Place `json:"of"`
	// In is the route table, security group or hosted zone. In a refusal, it may be the connection that was turned down.
	In          network.ID          `json:"in,omitempty"`
	Destination network.Destination `json:"destination,omitzero"`
	Rule        network.Rule        `json:"rule,omitzero"`
}

// AdmitsOutsiders reports whether a RAM share may go to accounts outside the organization. Only a gateway's may.
func (r Resource) AdmitsOutsiders() bool { return r.Of.ID.Kind() == network.KindGateway }

func (r Resource) String() string { return string(r.Type) + " " + r.Type.Info().name(r) }

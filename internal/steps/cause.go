package steps

import (
	"net/netip"
	"slices"

	"github.com/peerage/peerage/internal/events"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
)

// Cause says what started a run, for the history.
type Cause struct {
	Trigger string `json:"trigger,omitempty"`
	// By is who an input says that it is from, and Ordered the link that it gave an order for.
	By      string  `json:"by,omitempty"`
	Ordered link.ID `json:"ordered,omitempty"`
	// Call is set if the run was started by a call for which AWS names a caller.
	Call *APICall `json:"call,omitempty"`
}

// APICall is someone's call to EC2 or Route 53, as CloudTrail reports it.
type APICall struct {
	Name   string         `json:"name"`
	Caller string         `json:"caller"`
	IDs    []network.ID   `json:"ids,omitempty"`
	Ranges []netip.Prefix `json:"ranges,omitempty"`
}

// maxMentions bounds a call's ids and ranges, since it travels with every job.
const maxMentions = 8

// CallOf returns the call that an event reports, or nil if no change of Peerage's could answer it.
func CallOf(hint events.Hint) *APICall {
	if hint.By == "" || answers[hint.What] == nil {
		return nil
	}
	return &APICall{
		Name: hint.What, Caller: hint.By,
		IDs: hint.Resources[:min(len(hint.Resources), maxMentions)], Ranges: hint.Ranges[:min(len(hint.Ranges), maxMentions)],
	}
}

// CallerBehind returns the caller whose call a change answers, or "". An event may wake a link that has other work too.
func (c Cause) CallerBehind(change link.Change) string {
	if c.Call == nil {
		return ""
	}
	if answered := answers[c.Call.Name]; answered != nil && answered(*c.Call, change) {
		return c.Call.Caller
	}
	return ""
}

// answers says, for each call, whether a change is made because of it.
var answers = map[string]func(APICall, link.Change) bool{
	"DeleteRoute":                                APICall.undid,
	"DeleteTransitGatewayRoute":                  APICall.undid,
	"RevokeSecurityGroupIngress":                 APICall.revoked,
	"RevokeSecurityGroupEgress":                  APICall.revoked,
	"DisassociateTransitGatewayRouteTable":       APICall.tookOutOfTable,
	"DisableTransitGatewayRouteTablePropagation": APICall.tookOutOfTable,
	"CreateRouteTable":                           APICall.madeTable,
	"AssociateVpcCidrBlock":                      APICall.addedBlock,
	"CreateVpcPeeringConnection":                 APICall.requested,
	"CreateTransitGatewayVpcAttachment":          APICall.requested,
	"DisassociateVPCFromHostedZone":              APICall.disassociated,
}

func (a APICall) undid(c link.Change) bool {
	to := c.Destination
	return c.Repair && slices.Contains(a.IDs, c.In) && (slices.Contains(a.Ranges, to.Range) || slices.Contains(a.IDs, to.List))
}

func (a APICall) revoked(c link.Change) bool {
	sameDirection := c.Rule.Egress == (a.Name == "RevokeSecurityGroupEgress")
	sameSource := slices.Contains(a.Ranges, c.Rule.Range) || slices.Contains(a.IDs, c.Rule.Peer)
	return c.Repair && slices.Contains(a.IDs, c.In) && sameDirection && sameSource
}

func (a APICall) tookOutOfTable(c link.Change) bool {
	undone := link.Propagation
	if a.Name == "DisassociateTransitGatewayRouteTable" {
		undone = link.Association
	}
	return c.Repair && c.Type == undone && slices.Contains(a.IDs, c.In) && slices.Contains(a.IDs, network.ID(c.Target))
}

func (a APICall) disassociated(c link.Change) bool {
	return c.Repair && slices.Contains(a.IDs, c.In) && slices.Contains(a.IDs, c.Of.ID)
}

func (a APICall) madeTable(c link.Change) bool {
	return c.Op == link.Add && !c.Repair && slices.Contains(a.IDs, c.In)
}

func (a APICall) addedBlock(c link.Change) bool {
	return c.Op == link.Add && !c.Repair && (slices.Contains(a.Ranges, c.Destination.Range) || slices.Contains(a.Ranges, c.Rule.Range))
}

func (a APICall) requested(c link.Change) bool {
	return c.Op == link.Accept && slices.Contains(a.IDs, network.ID(c.Target))
}

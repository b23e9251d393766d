package link

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"github.com/peerage/peerage/internal/network"
)

// Op is what a change does to its resource.
type Op string

// The operations.
const (
	Add     Op = "add"
	Replace Op = "replace"
	Modify  Op = "modify"
	Accept  Op = "accept"
	Reject  Op = "reject"
	Remove  Op = "remove"
)

// Change is one thing to do in AWS. It is plain data, so that it can go from step to step.
type Change struct {
	Op Op `json:"op"`
	Resource
	Phase Phase `json:"phase"`
	// Target is the id or ARN of the connection, attachment, share or gateway that the change acts on or points at.
	// NeedsConnection, IsBlackhole and GroupAccount explain the three cases in which it is not.
	Target string `json:"target,omitempty"`
	// Former is what a route points at before it is replaced.
	Former string `json:"former,omitempty"`
	// Heir, in the removal of a route, is another link's target. The route is then pointed there, and not deleted.
	Heir string `json:"heir,omitempty"`
	// Peer is the other VPC or gateway of a request, the gateway of an attachment, or the VPC that a hosted zone authorizes.
	Peer network.Place `json:"peer,omitzero"`
	// Requester says that a DNS option is the requester's.
	Requester bool `json:"requester,omitempty"`
	// By makes the call, if not the resource's owner.
	By     network.Scope `json:"by,omitzero"`
	Origin Origin        `json:"origin,omitempty"`

	Tags  network.Tags `json:"tags,omitempty"`
	Untag network.Tags `json:"untag,omitempty"`

	Subnets     []network.ID               `json:"subnets,omitempty"`
	DropSubnets []network.ID               `json:"dropSubnets,omitempty"`
	Options     *network.AttachmentOptions `json:"options,omitempty"`

	// Shared is the ARN of what a RAM share gives, and Principal is who gets it.
	Shared    string `json:"resource,omitempty"`
	Principal string `json:"principal,omitempty"`

	// Because names the tag or rule behind this very change, where that is not the link's basis or reason.
	Because string `json:"because,omitempty"`
	// Repair says that we made the resource before, and someone removed it.
	Repair bool `json:"repair,omitempty"`
	// Deferred says that AWS is not ready for the change. It is shown, and comes up again in a later plan.
	Deferred bool `json:"later,omitempty"`
	// Optional says that the link is sound even if AWS keeps refusing the change.
	Optional bool `json:"optional,omitempty"`
	// WishDigest, if set, lets a lasting refusal be remembered, so that the change is not tried again until the wish changes.
	WishDigest string `json:"wish,omitempty"`
}

// NeedsConnection reports whether the Target is left open, because it is a connection that an earlier change of the plan requests.
func (c Change) NeedsConnection() bool {
	return c.Target == "" && c.Phase != PhaseRequest && c.Type.Info().TargetsConnection
}

// IsBlackhole reports whether the change is to a gateway route that drops its traffic. One that is Deferred waits for its attachment.
func (c Change) IsBlackhole() bool { return c.Type == GatewayRoute && c.Target == "" && !c.Deferred }

// GroupAccount returns, for a rule that names a security group, the account of that group.
func (c Change) GroupAccount() network.Account { return network.Account(c.Target) }

// MakesOurs reports whether the change makes its resource ours.
func (c Change) MakesOurs() bool { return c.Op == Add || c.Op == Replace || c.Origin == Accepted }

// EndsClaim reports whether the resource is no longer ours after the change.
// A removal in the Request phase only takes an account out of a share, to invite it again.
func (c Change) EndsClaim() bool {
	removes := c.Op == Remove && c.Phase != PhaseRequest
	return removes || c.Op == Reject
}

// Essential reports whether the change helps to make the connection, so that no later change can work without it.
func (c Change) Essential() bool {
	connecting := c.Phase == PhaseRequest || c.Phase == PhaseAccept
	return connecting && c.Op != Modify && c.Op != Remove
}

// Actor returns the scope in which the call is made.
func (c Change) Actor() network.Scope { return cmp.Or(c.By, c.Of.Scope) }

// Expects returns, as a claim, the route that the plan saw when it decided on a replacement or a removal.
func (c Change) Expects() Claim {
	if c.Op == Replace {
		return Claim{Resource: c.Resource, Stage: Made, Target: c.Former}
	}
	return Claim{Resource: c.Resource, Stage: Made, Target: c.Target}
}

// WaitsForReplacement reports whether a removal has to wait, because one of these changes takes over its traffic and is yet to be made.
func (c Change) WaitsForReplacement(unmade []Change) bool {
	return slices.ContainsFunc(unmade, func(other Change) bool {
		return other.MakesOurs() && other.In == c.In && other.replaces(c)
	})
}

// replaces reports whether the change takes over traffic from what another removes in the same table or group.
func (c Change) replaces(removal Change) bool {
	switch {
	case removal.Type == Propagation:
		return c.Type == GatewayRoute && c.Target == removal.Target
	case removal.Type != c.Type:
		return false
	case c.Type == GatewayRoute:
		return c.Target == removal.Target && network.Inside(c.Destination.Range, removal.Destination.Range)
	case c.Type == Route:
		return c.Destination.Overlaps(removal.Destination)
	}
	return c.Type == Rule && c.Rule.MayOverlap(removal.Rule)
}

func (c Change) String() string {
	text := string(c.Op) + " " + c.Resource.String()
	if c.Shared != "" && c.Principal != "" {
		text = string(c.Op) + " share " + path.Base(c.Shared) + " with " + path.Base(c.Principal)
	}
	if c.Heir != "" {
		return fmt.Sprintf("hand over %s (from %s to %s)", c.Resource, c.Target, c.Heir)
	}
	if c.Target != "" && c.Target != string(c.In) && c.Type != Rule {
		text += " (" + c.Target + ")"
	}
	return text
}

// SortChanges puts changes in the order in which they are made.
func SortChanges(changes []Change) {
	slices.SortStableFunc(changes, func(a, b Change) int {
		byType := cmp.Compare(a.Type.rank(), b.Type.rank())
		if a.Phase == PhaseRequest {
			byType = -byType // a gateway is shared before a VPC is attached to it
		}
		return cmp.Or(cmp.Compare(a.Phase.rank(), b.Phase.rank()), byType, a.Of.Compare(b.Of), cmp.Compare(a.In, b.In))
	})
}

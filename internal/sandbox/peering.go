package sandbox

import (
	"context"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2"

	"github.com/peerage/peerage/internal/network"
)

// Peering is a simulated peering connection. Its Place has the requester's scope.
type Peering struct {
	Resource
	// Accepter is nil if the request named no VPC that exists.
	Requester, Accepter *VPC
	MadeBy, AcceptedBy  Maker
	// Billed says that the requester asked for multipath resilience. It may be set after a request by hand.
	Billed bool

	target    network.Place // the accepter as it was named
	delivered bool          // whether the accepter ever saw it
	state     history[network.PeeringState]
	dns       [2]history[*bool] // the requester's and the accepter's; nil until set
	dnsBy     [2]Maker          // who switched each on; empty while it is off
	made      time.Time
	changed   time.Time
	endedBy   network.Account
	message   string // of its status, if AWS gave one that the sandbox would not
	forgotten bool   // the requester is no longer shown it
}

const (
	day         = 24 * time.Hour
	requestLife = 7 * day
)

// newPeering makes a request that the accepter has yet to see.
func (v *VPC) newPeering(id network.ID, target network.Place, by Maker) *Peering {
	o := v.org
	p := &Peering{Requester: v, MadeBy: by, target: target, made: o.Clock.Now()}
	p.state.now = network.PeeringInitiating
	o.add(p, v.Scope, network.KindPeering, id)
	o.peerings = append(o.peerings, p)
	v.peerings = append(v.peerings, p)
	o.scope(v.Scope).peerings = append(o.scope(v.Scope).peerings, p)
	return p
}

// deliver shows the request to the accepter.
func (p *Peering) deliver() {
	o := p.org
	p.delivered = true
	p.Accepter.peerings = append(p.Accepter.peerings, p)
	o.scope(p.target.Scope).peerings = append(o.scope(p.target.Scope).peerings, p)
	o.Clock.AfterFunc(requestLife, p.step(network.PeeringPending, network.PeeringExpired))
}

// State returns the connection's status code.
func (p *Peering) State() network.PeeringState { return p.state.now }

// DNS reports whether one VPC's side allows DNS resolution from the other.
func (p *Peering) DNS(side *VPC) bool {
	on := p.dns[pick(side == p.Requester, 0, 1)].now
	return on != nil && *on
}

func (p *Peering) other(v *VPC) *VPC { return pick(v == p.Requester, p.Accepter, p.Requester) }

func (p *Peering) become(state network.PeeringState) {
	p.state.set(p.org, state)
	p.changed = p.org.Clock.Now()
	p.message = ""
}

// step returns a change from one state to another, which does nothing if the connection has moved on.
func (p *Peering) step(from, to network.PeeringState) func() {
	return func() {
		if p.State() == from {
			p.become(to)
		}
	}
}

// visible: an ended connection stays listed for two hours, or for two days to a side that did not end it.
func (p *Peering) visible(c *Call) bool {
	asRequester := c.Scope == p.Scope && !p.forgotten
	asAccepter := c.Scope == p.target.Scope && p.delivered
	if !asRequester && !asAccepter {
		return false
	}
	state := p.State()
	long := state == network.PeeringExpired || state != network.PeeringFailed && c.Account != p.endedBy
	return state.Live() || c.Time.Sub(p.changed) < pick(long, 2*day, 2*time.Hour)
}

// Peerings returns every connection ever requested, ended ones too, oldest first.
func (o *Org) Peerings() []*Peering { return slices.Clone(o.peerings) }

// Peerings returns the VPC's connections that are active or may yet become so.
func (v *VPC) Peerings() []*Peering {
	return without(v.peerings, func(p *Peering) bool { return !p.State().Live() || !p.delivered })
}

// PeeringWith returns the live connection with another VPC, the most advanced if there are two, or nil.
func (v *VPC) PeeringWith(other *VPC) (found *Peering) {
	for _, p := range v.peerings {
		if p.other(v) == other && p.State().Live() && (found == nil || p.State().Stage() > found.State().Stage()) {
			found = p
		}
	}
	return found
}

// Request requests a peering by hand. Like AWS's, it is failed rather than refused if the VPCs overlap.
func (v *VPC) Request(peer *VPC) (*Peering, error) {
	out, err := v.org.OwnerEC2(v.Scope).CreateVpcPeeringConnection(context.Background(), &ec2.CreateVpcPeeringConnectionInput{
		VpcId: text(v.ID), PeerVpcId: text(peer.ID), PeerOwnerId: text(peer.Account), PeerRegion: text(peer.Region),
	})
	if err != nil {
		return nil, err
	}
	return Find[*Peering](v.org, network.ID(*out.VpcPeeringConnection.VpcPeeringConnectionId)), nil
}

// Peer requests and accepts a peering by hand. It makes no route.
func (v *VPC) Peer(peer *VPC) (*Peering, error) {
	p, err := v.Request(peer)
	if err != nil {
		return nil, err
	}
	return p, p.Accept()
}

// Accept accepts the request as the accepter's owner.
func (p *Peering) Accept() error {
	_, err := p.org.OwnerEC2(p.target.Scope).AcceptVpcPeeringConnection(context.Background(), &ec2.AcceptVpcPeeringConnectionInput{VpcPeeringConnectionId: text(p.ID)})
	return err
}

// Reject rejects the request as the accepter's owner.
func (p *Peering) Reject() error {
	_, err := p.org.OwnerEC2(p.target.Scope).RejectVpcPeeringConnection(context.Background(), &ec2.RejectVpcPeeringConnectionInput{VpcPeeringConnectionId: text(p.ID)})
	return err
}

// Delete deletes the connection as the owner of one of its VPCs.
func (p *Peering) Delete(as *VPC) error {
	_, err := p.org.OwnerEC2(as.Scope).DeleteVpcPeeringConnection(context.Background(), &ec2.DeleteVpcPeeringConnectionInput{VpcPeeringConnectionId: text(p.ID)})
	return err
}

// SetDNS sets one side's DNS option by hand.
func (p *Peering) SetDNS(side *VPC, on bool) {
	p.switchDNS(pick(side == p.Requester, 0, 1), on, ByOwner)
	side.announce("ModifyVpcPeeringConnectionOptions", func() (object, object) {
		return wrapped("ModifyVpcPeeringConnectionOptions", object{"VpcPeeringConnectionId": p.ID}, object{})
	})
}

func (p *Peering) switchDNS(side int, on bool, by Maker) {
	p.dns[side].set(p.org, &on)
	if !on {
		p.dnsBy[side] = ""
	} else if p.dnsBy[side] == "" {
		p.dnsBy[side] = by
	}
}

// Keeper is the product if it requested or accepted the connection.
func (p *Peering) Keeper() Maker { return pick(p.AcceptedBy == ByProduct, ByProduct, p.MadeBy) }

// RouteAll routes, by hand, each VPC's IPv4 blocks from every table of the other that has no such route.
func (p *Peering) RouteAll() {
	for _, v := range []*VPC{p.Requester, p.Accepter} {
		for _, t := range existing(v.Tables) {
			for _, b := range without(p.other(v).Blocks(), isIPv6) {
				if !t.Edge() && static(t.routes.now, network.To(b)) < 0 {
					t.AddRoute(b.String(), p.ID)
				}
			}
		}
	}
}

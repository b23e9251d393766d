package sandbox

import (
	"cmp"
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/peerage/peerage/internal/network"
)

var peeringListing = listing[*Peering]{
	all: func(c *Call) []*Peering { return c.org.scope(c.Scope).peerings },
	filters: map[string]filter[*Peering]{
		"vpc-peering-connection-id": byID[*Peering](),
		"requester-vpc-info.vpc-id": byParent(func(p *Peering) network.ID { return p.Requester.ID }, func(v *VPC) []*Peering { return v.peerings }),
		"accepter-vpc-info.vpc-id": {
			func(p *Peering, _ *Call) []string { return []string{string(p.target.ID)} },
			func(c *Call, id network.ID) []*Peering {
				if v := Find[*VPC](c.org, id); v != nil && v.Scope == c.Scope {
					return v.peerings
				}
				return c.org.scope(c.Scope).peerings // a failed request may name any id
			},
		},
		"status-code": {values: func(p *Peering, c *Call) []string { return []string{string(p.state.at(c))} }},
	},
}

func (cl *client) DescribeVpcPeeringConnections(ctx context.Context, in *ec2.DescribeVpcPeeringConnectionsInput, _ ...func(*ec2.Options)) (*ec2.DescribeVpcPeeringConnectionsOutput, error) {
	return do(ctx, cl, "DescribeVpcPeeringConnections", in, in.DryRun, func(c *Call) (*ec2.DescribeVpcPeeringConnectionsOutput, error) {
		list, next, err := describe(c, peeringListing, query{in.VpcPeeringConnectionIds, in.Filters, in.MaxResults, in.NextToken}, (*Peering).render)
		return &ec2.DescribeVpcPeeringConnectionsOutput{VpcPeeringConnections: list, NextToken: next}, err
	})
}

func (p *Peering) render(c *Call) types.VpcPeeringConnection {
	state := p.state.at(c)
	message := pick(state == network.PeeringFailed, "Failed due to incorrect VPC-ID, Account ID, or overlapping CIDR range", string(state))
	message = cmp.Or(p.message, message)
	out := types.VpcPeeringConnection{
		VpcPeeringConnectionId: text(p.ID), Tags: p.shownTags(c),
		Status:           &types.VpcPeeringConnectionStateReason{Code: types.VpcPeeringConnectionStateReasonCode(state), Message: &message},
		RequesterVpcInfo: p.renderSide(c, p.Requester.Place, pick(state.Live(), p.Requester, nil), p.dns[0].at(c)),
		AccepterVpcInfo:  p.renderSide(c, p.target, pick(state == network.PeeringActive, p.Accepter, nil), p.dns[1].at(c)),
	}
	if state.Requested() {
		out.ExpirationTime = new(p.made.Add(requestLife))
	}
	if p.Billed {
		out.MultipathResilienceStatus = pick(state.Requested(), types.MultipathResilienceStatusPending, types.MultipathResilienceStatusEnabled)
	}
	return out
}

// renderSide shows blocks and options only if it is given the VPC.
func (p *Peering) renderSide(c *Call, at network.Place, v *VPC, dns *bool) *types.VpcPeeringConnectionVpcInfo {
	info := &types.VpcPeeringConnectionVpcInfo{OwnerId: text(at.Account), Region: text(at.Region), VpcId: text(at.ID)}
	if v == nil {
		return info
	}
	if dns != nil || !p.org.Quirks.NilPeeringOptions {
		info.PeeringOptions = &types.VpcPeeringConnectionOptionsDescription{AllowDnsResolutionFromRemoteVpc: new(aws.ToBool(dns))}
	}
	for _, b := range v.blocksAt(c) {
		if isIPv6(b) {
			info.Ipv6CidrBlockSet = append(info.Ipv6CidrBlockSet, types.Ipv6CidrBlock{Ipv6CidrBlock: new(b.String())})
		} else {
			info.CidrBlockSet = append(info.CidrBlockSet, types.CidrBlock{CidrBlock: new(b.String())})
		}
	}
	if len(info.CidrBlockSet) > 0 {
		info.CidrBlock = info.CidrBlockSet[0].CidrBlock
	}
	return info
}

// reply shows the connection as it is now, to a call that changed it.
func (p *Peering) reply(c *Call) *types.VpcPeeringConnection {
	c.Stale = 0
	return new(p.render(c))
}

func (p *Peering) accepted() bool { return p.State().Live() && !p.State().Requested() }

func (v *VPC) checkPeeringQuota() error {
	if count(v.peerings, (*Peering).accepted) >= v.org.Quotas.Peerings {
		return Error("ActiveVpcPeeringConnectionPerVpcLimitExceeded", "The maximum number of active peering connections of %s has been reached.", v.ID)
	}
	return nil
}

func (v *VPC) checkPendingQuota() error {
	o := v.org
	outstanding := count(pick(o.Quirks.PendingQuotaPerVPC, v.peerings, o.scope(v.Scope).peerings), func(p *Peering) bool { return p.State().Requested() && p.Scope == v.Scope })
	if outstanding >= o.Quotas.PendingPeerings {
		return Error("OutstandingVpcPeeringConnectionLimitExceeded", "The maximum number of outstanding peering requests has been reached.")
	}
	return nil
}

func (v *VPC) checkRequestQuotas() error {
	return cmp.Or(v.checkPendingQuota(), pick(v.org.Quirks.PeeringQuotaOnlyAtAccept, nil, v.checkPeeringQuota()))
}

func (cl *client) CreateVpcPeeringConnection(ctx context.Context, in *ec2.CreateVpcPeeringConnectionInput, _ ...func(*ec2.Options)) (*ec2.CreateVpcPeeringConnectionOutput, error) {
	return do(ctx, cl, "CreateVpcPeeringConnection", in, in.DryRun, func(c *Call) (*ec2.CreateVpcPeeringConnectionOutput, error) {
		v, err := owned[*VPC](c, in.VpcId)
		tags, bad := c.creationTags(in.TagSpecifications, types.ResourceTypeVpcPeeringConnection)
		switch {
		case err != nil || bad != nil:
			return nil, cmp.Or(err, bad)
		case in.RequesterPeeringConnectionOptions != nil:
			return nil, unsupported("RequesterPeeringConnectionOptions")
		case in.PeerVpcId == nil || *in.PeerVpcId == string(v.ID):
			return nil, Error("InvalidParameterValue", "PeerVpcId must name another VPC")
		}
		target := network.Scope{
			Account: cmp.Or(network.Account(aws.ToString(in.PeerOwnerId)), c.Account),
			Region:  cmp.Or(network.Region(aws.ToString(in.PeerRegion)), c.Region),
		}.At(network.ID(*in.PeerVpcId))
		out, err := c.request(v, target, tags)
		return &ec2.CreateVpcPeeringConnectionOutput{VpcPeeringConnection: out}, err
	})
}

func (c *Call) request(v *VPC, target network.Place, tags network.Tags) (*types.VpcPeeringConnection, error) {
	o := c.org
	i := slices.IndexFunc(v.peerings, func(p *Peering) bool {
		return p.Requester == v && p.target == target && p.delivered && p.State().Live()
	})
	switch {
	case i < 0, target.Region != v.Region && o.Quirks.SecondCreateFailsAbroad:
	case o.Quirks.SecondCreateRefused:
		return nil, Error("VpcPeeringConnectionAlreadyExists", "A peering connection between these VPCs already exists: %s", v.peerings[i].ID)
	default:
		p := v.peerings[i]
		if o.Quirks.SecondCreateTags {
			p.setTags(c.Scope, p.merged(c.Scope, tags), true)
		}
		return p.reply(c), nil
	}
	if err := v.checkRequestQuotas(); err != nil {
		return nil, err
	}
	p := v.newPeering("", target, c.by)
	p.tagAtCreation(tags)
	if o.beyond != nil && o.beyond(target.Account) {
		o.unseenVPC(target)
	}
	if peer := Find[*VPC](o, target.ID); peer != nil && peer.Exists() && peer.Place == target {
		p.Accepter = peer
		if i < 0 && !overlap(v.Blocks(), peer.Blocks()) && o.accounts[peer.Account].State == "ACTIVE" && peer.Region.Partition() == v.Region.Partition() {
			p.deliver()
		}
	}
	out := p.reply(c)
	c.after(o.RequestTime, p.step(network.PeeringInitiating, pick(p.delivered, network.PeeringPending, network.PeeringFailed)))
	return out, nil
}

func (p *Peering) wrongState(verb string) error {
	return Error("InvalidStateTransition", "Invalid state transition for %s, attempted to %s it while %s", p.ID, verb, p.State())
}

// asAccepter returns a connection that the caller may accept or reject.
func (c *Call) asAccepter(id *string) (*Peering, error) {
	p, err := lookup[*Peering](c, id)
	switch {
	case err != nil || c.Scope == p.target.Scope:
		return p, err
	case c.org.Quirks.RequesterAcceptNotFound:
		return nil, notFound(p.ID)
	}
	return nil, Error("OperationNotPermitted", "User %s cannot accept or reject peering %s in %s", c.Account, p.ID, c.Region)
}

func (cl *client) AcceptVpcPeeringConnection(ctx context.Context, in *ec2.AcceptVpcPeeringConnectionInput, _ ...func(*ec2.Options)) (*ec2.AcceptVpcPeeringConnectionOutput, error) {
	return do(ctx, cl, "AcceptVpcPeeringConnection", in, in.DryRun, func(c *Call) (*ec2.AcceptVpcPeeringConnectionOutput, error) {
		p, err := c.asAccepter(in.VpcPeeringConnectionId)
		switch {
		case err != nil:
			return nil, err
		case p.accepted() && c.org.Quirks.RepeatAcceptSucceeds:
			return &ec2.AcceptVpcPeeringConnectionOutput{VpcPeeringConnection: p.reply(c)}, nil
		case p.State() != network.PeeringPending:
			return nil, p.wrongState("accept")
		case p.Requester.PeeringWith(p.Accepter).accepted():
			return nil, Error("VpcPeeringConnectionAlreadyExists", "A peering connection between these VPCs already exists")
		}
		if err := cmp.Or(p.Accepter.checkPeeringQuota(), p.Requester.checkPeeringQuota()); err != nil {
			return nil, err
		}
		p.AcceptedBy = c.by
		p.become(network.PeeringProvisioning)
		out := p.reply(c)
		c.after(c.org.ActiveTime, p.step(network.PeeringProvisioning, network.PeeringActive))
		return &ec2.AcceptVpcPeeringConnectionOutput{VpcPeeringConnection: out}, nil
	})
}

func (cl *client) RejectVpcPeeringConnection(ctx context.Context, in *ec2.RejectVpcPeeringConnectionInput, _ ...func(*ec2.Options)) (*ec2.RejectVpcPeeringConnectionOutput, error) {
	return do(ctx, cl, "RejectVpcPeeringConnection", in, in.DryRun, func(c *Call) (*ec2.RejectVpcPeeringConnectionOutput, error) {
		p, err := c.asAccepter(in.VpcPeeringConnectionId)
		if err != nil {
			return nil, err
		}
		if p.State() != network.PeeringPending {
			return nil, p.wrongState("reject")
		}
		p.endedBy = c.Account
		p.become(network.PeeringRejected)
		return &ec2.RejectVpcPeeringConnectionOutput{Return: new(true)}, nil
	})
}

func (cl *client) DeleteVpcPeeringConnection(ctx context.Context, in *ec2.DeleteVpcPeeringConnectionInput, _ ...func(*ec2.Options)) (*ec2.DeleteVpcPeeringConnectionOutput, error) {
	return do(ctx, cl, "DeleteVpcPeeringConnection", in, in.DryRun, func(c *Call) (*ec2.DeleteVpcPeeringConnectionOutput, error) {
		p, err := lookup[*Peering](c, in.VpcPeeringConnectionId)
		if err != nil {
			return nil, err
		}
		switch state := p.State(); {
		case (state == network.PeeringDeleted || state == network.PeeringDeleting) && c.org.Quirks.RepeatDeleteSucceeds:
		case state == network.PeeringPending && c.Scope != p.Scope:
			err = Error("OperationNotPermitted", "Only the requester can delete %s while it is pending; reject it instead", p.ID)
		case state != network.PeeringPending && state != network.PeeringActive:
			err = p.wrongState("delete")
		default:
			c.removes(p.Keeper(), p, p.Requester.ID)
			p.endedBy = c.Account
			p.become(pick(p.Region == p.target.Region, network.PeeringDeleted, network.PeeringDeleting))
			c.after(c.org.ActiveTime, p.step(network.PeeringDeleting, network.PeeringDeleted))
		}
		return &ec2.DeleteVpcPeeringConnectionOutput{Return: new(true)}, err
	})
}

func (c *Call) checkOptions(p *Peering, side *VPC, options *types.PeeringConnectionOptionsRequest) error {
	const disabled = "InvalidVpcPeeringConnectionState.DnsHostnamesDisabled"
	switch {
	case options == nil:
	case options.AllowDnsResolutionFromRemoteVpc == nil:
		return unsupported("peering options other than AllowDnsResolutionFromRemoteVpc")
	case p.State() != network.PeeringActive || p.state.at(c) != network.PeeringActive:
		return Error("OperationNotPermitted", "Peering %s is not active. Peering options can be added only to active peerings.", p.ID)
	case side.Scope != c.Scope:
		return Error("OperationNotPermitted", "Only %s can modify the options of %s", side.Scope, side.ID)
	case !*options.AllowDnsResolutionFromRemoteVpc:
	case !p.Requester.dns.now.Hostnames || !p.Accepter.dns.now.Hostnames:
		return Error(disabled, "Both VPCs of %s must have DNS hostnames enabled", p.ID)
	case !p.Requester.dns.now.Support || !p.Accepter.dns.now.Support:
		return Error(pick(c.org.Quirks.DNSSupportNotPermitted, "OperationNotPermitted", disabled), "Both VPCs of %s must have DNS support enabled", p.ID)
	}
	return nil
}

func (cl *client) ModifyVpcPeeringConnectionOptions(ctx context.Context, in *ec2.ModifyVpcPeeringConnectionOptionsInput, _ ...func(*ec2.Options)) (*ec2.ModifyVpcPeeringConnectionOptionsOutput, error) {
	return do(ctx, cl, "ModifyVpcPeeringConnectionOptions", in, in.DryRun, func(c *Call) (*ec2.ModifyVpcPeeringConnectionOptionsOutput, error) {
		p, err := lookup[*Peering](c, in.VpcPeeringConnectionId)
		if err != nil {
			return nil, err
		}
		sides := []*types.PeeringConnectionOptionsRequest{in.RequesterPeeringConnectionOptions, in.AccepterPeeringConnectionOptions}
		if cmp.Or(sides...) == nil {
			return nil, Error("MissingParameter", "The request must contain the options of one side")
		}
		if err := cmp.Or(c.checkOptions(p, p.Requester, sides[0]), c.checkOptions(p, p.Accepter, sides[1])); err != nil {
			return nil, err
		}
		for i, options := range sides {
			if options == nil {
				continue
			}
			on := *options.AllowDnsResolutionFromRemoteVpc
			if !on && p.Keeper() == ByOwner {
				c.removes(p.dnsBy[i], p, p.Requester.ID)
			}
			p.switchDNS(i, on, c.by)
		}
		return &ec2.ModifyVpcPeeringConnectionOptionsOutput{}, nil
	})
}

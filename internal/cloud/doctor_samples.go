package cloud

import (
	"context"
	"slices"

	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/evidence"
	"github.com/peerage/peerage/internal/facts"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
)

// sample is a resource to try a DryRun on. IAM judges a call by its resources and their tags, so only a real one will do.
type sample struct {
	id *string
	// sort names it for a person, when there is none.
	sort string
}

// samples has one resource of each sort. The role may delete only what has Peerage's tag, which is what `our` means.
type samples struct {
	vpc, otherVPC, table, group, subnet sample
	peering, ourPeering                 sample
	gateway, ourAttachment              sample
	// ownsGateway says that the scope has a gateway, which gatewayTable and spoke belong to.
	ownsGateway         bool
	gatewayTable, spoke sample
	// peeredGateway is the scope's gateway that the config peers, if it has one. ourSide is a side of one of its peerings.
	peeredGateway, ourSide sample
}

func first[T any](sort string, items []T, id func(T) network.ID) sample {
	for _, item := range items {
		if found := id(item); found != "" {
			return sample{id: new(string(found))}
		}
	}
	return sample{sort: sort}
}

func when(fits bool, id network.ID) network.ID {
	if fits {
		return id
	}
	return ""
}

// read is both a probe of the permission to read and a source of samples.
func (x *examination) read(ctx context.Context, action string, q facts.Query) *facts.Answer {
	q.Scope = x.Scope
	answer := x.session.Read(ctx, q)
	x.Probes = append(x.Probes, evidence.Probe{Area: evidence.Reads, Action: action, Refusal: refusal(action, answer.Err)})
	return answer
}

func (x *examination) findSamples(ctx context.Context, vpcs []network.VPC) (s samples) {
	var vpc network.ID
	if len(vpcs) > 0 {
		vpc = vpcs[0].ID
		x.read(ctx, "DescribeVpcAttribute", facts.Query{Topic: facts.DNS, ID: vpc})
	}
	s.vpc = first("VPC", vpcs, func(v network.VPC) network.ID { return v.ID })
	s.otherVPC = first("VPC", vpcs[max(len(vpcs)-1, 0):], func(v network.VPC) network.ID { return v.ID })
	s.table = first("route table", x.read(ctx, "DescribeRouteTables", facts.Query{Topic: facts.Tables, ID: vpc}).Tables, func(t network.Table) network.ID { return t.ID })
	s.group = first("security group", x.read(ctx, "DescribeSecurityGroups", facts.Query{Topic: facts.Groups, ID: vpc}).Groups, func(g network.Group) network.ID { return g.ID })
	s.subnet = first("subnet", x.read(ctx, "DescribeSubnets", facts.Query{Topic: facts.Subnets, ID: vpc}).Subnets, func(s network.Subnet) network.ID { return s.ID })

	peerings := x.read(ctx, "DescribeVpcPeeringConnections", facts.Query{Topic: facts.Peerings}).Peerings
	s.peering = first("connection", peerings, func(p network.Peering) network.ID { return when(p.State.Live(), p.ID) })
	s.ourPeering = first("connection of Peerage's", peerings, func(p network.Peering) network.ID { return when(p.State.Live() && p.Tags[network.LinkTag] != "", p.ID) })
	x.read(ctx, "GetResourceShares", facts.Query{Topic: facts.Shares})
	if len(x.session.cloud.Config.Transit) > 0 {
		x.findTransitSamples(ctx, &s)
	}
	return s
}

func (x *examination) findTransitSamples(ctx context.Context, s *samples) {
	gateways := x.read(ctx, "DescribeTransitGateways", facts.Query{Topic: facts.Gateways}).Gateways
	s.gateway = first("gateway", gateways, func(g network.Gateway) network.ID { return when(g.Available, g.ID) })
	attachments := x.read(ctx, "DescribeTransitGatewayVpcAttachments", facts.Query{Topic: facts.Attachments}).Attachments
	s.ourAttachment = first("attachment of Peerage's", attachments, func(a network.Attachment) network.ID {
		return when(!a.State.Ended() && a.Tags[network.LinkTag] != "", a.ID)
	})
	i := slices.IndexFunc(gateways, func(g network.Gateway) bool { return g.Available && g.Scope == x.Scope })
	if s.ownsGateway = i >= 0; !s.ownsGateway {
		return
	}
	tables := x.read(ctx, "the reads of a gateway's tables", facts.Query{Topic: facts.GatewayTables, ID: gateways[i].ID}).GatewayTables
	s.gatewayTable = first("gateway table", tables, func(t network.GatewayTable) network.ID { return t.ID })
	spokes := x.read(ctx, "DescribeTransitGatewayAttachments", facts.Query{Topic: facts.Spokes, ID: gateways[i].ID}).Spokes
	s.spoke = first("attachment", spokes, func(s network.Spoke) network.ID { return when(s.Resource.ID.Kind() == network.KindVPC, s.Attachment) })
	x.findPeeredGateway(ctx, s)
}

func (x *examination) findPeeredGateway(ctx context.Context, s *samples) {
	for _, n := range list.Where(x.session.cloud.Config.Transit, config.Network.Peered) {
		if own := first("gateway", n.Gateways, func(g network.Place) network.ID { return when(g.Scope == x.Scope, g.ID) }); own.id != nil {
			s.peeredGateway = own
		}
	}
	if s.peeredGateway.id == nil {
		return
	}
	sides := x.read(ctx, "DescribeTransitGatewayPeeringAttachments", facts.Query{Topic: facts.GatewayPeerings}).GatewayPeerings
	s.ourSide = first("gateway peering of Peerage's", sides, func(p network.GatewayPeering) network.ID {
		return when(!p.State.Ended() && p.Tags[network.LinkTag] != "", p.ID)
	})
}

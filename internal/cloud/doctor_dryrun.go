package cloud

import (
	"cmp"
	"context"
	"maps"
	"reflect"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/peerage/peerage/internal/evidence"
	"github.com/peerage/peerage/internal/network"
)

// nowhere is an address that is reserved for documentation.
const nowhere = "192.0.2.255/32"

// trial is a write with DryRun set.
type trial struct {
	action string
	needs  []sample
	call   func(context.Context) error
}

// dry makes a trial of a call. It sets DryRun itself, so that no trial can lack it.
func dry[In, Out any](call func(context.Context, *In, ...func(*ec2.Options)) (*Out, error), in In, needs ...sample) trial {
	reflect.ValueOf(&in).Elem().FieldByName("DryRun").Set(reflect.ValueOf(aws.Bool(true)))
	return trial{action: strings.TrimSuffix(reflect.TypeFor[In]().Name(), "Input"), needs: needs, call: func(ctx context.Context) error {
		_, err := call(ctx, &in)
		return err
	}}
}

func (x *examination) tryWrites(ctx context.Context, s samples) {
	client := x.session.EC2(x.Region)
	if s.vpc.id == nil {
		x.Probes = append(x.Probes, evidence.Probe{Area: evidence.Writes, Skipped: "no VPC to try a DryRun on"})
	} else {
		x.tryInVPC(ctx, client, s)
	}
	if s.ownsGateway {
		x.try(ctx, evidence.Transit, gatewayTrials(client, s.gatewayTable, s.spoke))
	}
	if s.peeredGateway.id != nil {
		x.try(ctx, evidence.Transit, x.gatewayPeeringTrials(client, s))
	}
}

func (x *examination) creationTags() network.Tags {
	tags := network.Tags{network.LinkTag: "doctor"}
	maps.Copy(tags, x.session.cloud.Config.Tags)
	return tags
}

func (x *examination) tryInVPC(ctx context.Context, client EC2, s samples) {
	cfg := x.session.cloud.Config
	tags := x.creationTags()
	if cfg.StatusTags {
		x.try(ctx, evidence.Tags, tagTrials(client, s.vpc, network.StatusTag))
	}
	x.try(ctx, evidence.Routes, routeTrials(client, s))
	x.try(ctx, evidence.Rules, ruleTrials(client, s.group, tags))
	x.try(ctx, evidence.Peering, append(tagTrials(client, s.peering, network.LinkTag), peeringTrials(client, s, tags)...))
	if len(cfg.Transit) > 0 {
		x.try(ctx, evidence.Transit, attachmentTrials(client, s, tags))
	}
}

func (x *examination) try(ctx context.Context, area evidence.Area, trials []trial) {
	const ignored = "the endpoint ignores DryRun"
	for _, t := range trials {
		probe := evidence.Probe{Area: area, Action: t.action}
		for _, need := range t.needs {
			if need.id == nil {
				probe.Skipped = cmp.Or(probe.Skipped, "no "+need.sort+" to try a DryRun on")
			}
		}
		if probe.Skipped == "" && !x.halted {
			_, err := retried(ctx, x.session.cloud.Clock, func(ctx context.Context) (struct{}, error) { return struct{}{}, t.call(ctx) })
			x.halted = err == nil
			if Code(err) != "DryRunOperation" {
				probe.Refusal = refusal(t.action, err)
			}
		}
		if x.halted {
			probe.Skipped = ignored
		}
		x.Probes = append(x.Probes, probe)
	}
}

// tagTrials starts with a call that would change nothing even without DryRun: no tag has that value.
func tagTrials(c EC2, on sample, key string) []trial {
	ids, tags := []string{aws.ToString(on.id)}, fromTags(network.Tags{key: "doctor"})
	return []trial{
		dry(c.DeleteTags, ec2.DeleteTagsInput{Resources: ids, Tags: tags}, on),
		dry(c.CreateTags, ec2.CreateTagsInput{Resources: ids, Tags: tags}, on),
	}
}

func routeTrials(c EC2, s samples) []trial {
	table, to := s.table.id, aws.String(nowhere)
	target := cmp.Or(s.peering.id, aws.String("pcx-00000000000000000")) // IAM looks only at the table
	return []trial{
		dry(c.CreateRoute, ec2.CreateRouteInput{RouteTableId: table, DestinationCidrBlock: to, VpcPeeringConnectionId: target}, s.table),
		dry(c.ReplaceRoute, ec2.ReplaceRouteInput{RouteTableId: table, DestinationCidrBlock: to, VpcPeeringConnectionId: target}, s.table),
		dry(c.DeleteRoute, ec2.DeleteRouteInput{RouteTableId: table, DestinationCidrBlock: to}, s.table),
	}
}

func ruleTrials(c EC2, group sample, tags network.Tags) []trial {
	rule := []types.IpPermission{{IpProtocol: aws.String("tcp"), FromPort: aws.Int32(9), ToPort: aws.Int32(9), IpRanges: []types.IpRange{{CidrIp: aws.String(nowhere)}}}}
	marks := tagged(types.ResourceTypeSecurityGroupRule, tags)
	return []trial{
		dry(c.AuthorizeSecurityGroupIngress, ec2.AuthorizeSecurityGroupIngressInput{GroupId: group.id, IpPermissions: rule, TagSpecifications: marks}, group),
		dry(c.AuthorizeSecurityGroupEgress, ec2.AuthorizeSecurityGroupEgressInput{GroupId: group.id, IpPermissions: rule, TagSpecifications: marks}, group),
		dry(c.RevokeSecurityGroupIngress, ec2.RevokeSecurityGroupIngressInput{GroupId: group.id, IpPermissions: rule}, group),
		dry(c.RevokeSecurityGroupEgress, ec2.RevokeSecurityGroupEgressInput{GroupId: group.id, IpPermissions: rule}, group),
	}
}

func peeringTrials(c EC2, s samples, tags network.Tags) []trial {
	return []trial{
		dry(c.CreateVpcPeeringConnection, ec2.CreateVpcPeeringConnectionInput{
			VpcId: s.vpc.id, PeerVpcId: s.otherVPC.id, TagSpecifications: tagged(types.ResourceTypeVpcPeeringConnection, tags),
		}, s.vpc),
		dry(c.AcceptVpcPeeringConnection, ec2.AcceptVpcPeeringConnectionInput{VpcPeeringConnectionId: s.peering.id}, s.peering),
		dry(c.RejectVpcPeeringConnection, ec2.RejectVpcPeeringConnectionInput{VpcPeeringConnectionId: s.peering.id}, s.peering),
		dry(c.ModifyVpcPeeringConnectionOptions, ec2.ModifyVpcPeeringConnectionOptionsInput{VpcPeeringConnectionId: s.peering.id}, s.peering),
		dry(c.DeleteVpcPeeringConnection, ec2.DeleteVpcPeeringConnectionInput{VpcPeeringConnectionId: s.ourPeering.id}, s.ourPeering),
	}
}

func attachmentTrials(c EC2, s samples, tags network.Tags) []trial {
	return []trial{
		dry(c.CreateTransitGatewayVpcAttachment, ec2.CreateTransitGatewayVpcAttachmentInput{
			TransitGatewayId: s.gateway.id, VpcId: s.vpc.id, SubnetIds: []string{aws.ToString(s.subnet.id)},
			TagSpecifications: tagged(types.ResourceTypeTransitGatewayAttachment, tags),
		}, s.gateway, s.vpc, s.subnet),
		dry(c.ModifyTransitGatewayVpcAttachment, ec2.ModifyTransitGatewayVpcAttachmentInput{TransitGatewayAttachmentId: s.ourAttachment.id}, s.ourAttachment),
		dry(c.DeleteTransitGatewayVpcAttachment, ec2.DeleteTransitGatewayVpcAttachmentInput{TransitGatewayAttachmentId: s.ourAttachment.id}, s.ourAttachment),
	}
}

func gatewayTrials(c EC2, table, spoke sample) []trial {
	in, a, to, hole := table.id, spoke.id, aws.String(nowhere), aws.Bool(true)
	return []trial{
		dry(c.AcceptTransitGatewayVpcAttachment, ec2.AcceptTransitGatewayVpcAttachmentInput{TransitGatewayAttachmentId: a}, spoke),
		dry(c.AssociateTransitGatewayRouteTable, ec2.AssociateTransitGatewayRouteTableInput{TransitGatewayRouteTableId: in, TransitGatewayAttachmentId: a}, table, spoke),
		dry(c.DisassociateTransitGatewayRouteTable, ec2.DisassociateTransitGatewayRouteTableInput{TransitGatewayRouteTableId: in, TransitGatewayAttachmentId: a}, table, spoke),
		dry(c.EnableTransitGatewayRouteTablePropagation, ec2.EnableTransitGatewayRouteTablePropagationInput{TransitGatewayRouteTableId: in, TransitGatewayAttachmentId: a}, table, spoke),
		dry(c.DisableTransitGatewayRouteTablePropagation, ec2.DisableTransitGatewayRouteTablePropagationInput{TransitGatewayRouteTableId: in, TransitGatewayAttachmentId: a}, table, spoke),
		dry(c.CreateTransitGatewayRoute, ec2.CreateTransitGatewayRouteInput{TransitGatewayRouteTableId: in, DestinationCidrBlock: to, Blackhole: hole}, table),
		dry(c.ReplaceTransitGatewayRoute, ec2.ReplaceTransitGatewayRouteInput{TransitGatewayRouteTableId: in, DestinationCidrBlock: to, Blackhole: hole}, table),
		dry(c.DeleteTransitGatewayRoute, ec2.DeleteTransitGatewayRouteInput{TransitGatewayRouteTableId: in, DestinationCidrBlock: to}, table),
	}
}

// gatewayPeeringTrials names the gateway as its own peer, because no condition key looks at the peer.
func (x *examination) gatewayPeeringTrials(c EC2, s samples) []trial {
	return []trial{
		dry(c.CreateTransitGatewayPeeringAttachment, ec2.CreateTransitGatewayPeeringAttachmentInput{
			TransitGatewayId: s.peeredGateway.id, PeerTransitGatewayId: s.peeredGateway.id,
			PeerAccountId: aws.String(string(x.Account)), PeerRegion: aws.String(string(x.Region)),
			TagSpecifications: tagged(types.ResourceTypeTransitGatewayAttachment, x.creationTags()),
		}, s.peeredGateway),
		dry(c.AcceptTransitGatewayPeeringAttachment, ec2.AcceptTransitGatewayPeeringAttachmentInput{TransitGatewayAttachmentId: s.ourSide.id}, s.ourSide),
		dry(c.DeleteTransitGatewayPeeringAttachment, ec2.DeleteTransitGatewayPeeringAttachmentInput{TransitGatewayAttachmentId: s.ourSide.id}, s.ourSide),
	}
}

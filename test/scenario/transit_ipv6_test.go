package scenario

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/test/rig"
)

const allIPv6 = "2600::/12"

func ipv6Segments(g *sandbox.Gateway) string {
	config := strings.ReplaceAll(segments(g.Ref()), "allow:", "options: {ipv6: true}, allow:")
	return strings.Replace(config, "10.0.0.0/8", `10.0.0.0/8, "`+allIPv6+`"`, 1)
}

func withIPv6Gateway(t *testing.T) (*rig.Rig, *sandbox.Gateway) {
	r, g := withGateway(t, sandbox.GatewaySpec{})
	r.Configure(ipv6Segments(g))
	return r, g
}

func dualStackSpoke(r *rig.Rig, account network.Account, n int) *sandbox.VPC {
	spec := sandbox.VPCSpec{Account: account, CIDR: fmt.Sprintf("10.%d.0.0/16", n), IPv6: true, Tags: network.Tags{"peerage:transit": "core/prod"}}
	return attachable(r.AddVPC(spec))
}

// takeIPv6 makes a subnet IPv4-only, and returns the block that it had.
func takeIPv6(s *sandbox.Subnet) netip.Prefix {
	block := s.Blocks[1]
	s.Blocks = s.Blocks[:1]
	return block
}

func TestAnIPv4OnlySubnetKeepsIPv6OffUntilItHasABlock(t *testing.T) {
	r, g := withIPv6Gateway(t)
	a, b := dualStackSpoke(r, A, 1), dualStackSpoke(r, B, 2)
	block := takeIPv6(a.Subnets[1])
	r.Sweep()
	r.Expect(link.Degraded, a, string(a.Subnets[1].ID)+". Give each an IPv6 block")
	r.ExpectFlow(true, a.Subnets[1], b.Subnets[0])
	if _, routed := a.Subnets[0].Table().Route(allIPv6); routed || a.AttachmentTo(g).Options().IPv6 {
		t.Fatal(r.Snapshot())
	}
	r.ExpectQuiet()

	a.Subnets[1].Blocks = append(a.Subnets[1].Blocks, block)
	r.Sweep()
	r.Expect(link.Connected, a, "")
	if verdict := sandbox.FlowsIPv6(a.Subnets[1], b.Subnets[0]); !verdict.OK {
		t.Fatal(verdict.Reason)
	}
}

func TestAnIPv6BlockOnTheVPCAloneHoldsUpNothing(t *testing.T) {
	r, g := withIPv6Gateway(t)
	a := spoke(r, A, 1, "prod")
	r.Sweep()
	r.Must(a.AddBlock("2001:db8:1200::/56"))
	a.Tag("peerage:transit", "core/dev")
	r.Sweep()
	r.Expect(link.Degraded, a, string(a.Subnets[0].ID))
	if a.AttachmentTo(g).Table() != g.Table("dev") || r.Count("", "ModifyTransitGatewayVpcAttachment") > 0 {
		t.Fatal(r.Snapshot())
	}
	r.ExpectQuiet()
}

func TestAnIPv4OnlySubnetNeverSwitchesLiveIPv6Off(t *testing.T) {
	r, g := withIPv6Gateway(t)
	a, b := dualStackSpoke(r, A, 1), dualStackSpoke(r, B, 2)
	r.Sweep()
	late := a.AddSubnet(sandbox.SubnetSpec{CIDR: "10.1.200.0/24", Zone: a.Subnets[0].Zone, Tags: network.Tags{"peerage:attach": "true"}})
	takeIPv6(late)
	a.Subnets[0].Untag("peerage:attach")
	r.Sweep()
	r.Expect(link.Degraded, a, string(late.ID)+" has no IPv6 block, so it is left out")
	if verdict := sandbox.FlowsIPv6(a.Subnets[0], b.Subnets[0]); !verdict.OK || slices.Contains(a.AttachmentTo(g).Subnets(), late) {
		t.Fatal(verdict.Reason, r.Snapshot())
	}
	r.ExpectQuiet()
}

func TestARefusedModifyHoldsUpNothingElse(t *testing.T) {
	for _, code := range []string{"UnauthorizedOperation", "IncorrectState", "InvalidParameterCombination", "InvalidParameterValue", "DuplicateSubnetsInSameZone", "SomethingNew"} {
		t.Run(code, func(t *testing.T) {
			r, g := withGateway(t, sandbox.GatewaySpec{})
			a, b := spoke(r, A, 1, "prod"), spoke(r, B, 2, "dev")
			r.Sweep()
			r.Fail(sandbox.Fault{Action: "ModifyTransitGatewayVpcAttachment", Code: code})
			a.Subnets[2].Untag("peerage:attach")
			a.Tag("peerage:transit", "core/dev")
			added := a.AddSubnet(sandbox.SubnetSpec{CIDR: "10.1.200.0/24", Table: a.AddTable()})
			r.Sweep()
			r.Expect(link.Degraded, a, code)
			r.ExpectFlow(true, added, b.Subnets[0])
			if slices.Contains(a.AttachmentTo(g).Propagations(), g.Table("prod")) {
				t.Fatal(r.Snapshot())
			}
		})
	}
}

func TestNoIPv6IsRoutedToAnAttachmentThatWasRefusedIt(t *testing.T) {
	r, g := withGateway(t, sandbox.GatewaySpec{})
	a := dualStackSpoke(r, A, 1)
	r.Sweep()
	r.Fail(sandbox.Fault{Action: "ModifyTransitGatewayVpcAttachment", Code: "UnauthorizedOperation"})
	r.Configure(ipv6Segments(g))
	r.Sweep()
	r.Expect(link.Degraded, a, "UnauthorizedOperation")
	if _, routed := a.Subnets[0].Table().Route(allIPv6); routed {
		t.Fatal(r.Snapshot())
	}
}

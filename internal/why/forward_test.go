package why_test

import (
	"cmp"
	"net/netip"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/sandbox"
)

// star is two spokes that learn nothing of each other, and send everything to a hub that knows both.
// The hub's door has no route onwards, and its inner subnet routes back to the gateway.
type star struct {
	gateway     *sandbox.Gateway
	a, b, hub   *sandbox.VPC
	door, inner *sandbox.Subnet
}

func emptyWorld(t *testing.T) world {
	c, err := config.Parse([]byte(threeAccounts))
	check(t, err)
	org := sandbox.New(sandbox.Options{})
	org.Account("111111111111")
	org.Account("222222222222")
	return newWorld(t, org, c)
}

func newStar(org *sandbox.Org) star {
	s := star{gateway: org.AddGateway(sandbox.GatewaySpec{Tables: []string{"spokes", "hub"}, GroupReferences: true})}
	s.a = org.AddVPC(sandbox.VPCSpec{Account: org.Hub, CIDR: "10.1.0.0/16"})
	s.b = org.AddVPC(sandbox.VPCSpec{Account: org.Hub, CIDR: "10.2.0.0/16"})
	s.hub = org.AddVPC(sandbox.VPCSpec{Account: org.Hub, CIDR: "10.9.0.0/16", Bare: true})
	s.door = s.hub.AddSubnet(sandbox.SubnetSpec{CIDR: "10.9.0.0/24"})
	s.inner = s.hub.AddSubnet(sandbox.SubnetSpec{CIDR: "10.9.1.0/24", Table: s.hub.AddTable()})
	s.inner.Table().AddRoute("10.0.0.0/8", s.gateway.ID)
	s.attachHub(s.door)
	for _, v := range []*sandbox.VPC{s.a, s.b} {
		attachment := s.gateway.Attach(v)
		attachment.SetOptions(network.AttachmentOptions{SecurityGroups: true})
		attachment.Associate(s.gateway.Table("spokes"))
		attachment.Propagate(s.gateway.Table("hub"), true)
		v.Subnets[0].Table().AddRoute("0.0.0.0/0", s.gateway.ID)
	}
	return s
}

func (s star) attachHub(doors ...*sandbox.Subnet) {
	if old := s.hub.AttachmentTo(s.gateway); old != nil {
		old.Delete()
	}
	attachment := s.gateway.Attach(s.hub, doors...)
	attachment.Associate(s.gateway.Table("hub"))
	s.gateway.Table("spokes").AddRoute("0.0.0.0/0", attachment)
}

func (s star) forwardTo(target network.ID) { s.door.Table().AddRoute("0.0.0.0/0", target) }
func (s star) straightBack()               { s.forwardTo(s.gateway.ID) }
func (s star) throughNAT()                 { s.forwardTo(s.inner.AddNAT().ID) }
func (s star) throughAppliance()           { s.forwardTo(s.inner.AddAppliance().ID) }
func (s star) noWayOn()                    { s.inner.Table().DeleteRoute("10.0.0.0/8") }
func (s star) hubForgetsB()                { s.b.AttachmentTo(s.gateway).Propagate(s.gateway.Table("hub"), false) }
func (s star) closeDoor()                  { s.door.SetACL() }

func (s star) applianceMode() {
	s.hub.AttachmentTo(s.gateway).SetOptions(network.AttachmentOptions{Appliance: true})
}

// deadZone attaches the hub in a second zone too, whose table has no route.
func (s star) deadZone() {
	s.attachHub(s.door, s.hub.AddSubnet(sandbox.SubnetSpec{CIDR: "10.9.2.0/24", Zone: "b", Table: s.hub.AddTable()}))
}

func (s star) bDeniesA() {
	s.b.Subnets[0].AddACLEntry(sandbox.ACLEntry{Number: 90, Range: netip.MustParsePrefix("10.1.0.0/16")})
}

func (s star) bAdmitsAsGroup() {
	client, server := s.a.AddGroup("client"), s.b.AddGroup("server")
	s.a.Subnets[0].AddInterface(client)
	s.b.Subnets[0].AddInterface(server)
	server.AddRule("all from " + string(client.ID))
}

// ownBox has the sender's table lead to a box in its own VPC, in a subnet whose table has the given route.
func (s star) ownBox(box func(*sandbox.Subnet) network.ID, onwards network.ID) {
	subnet := s.a.AddSubnet(sandbox.SubnetSpec{CIDR: "10.1.9.0/24", Table: s.a.AddTable()})
	subnet.Table().AddRoute("0.0.0.0/0", onwards)
	s.a.Subnets[0].Table().AddRoute("0.0.0.0/0", box(subnet))
}

func nat(s *sandbox.Subnet) network.ID       { return s.AddNAT().ID }
func appliance(s *sandbox.Subnet) network.ID { return s.AddAppliance().ID }

func TestFollowsAPacketThroughAVPCThatForwards(t *testing.T) {
	type changes = []func(star)
	const direct, atTheFirewall = `enable-transit-gateway-route-table-propagation --transit-gateway-route-table-id SPOKES `, `meant to pass an appliance.* give `
	for _, c := range []struct {
		name     string
		changes  changes
		to, want string
	}{
		{name: "it does not", want: `^stopped .*which does not pass it on.*` + direct},
		{name: "straight back", changes: changes{star.straightBack}, want: `^flows`},
		{name: "straight back, to a table with no route", changes: changes{star.straightBack, star.hubForgetsB}, want: `^stopped .*\("hub"\) has no route.*` + direct},
		{name: "straight back, past a closed ACL", changes: changes{star.straightBack, star.closeDoor}, want: `^stopped .*no rule that allows tcp/443 to 10.2.0.4`},
		{name: "straight back, to a closed ACL", changes: changes{star.straightBack, star.bDeniesA}, want: `^stopped .*denies tcp/443 from 10.1.0.4`},
		{name: "straight back, to a rule for a group", changes: changes{star.straightBack, star.bAdmitsAsGroup}, want: `^stopped .*cannot be named through a VPC that forwards`},
		{name: "a loop", changes: changes{star.straightBack, func(s star) { s.hub.AttachmentTo(s.gateway).Associate(s.gateway.Table("spokes")) }},
			want: `^stopped .*comes to SPOKES a second time.*` + direct},
		{name: "a packet stays in its zone", changes: changes{star.straightBack, star.deadZone}, want: `^flows`},
		{name: "in appliance mode it may not", changes: changes{star.straightBack, star.deadZone, star.applianceMode}, want: `^unknown .*In another zone, route table \S+ has no route`},
		{name: "NAT", changes: changes{star.throughNAT}, want: `^unknown \| there .*sends it on by INNER, and Peerage assumes that this NAT gateway's address`},
		{name: "a NAT gateway that is not listed", changes: changes{func(s star) { s.forwardTo("nat-0a000001") }}, want: `^unknown .*assumes that this NAT gateway's subnet uses INNER`},
		{name: "NAT hides the source", changes: changes{star.throughNAT, star.bDeniesA}, want: `^unknown .*another source address than 10.1.0.4`},
		{name: "NAT with no way on", changes: changes{star.throughNAT, star.noWayOn}, want: `^stopped .*to nat-\w+, which does not lead to.*` + direct},
		{name: "NAT to the internet", changes: changes{star.throughNAT, func(s star) { s.inner.Table().AddRoute("0.0.0.0/0", "igw-0a000001") }},
			to: "198.51.100.7", want: `^unknown .*sends it on by INNER`},
		{name: "an appliance", changes: changes{star.throughAppliance}, want: `^unknown \| there .*assumes that this appliance lets the packet through, and sends it on by INNER`},
		{name: "an appliance keeps the source", changes: changes{star.throughAppliance, star.bDeniesA}, want: `^stopped .*denies tcp/443 from 10.1.0.4`},
		{name: "an appliance with no way on", changes: changes{star.throughAppliance, star.noWayOn}, want: `^stopped .*INNER has no route.*` + atTheFirewall + `INNER`},
		{name: "an appliance, to a table with no route", changes: changes{star.throughAppliance, star.hubForgetsB}, want: `^stopped .*` + atTheFirewall + `tgw-rtb-`},
		{name: "appliance mode with no route to the appliance", changes: changes{star.applianceMode}, want: `^stopped .*` + atTheFirewall + `rtb-`},
		{name: "the sender's NAT", changes: changes{star.straightBack, func(s star) { s.ownBox(nat, s.gateway.ID) }}, want: `^unknown .*this NAT gateway.*For a direct way instead`},
		{name: "the sender's NAT to the internet", changes: changes{func(s star) { s.ownBox(nat, "igw-0a000001") }}, want: `^stopped .*to nat-\w+, which does not lead to`},
		{name: "the sender's appliance may be a tunnel", changes: changes{star.straightBack, func(s star) { s.ownBox(appliance, "igw-0a000001") }}, want: `^unknown .*to eni-\w+, and Peerage cannot see`},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := emptyWorld(t)
			s := newStar(w.Org)
			for _, change := range c.changes {
				change(s)
			}
			w.Clock.Advance(10 * time.Minute)
			a, err := w.ask("10.1.0.4", cmp.Or(c.to, "10.2.0.4"), "443")
			check(t, err)
			names := strings.NewReplacer(string(s.gateway.Table("spokes").ID), "SPOKES", string(s.inner.Table().ID), "INNER")
			if got := names.Replace(summary(a)); !regexp.MustCompile(c.want).MatchString(got) {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}

func TestAFailedReadInAForwarderIsNeverAVerdict(t *testing.T) {
	w := emptyWorld(t)
	s := newStar(w.Org)
	s.straightBack()
	s.door.Table().AddRoute(string(w.AddPrefixList("us-east-1", "", "10.2.0.0/16").ID), "vgw-0a000001")
	w.Fail(sandbox.Fault{Action: "GetManagedPrefixListEntries", Code: "UnauthorizedOperation"})
	if a, err := w.ask("10.1.0.4", "10.2.0.4", "443"); err == nil || !strings.Contains(err.Error(), "UnauthorizedOperation") {
		t.Errorf("got %v, %s", err, summary(a))
	}
}

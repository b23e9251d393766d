package why_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/test/rig"
)

// expectAnswer asks about port 443, and checks the summary of the answer.
func expectAnswer(t *testing.T, r *rig.Rig, from, to network.ID, want string) string {
	t.Helper()
	answer, err := world{r.Org, t, r.Hub}.ask(string(from), string(to), "443")
	check(t, err)
	got := summary(answer)
	if !regexp.MustCompile(want).MatchString(got) {
		t.Fatalf("got  %s\nwant %s", got, want)
	}
	return got
}

// followTags writes the tags that a fix names.
func followTags(r *rig.Rig, fix string) {
	for _, m := range regexp.MustCompile(`(vpc-\w+) with (peerage:\S+) = ([^\s,]+)`).FindAllStringSubmatch(fix, -1) {
		for _, vpc := range r.VPCs() {
			if string(vpc.ID) == m[1] {
				vpc.Tag(m[2], m[3])
			}
		}
	}
	r.Sweep()
}

func denying(a, b network.Account, more string) string {
	return fmt.Sprintf(`policy: [{name: apart, between: ["%s", "%s"], effect: deny%s}]`, a, b, more)
}

func core(gateway *sandbox.Gateway, prodKeys string) string {
	const anyone = `allow: ["111111111111", "222222222222", "333333333333"]`
	return fmt.Sprintf("transit: {core: {gateways: [%s], destinations: [10.0.0.0/8], segments: {prod: {propagate: [prod], %s%s}, firewall: {propagate: [], %[2]s}}}}",
		gateway.Ref(), anyone, prodKeys)
}

func TestNoAdviceCrossesADeny(t *testing.T) {
	r := rig.New(t)
	a, b := r.VPC(rig.A, 1), r.VPC(rig.B, 2)
	r.Configure(denying(rig.A, rig.B, ""))
	expectAnswer(t, r, a.ID, b.ID, `^stopped.*policy rule "apart" keeps .* apart\. If they should meet`)

	r.Configure(denying(rig.A, rig.B, ", kind: transit"))
	followTags(r, expectAnswer(t, r, a.ID, b.ID, `^stopped.*To link them`))
	r.ExpectJoined(a, b)
	expectAnswer(t, r, a.ID, b.ID, `^flows.*All 9 pairs`)

	r.Configure(denying(rig.A, rig.B, ""))
	expectAnswer(t, r, a.ID, b.ID, `^flows.*"apart" keeps.*peerage audit`)
	closed := b.Subnets[0].AddInterface(b.AddGroup("closed"))
	expectAnswer(t, r, a.ID, closed.ID, `^stopped.*security group.*"apart" keeps`)
}

func TestAParticipantCountsAsBeingInTheVPC(t *testing.T) {
	r := rig.New(t)
	a, b := r.VPC(rig.A, 1), r.VPC(rig.B, 2)
	b.Subnets[0].Tag("peerage:share", string(rig.C))
	r.Configure(denying(rig.A, rig.C, ""))
	r.Sweep()
	expectAnswer(t, r, a.ID, b.ID, `^stopped.*"apart" keeps`)
}

// attachedByHand returns a VPC that is on the gateway, and in none of its tables.
func attachedByHand(r *rig.Rig, gateway *sandbox.Gateway) *sandbox.VPC {
	vpc := r.VPC(rig.C, 3)
	gateway.Attach(vpc, vpc.Subnets...)
	r.Clock.Advance(10 * time.Minute)
	return vpc
}

func TestNoAdviceOpensATableToADeniedNeighbour(t *testing.T) {
	r := rig.New(t)
	gateway := r.Gateway(rig.C, rig.East)
	a := r.Spoke(rig.A, rig.East, 1, "prod")
	r.Spoke(rig.B, rig.East, 2, "prod")
	r.Configure(core(gateway, ""))
	r.Sweep()
	c := attachedByHand(r, gateway)
	expectAnswer(t, r, a.ID, c.ID, `^stopped.*enable-transit-gateway-route-table-propagation`)
	r.Configure(core(gateway, ""), denying(rig.B, rig.C, ""))
	expectAnswer(t, r, a.ID, c.ID, `^stopped.*"apart" keeps.*would serve both senders`)
}

func TestNoAdviceSkipsAnInspection(t *testing.T) {
	r := rig.New(t)
	gateway := r.Gateway(rig.C, rig.East)
	a, firewall := r.Spoke(rig.A, rig.East, 1, "prod"), r.Firewall(rig.C, rig.East, 9, "firewall")
	r.Configure(core(gateway, ", inspect: firewall"))
	r.Sweep()
	const throughFirewall = `^stopped.*has to pass the firewall.*peerage:transit`
	expectAnswer(t, r, a.ID, attachedByHand(r, gateway).ID, throughFirewall)
	b := r.VPC(rig.B, 2)
	expectAnswer(t, r, b.ID, a.ID, throughFirewall)

	b.Tag("peerage:transit", "core/prod")
	b.Subnets[0].Tag("peerage:attach", "true")
	r.Sweep()
	r.ExpectWay(a, b, firewall.Box)
	expectAnswer(t, r, b.ID, a.ID, `^unknown.*assumes that this appliance`)
}

func TestAVPCIsJudgedByItsBestSubnet(t *testing.T) {
	r := rig.New(t)
	a, b := r.Pair()
	picked := a.Subnets[2]
	a.Tag("peerage:subnets", string(picked.ID))
	r.Sweep()
	expectAnswer(t, r, a.ID, b.ID, `^flows.*stands for `+string(picked.ID)+`.*6 of the 9 pairs.*fare worse`)

	a.Tag("Name", "web")
	b.Tag("Name", "web")
	bare := r.AddVPC(sandbox.VPCSpec{Account: rig.A, Region: rig.East, CIDR: "10.7.0.0/16", Bare: true})
	expectAnswer(t, r, network.ID(rig.A+"/Name=web"), b.ID, `^flows`)
	for end, want := range map[string]string{"Name=web": "names 2 VPCs", "Name=db": "names no VPC", string(bare.ID): "has no subnet", "i-0abc1234": "is in no account"} {
		if _, err := (world{r.Org, t, r.Hub}).ask(end, string(b.ID), ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", end, err, want)
		}
	}
}

func TestAnInstanceIsTakenAtItsPrimaryInterface(t *testing.T) {
	r := rig.New(t)
	a, b := r.Pair()
	open := b.AddGroup("open")
	open.Tag("peerage:ingress", "443 from "+string(a.ID))
	second, primary := b.Subnets[0].AddInterface(b.AddGroup("closed")), b.Subnets[0].AddInterface(open)
	second.Instance = "i-0abc1234"
	second.Device = 1
	primary.Instance = "i-0abc1234"
	r.Sweep()
	expectAnswer(t, r, a.ID, "arn:aws:ec2:us-east-1:222222222222:instance/i-0abc1234", `^flows.*It also has `+string(second.ID))
	expectAnswer(t, r, a.ID, second.ID, `^stopped`)
}

package audit_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ram"

	"github.com/peerage/peerage/internal/audit"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/test/rig"
)

const organization = "organization: {id: o-ab12cd34ef}"

func TestAHandMadePeeringIsDeniedOnlyOnceItIsRouted(t *testing.T) {
	r := rig.New(t)
	r.Configure(deny(A, B, "name: keep apart"))
	a, b := r.VPC(A, 1, "Name", "web"), r.VPC(B, 2)
	p := peer(r, a, b)
	expectNone(r, audit.DeniedPath)

	a.Tables[1].AddRoute("10.2.0.0/16", p.ID)
	expectOne(r, audit.DeniedPath, a, b)
	expectNone(r, audit.OneWay) // whose advice would be to open the way back

	p.RouteAll()
	expectIn(r, expectOne(r, audit.DeniedPath, a, b), p.ID, "keep apart", "web ("+a.ID+")", "come back")
	obeyAll(r, audit.DeniedPath)
	r.ExpectApart(a, b)
}

func TestARulesKindSaysWhichPathsItDenies(t *testing.T) {
	for kind, want := range map[string][]network.Kind{
		"peering": {network.KindPeering}, "transit": {network.KindGateway}, "share": nil, "[peering, transit]": {network.KindPeering, network.KindGateway},
	} {
		r := rig.New(t)
		r.Configure(deny(A, B, "kind: "+kind))
		g := r.Gateway(C, rig.East)
		routedPeering(r, r.VPC(A, 1), r.VPC(B, 2))
		attach(g, r.VPC(A, 3), "prod", "prod")
		attach(g, r.VPC(B, 4), "prod", "prod")
		found := ofKind(examine(r), audit.DeniedPath)
		for _, carrier := range want {
			carries := func(id network.ID) bool { return id.Kind() == carrier }
			if !slices.ContainsFunc(found, func(f audit.Finding) bool { return slices.ContainsFunc(f.Resources, carries) }) {
				t.Errorf("kind %s misses the path by a %s", kind, carrier)
			}
		}
		if len(found) != len(want) {
			t.Errorf("kind %s gives %s", kind, show(found))
		}
	}
}

func TestOnlyADenyCountsAndAPairIsReportedOnce(t *testing.T) {
	r := rig.New(t)
	a, b := r.VPC(A, 1), r.VPC(B, 2)
	routedPeering(r, a, b)
	r.Configure(`policy: [{between: ["*", "*"], effect: approve}]`)
	expectNone(r, audit.DeniedPath)
	r.Configure(fmt.Sprintf(`policy: [{between: [%q, "*"], effect: deny}, {between: [%q, %q], effect: deny}]`, a.ID, A, B))
	expectIn(r, expectOne(r, audit.DeniedPath, a, b), "policy rule 1")
}

func TestADenyThatSplitsASegmentIsOneFinding(t *testing.T) {
	r := rig.New(t)
	r.Configure(deny(A, B))
	g := r.Gateway(C, rig.East)
	var vpcs []*sandbox.VPC
	for n := range 60 {
		vpcs = append(vpcs, r.VPC([]network.Account{A, B}[n%2], n))
		attach(g, vpcs[n], "prod", "prod")
	}
	attach(g, r.VPC(C, 99), "prod", "prod")
	f := expectOne(r, audit.DeniedPath, vpcs...)
	if f.Pairs != 900 || len(f.From) != 30 || len(f.To) != 30 || !slices.Contains(f.From, vpcs[0].ID) || len(f.Resources) != 2 {
		t.Errorf("got %s", show(f))
	}
	if obey(r, f) {
		t.Errorf("%q would cut the bystanders off too", f.Command)
	}
}

func TestTheBlackholeThatIsAdvisedClosesAPathAcrossGateways(t *testing.T) {
	r := rig.New(t)
	r.Configure(deny(A, B))
	east, west := r.Gateway(C, rig.East), r.Gateway(C, rig.West)
	east.Peer(west)
	a, b, far := r.VPC(A, 1), r.VPCIn(B, rig.West, 2), r.VPCIn(C, rig.West, 3)
	attachment := attach(east, a, "prod", "peering")
	attach(west, b, "dev", "peering")
	attach(west, far, "shared", "peering")
	place(east.SideToward(west), "peering")
	place(west.SideToward(east), "peering")
	east.Table("prod").AddRoute("10.0.0.0/8", east.SideToward(west))
	west.Table("shared").AddRoute("10.0.0.0/8", west.SideToward(east))

	expectIn(r, expectOne(r, audit.DeniedPath, a, b), attachment.ID, east.SideToward(west).ID, west.ID)
	obeyAll(r, audit.DeniedPath)
	r.ExpectApart(a, b)
	r.ExpectWay(a, far)
}

func TestPacketsFromAZoneWithNoAttachmentGetNowhere(t *testing.T) {
	r := rig.New(t)
	r.Configure(deny(A, B))
	g := r.Gateway(C, rig.East)
	a, b := r.VPC(A, 1), r.VPC(B, 2)
	place(g.Attach(a, a.Subnets[0]), "prod")
	attach(g, b, "dev", "prod")
	a.Subnets[1].Table().AddRoute("10.0.0.0/8", g.ID)
	expectNone(r, audit.DeniedPath)
	a.Subnets[0].Table().AddRoute("10.0.0.0/8", g.ID)
	expectOne(r, audit.DeniedPath, a, b)
}

func TestAVPCThatForwardsIsOnThePath(t *testing.T) {
	r := rig.New(t)
	g := r.Gateway(C, rig.East)
	a, b, egress := r.VPC(A, 1), r.VPC(B, 2), r.Egress(C, rig.East, 3, "out")
	attach(g, a, "prod", "out")
	g.Table("prod").AddRoute("0.0.0.0/0", attachForwarder(g, egress))
	p := peer(r, egress.VPC, b)
	egress.Inside.Table().AddRoute("10.2.0.0/16", p.ID)

	r.Configure(deny(A, B))
	f := expectOne(r, audit.DeniedPath, a, b)
	expectIn(r, f, egress.ID, egress.Box, p.ID)
	if strings.Contains(f.Command, "delete") {
		t.Errorf("%q would cut what is allowed", f.Command)
	}
	r.Configure(deny(A, C))
	g.Table("prod").AddRoute("10.3.0.0/16", nil) // its owner still sees what passes
	expectOne(r, audit.DeniedPath, a, egress.VPC)
}

func TestExternalAccounts(t *testing.T) {
	setUp := func(t *testing.T) (r *rig.Rig, ours, theirs *sandbox.VPC) {
		r = rig.New(t)
		r.Configure(deny(A, Vendor))
		return r, r.VPC(A, 1), r.VPC(Vendor, 9)
	}
	t.Run("a peering that only they may route over", func(t *testing.T) {
		r, ours, theirs := setUp(t)
		peer(r, theirs, ours)
		expectIn(r, expectOne(r, audit.DeniedPath, ours, theirs), "cannot be seen")
	})
	t.Run("their attachment to our gateway", func(t *testing.T) {
		r, ours, theirs := setUp(t)
		g := r.Gateway(C, rig.East)
		attach(g, ours, "prod", "prod")
		attachment := attach(g, theirs, "dev")
		expectNone(r, audit.DeniedPath)
		place(attachment, "prod")
		expectIn(r, expectOne(r, audit.DeniedPath, ours, theirs), attachment.ID)
	})
	t.Run("our attachment to their gateway", func(t *testing.T) {
		r, ours, _ := setUp(t)
		g := r.Gateway(Vendor, rig.East)
		_, err := g.Share(string(A))
		r.Must(err)
		acceptShares(r, A)
		attachment := attach(g, ours, "prod")
		expectIn(r, expectOne(r, audit.DeniedPath, ours), g.ID, attachment.ID)
		expectIn(r, examine(r).Notes, g.ID)
	})
	t.Run("a gateway in a region that is not managed", func(t *testing.T) {
		r, ours, _ := setUp(t)
		r.Configure(deny(A, B))
		g, foreign := r.Gateway(C, rig.East), r.Gateway(B, rig.North)
		g.Peer(foreign)
		attach(g, ours, "prod", "peering")
		place(g.SideToward(foreign), "peering")
		expectIn(r, expectOne(r, audit.DeniedPath, ours), foreign.ID, "cannot be seen")
	})
	t.Run("their gateway peered with ours", func(t *testing.T) {
		r, ours, _ := setUp(t)
		g, foreign := r.Gateway(C, rig.East), r.Gateway(Vendor, rig.West)
		g.Peer(foreign)
		attach(g, ours, "prod", "prod")
		expectNone(r, audit.DeniedPath)
		g.Table("prod").AddRoute("10.9.0.0/16", g.SideToward(foreign))
		expectIn(r, expectOne(r, audit.DeniedPath, ours), foreign.ID)
	})
}

func acceptShares(r *rig.Rig, account network.Account) {
	client := r.OwnerRAM(network.Scope{Account: account, Region: rig.East})
	out, err := client.GetResourceShareInvitations(r.T.Context(), &ram.GetResourceShareInvitationsInput{})
	r.Must(err)
	for _, invitation := range out.ResourceShareInvitations {
		_, err := client.AcceptResourceShareInvitation(r.T.Context(), &ram.AcceptResourceShareInvitationInput{ResourceShareInvitationArn: invitation.ResourceShareInvitationArn})
		r.Must(err)
	}
	r.Clock.Advance(time.Minute)
}

func share(r *rig.Rig, subnet *sandbox.Subnet, principal string) {
	r.T.Helper()
	_, err := subnet.Share(principal)
	r.Must(err)
	r.Clock.Advance(time.Minute)
}

func TestParticipantsOfHandMadeSharesAreInTheVPC(t *testing.T) {
	r := rig.New(t)
	unit := r.AddUnit("ou-ab12-11111111", "")
	r.Account(B).Move(unit)
	a, host := r.VPC(A, 1), r.VPC(C, 3)
	p := routedPeering(r, a, host)
	r.Configure(organization, deny(A, B))
	expectNone(r, audit.DeniedPath)

	share(r, host.Subnets[0], r.UnitARN(unit))
	expectIn(r, expectOne(r, audit.DeniedPath, a, host), p.ID, host.Subnets[0].ID, "account "+B)
	r.Configure(organization, deny(A, B, "kind: share"))
	expectOne(r, audit.DeniedPath, a, host)
	r.Configure(organization, deny(A, B, "kind: transit"))
	expectNone(r, audit.DeniedPath)

	r.Configure(organization, deny(unit, C))
	expectIn(r, expectOne(r, audit.DeniedPath, host), "the two accounts are in one VPC")
	r.Configure(organization, deny(unit, C, "kind: peering"))
	expectNone(r, audit.DeniedPath)
	r.Configure(organization, deny(unit, unit))
	expectNone(r, audit.DeniedPath) // one participant is not kept from itself

	r.Must(p.Delete(a))
	share(r, host.Subnets[1], string(A))
	r.Configure(organization, deny(A, B))
	expectIn(r, expectOne(r, audit.DeniedPath, host), host.Subnets[0].ID, host.Subnets[1].ID)
	r.Configure(deny(A, B))
	expectIn(r, expectNone(r, audit.DeniedPath).Notes, "whose accounts were not judged")
}

func TestAPausedLinkOfOursIsNeverToBeDeletedByHand(t *testing.T) {
	r := rig.New(t)
	a, b := r.Pair()
	r.Sweep()
	id := r.Expect(link.Connected, a)
	r.Order("pause", id)
	r.Configure(deny(A, B))
	r.Sweep()
	expectIn(r, expectOne(r, audit.DeniedPath, a, b), id, "peerage status --vpc")
}

func TestARuleThatNamesAMissingOUIsNoted(t *testing.T) {
	r := rig.New(t)
	r.Configure(organization, deny(A, "ou-ab12-99999999"))
	routedPeering(r, r.VPC(A, 1), r.VPC(B, 2))
	expectIn(r, expectNone(r, audit.DeniedPath).Notes, "ou-ab12-99999999")
}

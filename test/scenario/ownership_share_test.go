package scenario

import (
	"slices"
	"testing"
	"time"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/test/rig"
)

// onlyShare returns the one share that exists.
func onlyShare(r *rig.Rig) *sandbox.Share {
	r.T.Helper()
	if len(r.Shares()) != 1 {
		r.T.Fatalf("there are %d shares, and should be one\n%s", len(r.Shares()), r.Status())
	}
	return r.Shares()[0]
}

// expectShareHolds waits for RAM, and checks that the only share has this resource and these principals.
func expectShareHolds(r *rig.Rig, resource network.ID, principals ...string) {
	r.T.Helper()
	r.Clock.Advance(5 * time.Minute)
	expectNoTrespass(r)
	share := onlyShare(r)
	if !slices.Equal(share.Resources(), []string{string(resource)}) || !slices.Equal(share.Principals(), principals) {
		r.T.Fatalf("the share gives %v to %v, and should give %s to %v\n%s", share.Resources(), share.Principals(), resource, principals, r.Status())
	}
}

// liveShare is a share that Peerage made, of one resource with account B.
type liveShare struct {
	*rig.Rig
	// shared is in the share. spare is another resource of the same owner, which is not.
	shared, spare *sandbox.Resource
	// withdraw takes away the tag that asks for the link.
	withdraw func()
}

func liveSubnetShare(t *testing.T) liveShare {
	r := rig.New(t)
	subnets := r.VPC(C, 3).Subnets
	subnets[0].Tag("peerage:share", string(B))
	r.Sweep()
	return liveShare{r, &subnets[0].Resource, &subnets[1].Resource, func() { subnets[0].Untag("peerage:share") }}
}

func liveGatewayShare(t *testing.T) liveShare {
	r, g := withGateway(t, sandbox.GatewaySpec{})
	spare := r.AddGateway(sandbox.GatewaySpec{Account: C})
	vpc := spoke(r, B, 2, "prod")
	r.Sweep()
	return liveShare{r, &g.Resource, &spare.Resource, func() { vpc.Untag("peerage:transit") }}
}

// remove checks that Peerage puts up with the share as it is, and then removes the link.
func (s liveShare) remove() {
	s.T.Helper()
	s.ExpectQuiet()
	s.withdraw()
	s.Sweep()
	expectNoLink(s.Rig)
	s.ExpectQuiet()
}

func TestAShareThatItsOwnerAddedToIsNotDeleted(t *testing.T) {
	for name, start := range map[string]func(*testing.T) liveShare{"subnet": liveSubnetShare, "gateway": liveGatewayShare} {
		t.Run(name+" with another principal", func(t *testing.T) {
			s := start(t)
			s.Must(onlyShare(s.Rig).AddPrincipal(string(A)))
			s.remove()
			expectShareHolds(s.Rig, s.shared.ID, string(A))
		})
		t.Run(name+" with another resource", func(t *testing.T) {
			s := start(t)
			s.Must(onlyShare(s.Rig).AddResource(s.spare.ARN()))
			s.remove()
			expectShareHolds(s.Rig, s.spare.ID, string(B))
		})
		t.Run(name+" with both", func(t *testing.T) {
			s := start(t)
			s.Must(onlyShare(s.Rig).AddPrincipal(string(A)))
			s.Must(onlyShare(s.Rig).AddResource(s.spare.ARN()))
			s.remove()
			expectShareHolds(s.Rig, s.spare.ID, string(A), string(B))
		})
	}
	t.Run("gateway with an outsider who has yet to accept", func(t *testing.T) {
		s := liveGatewayShare(t)
		onlyShare(s.Rig).AdmitOutsiders()
		s.Must(onlyShare(s.Rig).AddPrincipal(string(vendor)))
		s.remove()
		expectShareHolds(s.Rig, s.shared.ID)
	})
}

func TestAnOwnersAdditionOutlastsAShareWithAUnitThatCannotBeRead(t *testing.T) {
	const unit = "ou-ab12-44444444"
	for name, hideUnit := range map[string]func(*rig.Rig){
		"Organizations is throttled": func(r *rig.Rig) {
			r.Fail(sandbox.Fault{Service: sandbox.ServiceOrganizations, Code: "TooManyRequestsException"})
		},
		"the unit is deleted": func(r *rig.Rig) {
			r.Account(B).Move("")
			r.Must(r.DeleteUnit(unit))
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := inUnits(t)
			r.Configure(organization) // `accounts` names the owner, so it stays managed while the organization cannot be read
			r.Account(B).Move(r.AddUnit(unit, ""))
			subnet := r.VPC(A, 1).Subnets[0]
			subnet.Tag("peerage:share", unit)
			r.Sweep()
			r.Must(onlyShare(r).AddPrincipal(string(C)))
			expectShared(t, r, subnet, B, C)

			hideUnit(r)
			r.Clock.Advance(time.Hour) // no earlier reading of the organization is still cached
			subnet.Untag("peerage:share")
			r.Deliver()
			expectShareHolds(r, subnet.ID, string(C))
			expectNoLink(r)
		})
	}
}

func TestAShareLeftToItsOwnerIsNotTakenForTheLinksNextOne(t *testing.T) {
	for name, addTo := range map[string]func(*sandbox.Share, liveShare) error{
		"another principal": func(share *sandbox.Share, _ liveShare) error { return share.AddPrincipal(string(A)) },
		"another resource":  func(share *sandbox.Share, s liveShare) error { return share.AddResource(s.spare.ARN()) },
	} {
		t.Run(name, func(t *testing.T) {
			s := liveSubnetShare(t)
			s.Must(addTo(onlyShare(s.Rig), s))
			s.remove()
			s.Clock.Advance(5 * time.Minute)
			left := s.Snapshot()

			// The link's next share is made, but the run never learns its ARN.
			s.shared.Tag("peerage:share", string(B))
			stop := s.Fail(sandbox.Fault{Action: "CreateResourceShare", After: true})
			_, err := s.Try("{}")
			s.Must(err)
			stop()
			s.Sweep()
			s.Expect(link.Connected, nil)

			s.remove()
			s.Clock.Advance(5 * time.Minute)
			s.ExpectNetwork(left)
		})
	}
}

func TestASubnetsShareNeverAdmitsOutsiders(t *testing.T) {
	for name, principal := range map[string]string{"an account": string(B), "a unit": "ou-ab12-11111111"} {
		t.Run(name, func(t *testing.T) {
			r := inUnits(t)
			vpc := r.VPC(A, 1)
			vpc.Subnets[0].Tag("peerage:share", principal)
			r.Sweep()
			r.Expect(link.Connected, vpc)
			if onlyShare(r).AdmitsOutsiders() {
				t.Fatal("the subnet's share allows principals outside the organization")
			}
		})
	}
}

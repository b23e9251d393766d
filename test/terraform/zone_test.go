//go:build terraform && linux

package terraform

import (
	"fmt"
	"path"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/route53"
	"github.com/aws/aws-sdk-go-v2/service/route53/types"
)

// zone is a private hosted zone.
type zone struct {
	owner       *route53.Client
	account, id string
}

// addZone makes db.internal in a VPC's account, with that VPC as its first.
func (s *server) addZone(first vpc) zone {
	owner := route53.NewFromConfig(s.owner(first.account))
	made := must(owner.CreateHostedZone(s.Context(), &route53.CreateHostedZoneInput{
		Name: new("db.internal"), CallerReference: new("handover"), VPC: &types.VPC{VPCId: &first.id, VPCRegion: region},
	}))
	return zone{owner: owner, account: first.account, id: path.Base(*made.HostedZone.Id)}
}

// declareFor returns the config that gives the zone to a VPC.
func (z zone) declareFor(v vpc) string {
	return fmt.Sprintf("zones: [{zone: %s/%s, vpcs: [%s]}]\n", z.account, z.id, v.ref())
}

func (s *server) wantAssociated(z zone, v vpc) {
	s.Helper()
	shown := must(z.owner.GetHostedZone(s.Context(), &route53.GetHostedZoneInput{Id: &z.id}))
	if !slices.ContainsFunc(shown.VPCs, func(its types.VPC) bool { return *its.VPCId == v.id }) {
		s.Fatalf("%s is not associated with %s", v.id, z.id)
	}
}

package share

import (
	"cmp"
	"fmt"

	"github.com/peerage/peerage/internal/intent"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/plan"
	"github.com/peerage/peerage/internal/world"
)

// AskedBy returns the shares that the tags of a VPC's subnets ask for.
func (Kind) AskedBy(w world.World, vpc world.End) ([]plan.Found, error) {
	subnets, err := w.Facts.Subnets(vpc.Place)
	var found []plan.Found
	for _, subnet := range subnets {
		for _, tag := range intent.ParseSubnet(subnet.Tags).Shares {
			found = append(found, plan.Found{Key: link.SubnetShare(vpc.Place, subnet.ID, tag.Principal)})
		}
	}
	return found, err
}

// Declared returns the shares of the config. They name subnets by id, so no event in a VPC can add to them.
func (Kind) Declared(w world.World, only *network.VPC) []plan.Found {
	if only != nil {
		return nil
	}
	var found []plan.Found
	for _, entry := range w.Config.Shares {
		for _, subnet := range entry.Subnets {
			vpc, err := vpcOf(w, subnet)
			if err != nil {
				key := link.UnmetDeclaration(link.Share, fmt.Sprintf("share of %s", subnet))
				found = append(found, plan.Notice(key, link.Blocked, err.Error()))
				continue
			}
			for _, with := range entry.With {
				found = append(found, plan.Found{Key: link.SubnetShare(vpc, subnet.ID, with)})
			}
		}
	}
	return found
}

// vpcOf finds the VPC that has a subnet.
func vpcOf(w world.World, subnet network.Ref) (network.Place, error) {
	scopes, firstErr := scopesFor(w, subnet)
	for _, scope := range scopes {
		if !subnet.Within(scope) || !w.Manages(scope) {
			continue
		}
		subnets, err := w.Facts.Subnets(scope.At(""))
		if its, found := list.Find(subnets, func(s network.Subnet) bool { return s.ID == subnet.ID }); found {
			return scope.At(its.VPC), nil
		}
		firstErr = cmp.Or(firstErr, err)
	}
	notFound := fmt.Errorf("`shares` names %s, which was not found in a managed account, so nothing is shared for it. "+
		"Name an existing subnet as 111111111111/us-east-1/subnet-0abc1234 or by its ARN", subnet)
	return network.Place{}, cmp.Or(firstErr, notFound)
}

func scopesFor(w world.World, subnet network.Ref) ([]network.Scope, error) {
	if subnet.Account == "" {
		return w.Searchable()
	}
	return w.ScopesOf(subnet.Account), nil
}

// TouchedBy returns nothing. A share is reached through its subnet's VPC, or by the sweep.
func (Kind) TouchedBy(world.World, network.Place) plan.Touched { return plan.Touched{} }

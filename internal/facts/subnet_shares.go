package facts

import (
	"strings"

	"github.com/peerage/peerage/internal/network"
)

// SubnetShares is the topic of every RAM share that has a subnet, whoever made it. AWS answers it, in Answer.Shares.
const SubnetShares Topic = "subnet shares"

// SubnetShare says that a subnet is shared with an account, an OU or the organization.
type SubnetShare struct {
	ARN       string
	Subnet    network.ID
	Principal string
}

// SubnetShares returns who has been given the subnets of a scope.
func (v *View) SubnetShares(s network.Scope) ([]SubnetShare, error) {
	a := v.ask(Query{Topic: SubnetShares, Scope: s})
	var all []SubnetShare
	for _, share := range a.Shares {
		for _, subnet := range share.Resources {
			for _, principal := range share.Principals {
				all = append(all, SubnetShare{ARN: share.ARN, Subnet: network.ID(idIn(subnet.Entity)), Principal: idIn(principal.Entity)})
			}
		}
	}
	return all, a.Err
}

// idIn returns the id that ends an ARN. An account's id stays as it is.
func idIn(entity string) string { return entity[strings.LastIndexByte(entity, '/')+1:] }

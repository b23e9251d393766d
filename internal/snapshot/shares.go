package snapshot

import (
	"slices"
	"strings"

	"github.com/peerage/peerage/internal/facts"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/orgfile"
)

// shares returns Peerage's shares, and the subnets that owners have shared by hand.
func (c *copier) shares() []orgfile.Share {
	claimedBy := map[string]string{}
	for _, record := range c.Records {
		for _, claim := range record.Claims {
			claimedBy[claim.Target] = string(record.Key.ID())
		}
	}
	invitations := map[string][]orgfile.Invitation{}
	for _, r := range c.Readings {
		for _, i := range r.invitations {
			invitations[i.Share] = append(invitations[i.Share], orgfile.Invitation{ARN: i.ARN, Account: r.Account, Status: i.Status})
		}
	}
	all := map[string]orgfile.Share{}
	for _, r := range c.Readings {
		for arn, rows := range groupBy(r.subnetShares, func(s facts.SubnetShare) string { return s.ARN }) {
			all[arn] = c.shareByHand(r.Scope, rows)
		}
		for _, share := range r.shares {
			switch {
			case !share.Ended:
				all[share.ARN] = ownShare(share, invitations[share.ARN])
			case claimedBy[share.ARN] != "": // Peerage looks for no other that has ended
				all[share.ARN] = orgfile.Share{ARN: share.ARN, Name: claimedBy[share.ARN], Deleted: true}
			}
		}
	}
	return inOrder(all)
}

func ownShare(share network.Share, invitations []orgfile.Invitation) orgfile.Share {
	f := orgfile.Share{
		ARN: share.ARN, Name: share.Link, Tags: network.Tags{network.LinkTag: share.Link}, AdmitsOutsiders: share.AdmitsOutsiders,
		Resources: members(share.Resources), Principals: members(share.Principals),
	}
	for _, entity := range share.TakenOut {
		gone := orgfile.Member{ID: entity, Status: network.Disassociated}
		if strings.Contains(entity, ":ec2:") {
			f.Resources = append(f.Resources, gone)
		} else {
			f.Principals = append(f.Principals, gone)
		}
	}
	for _, i := range invitations {
		if slices.ContainsFunc(f.Principals, func(m orgfile.Member) bool { return m.ID == string(i.Account) }) {
			f.Invitations = append(f.Invitations, i)
		}
	}
	return f
}

func members(associations []network.Association) (all []orgfile.Member) {
	for _, a := range associations {
		m := orgfile.Member{ID: a.Entity, Invited: a.External}
		if a.Status != network.Associated {
			m.Status = a.Status
			m.Message = a.Message
		}
		all = append(all, m)
	}
	return all
}

// shareByHand puts a share together from its pairs of a subnet and a principal.
func (c *copier) shareByHand(owner network.Scope, rows []facts.SubnetShare) orgfile.Share {
	subnets, principals := map[string]orgfile.Member{}, map[string]orgfile.Member{}
	for _, row := range rows {
		subnets[string(row.Subnet)] = orgfile.Member{ID: owner.At(row.Subnet).ARN()}
		principals[row.Principal] = orgfile.Member{ID: c.principal(row.Principal)}
	}
	return orgfile.Share{ARN: rows[0].ARN, Resources: inOrder(subnets), Principals: inOrder(principals)}
}

// principal returns an account or a unit as RAM names it. Without the organization, a unit's id is all that is known.
func (c *copier) principal(id string) string {
	if c.Organization == nil || !strings.HasPrefix(id, "o") {
		return id
	}
	return c.Organization.ARN(c.Config.Hub.Region.Partition(), network.Unit(id))
}

package guard

import (
	"cmp"
	"slices"
	"time"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/policy"
)

// arrival is how a party came to be on a path.
type arrival struct {
	// since is when its attachment, peering or share was made, which is not known for a peering that is not Peerage's.
	// Where its OU matters, it is the account's last move if that is later.
	since time.Time
	// foreign says that Peerage does not own its attachment or peering.
	foreign bool
	link    link.ID
}

// never stands for the creation of what is only planned.
var never = time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)

// laterThan orders arrivals so that the newcomer is the one that came later.
func (a arrival) laterThan(b arrival) bool {
	return cmp.Or(a.since.Compare(b.since), compareBools(a.foreign, b.foreign), cmp.Compare(a.link, b.link)) > 0
}

func compareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}

// isNewcomer reports whether the link that has to give way on an open path is this one.
func (g *guard) isNewcomer(c crossing) bool {
	ownsA, ownsB := c.a.link.Same(g.record.Key), c.b.link.Same(g.record.Key)
	if ownsA == ownsB {
		return ownsA
	}
	return g.arrivalOf(c.a, c.rule).laterThan(g.arrivalOf(c.b, c.rule)) == ownsA
}

func (g *guard) arrivalOf(p party, rule policy.Rule) arrival {
	record := g.recordOf(p.link)
	_, owned := claimOnWay(record)
	a := arrival{since: g.createdAt(record), foreign: !owned, link: p.link.ID()}
	if unitMatters(p, rule) && g.MovedAt(p.Account).After(a.since) {
		a.since = g.MovedAt(p.Account)
	}
	return a
}

// unitMatters reports whether a move could have brought a party under a rule, or into a VPC that is shared with an OU.
func unitMatters(p party, rule policy.Rule) bool {
	isUnit := func(named network.Principal) bool { return named.Unit != "" }
	ruleNamesUnit := slices.ContainsFunc(slices.Concat(rule.Between[:]...), isUnit)
	sharedWithUnit := p.participant && p.link.With != string(p.Account)
	return ruleNamesUnit || sharedWithUnit
}

// claimOnWay returns a link's claim on its connection, attachment or subnet share.
func claimOnWay(record *link.Record) (claim link.Claim, found bool) {
	return list.Find(record.Claims, func(c link.Claim) bool { return c.Type.Info().IsConnection || record.Key.Subnet != "" })
}

// createdAt takes an attachment's time from AWS. AWS keeps none for a peering, so for other links it is the ledger's.
func (g *guard) createdAt(record *link.Record) time.Time {
	key := record.Key
	if key.Gateway.ID != "" {
		spokes, _ := g.Facts.Spokes(key.Gateway) // the path was found by this same read
		if spoke, attached := list.Find(spokes, func(s network.Spoke) bool { return s.Resource == key.VPC() }); attached {
			return spoke.Created
		}
		return never
	}
	made, found := claimOnWay(record)
	if found && made.Stage == link.Reserved {
		return never
	}
	return made.At
}

package plan

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/intent"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/policy"
)

// sharing plans one subnet's share with one account or unit.
type sharing struct {
	*planner
	owner  end
	subnet network.Place
	unit   network.Unit // empty when the principal is an account
	// audience are the accounts that would get the subnet, other than its owner.
	audience []end
	fault    error
}

func (p *planner) share() {
	s := &sharing{planner: p, owner: p.end(p.key.Ends[0]), subnet: p.key.Ends[0].At(p.key.Subnet)}
	if strings.HasPrefix(p.key.With, "o") {
		s.unit = network.Unit(p.key.With)
	}
	p.ends = []end{s.owner}
	p.retire = func(c link.Claim) { p.retireShare(c, s.subnet.ARN(), p.key.With) }
	s.audience, s.fault = s.findAudience()
	if p.admit(s.petition()) {
		p.build(s.build)
	}
}

func (s *sharing) findAudience() ([]end, error) {
	if s.unit == "" {
		return []end{s.account(network.Account(s.key.With))}, nil
	}
	if s.Config.Organization == nil {
		return nil, errors.New(s.unknownUnits("the share of " + s.subnet.String()))
	}
	org, err := s.Facts.Organization()
	if err != nil {
		return nil, err
	}
	if s.unit != org.ID && !slices.Contains(org.Units, s.unit) {
		return nil, fmt.Errorf("%s is not in organization %s. Correct peerage:share on %s", s.unit, org.ID, s.subnet)
	}
	var audience []end
	for _, id := range slices.Sorted(maps.Keys(org.Members)) {
		if member := org.Members[id]; id != s.owner.Account && !member.Closed && slices.Contains(member.Units, s.unit) {
			audience = append(audience, s.account(id))
		}
	}
	return audience, nil
}

// strictest returns the account of the audience that the policy treats worst, which stands for all.
func (s *sharing) strictest() end {
	for _, effect := range []config.Effect{config.Deny, config.Approve} {
		for _, e := range s.audience {
			if answer, _ := policy.Find(s.Config.Policy, effect, s.owner.Party, e.Party); answer != policy.No {
				return e
			}
		}
	}
	if s.unit == "" {
		return s.audience[0]
	}
	return end{Party: policy.Party{UnitsKnown: true}}
}

func (s *sharing) petition() *petition {
	other := s.strictest()
	other.Managed = true // a subnet's owner shares alone, and Peerage never enters the other account for it
	pt := &petition{parties: [2]end{s.owner, other}, consent: "peerage:share on " + string(s.subnet.ID)}
	pt.consents[1] = policy.Yes
	for _, share := range s.Config.Shares {
		pt.declared = max(pt.declared, policy.If(slices.ContainsFunc(share.Subnets, func(r network.Ref) bool { return r.Names(s.subnet) }) &&
			slices.ContainsFunc(share.With, s.isOurs)))
	}
	if s.owner.tags.Disabled {
		pt.off = &withdrawal{then: link.Removed, why: fmt.Sprintf("peerage:enabled is false on %s", s.owner.Place), cause: string(s.owner.Account), atOnce: true}
	}
	if s.owner.reachable() || s.owner.err != nil {
		if err := s.readTags(pt); err != nil {
			pt.asks[0], pt.unsure, s.fault = max(pt.asks[0], policy.Unknown), []string{err.Error()}, err
		}
	}
	return pt
}

func (s *sharing) isOurs(p network.Principal) bool { return p.String() == s.key.With }

func (s *sharing) readTags(pt *petition) error {
	if s.owner.err != nil {
		return s.owner.err
	}
	subnets, err := s.Facts.Subnets(s.owner.Place)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(subnets, func(subnet network.Subnet) bool { return subnet.ID == s.subnet.ID })
	if i < 0 {
		pt.off = &withdrawal{then: link.Removed, why: fmt.Sprintf("%s does not exist", s.subnet), atOnce: true, exempt: true}
		return nil
	}
	tags := intent.ParseSubnet(subnets[i].Tags)
	pt.asks[0] = policy.If(slices.ContainsFunc(tags.Shares, func(a intent.Allow) bool { return s.isOurs(a.Principal) }))
	for _, problem := range tags.Problems {
		if problem.Name != intent.NameAttach && pt.asks[0] != policy.Yes && pt.declared != policy.Yes {
			return errors.New(tagProblem(s.subnet, problem))
		}
	}
	return nil
}

// principal returns the account or unit as RAM names it, if it is inside the organization.
func (s *sharing) principal() (string, error) {
	if s.unit != "" && s.fault != nil {
		return "", s.fault
	}
	if s.Config.Organization == nil {
		if !s.audience[0].Managed {
			return s.key.With, s.outside()
		}
		return s.key.With, nil
	}
	org, err := s.Facts.Organization()
	switch {
	case s.unit != "":
		return org.ARN(s.owner.Region.Partition(), s.unit), nil
	case err == nil && len(s.audience[0].Units) == 0:
		err = s.outside()
	}
	return s.key.With, err
}

func (s *sharing) outside() error {
	return fmt.Errorf("account %s is not known to be in the organization, and AWS shares subnets only inside it. Correct the share of %s", s.key.With, s.subnet)
}

func (s *sharing) build() error {
	principal, err := s.principal()
	_, tagsErr := options(s.owner, stance{})
	switch err = cmp.Or(s.fault, err, tagsErr); {
	case err != nil:
		return err
	case !s.owner.Managed:
		return fmt.Errorf("%s is not managed. Add it to the config", s.owner.Scope)
	case s.key.With == string(s.owner.Account):
		return fmt.Errorf("%s is shared with its own account. Take %s out of the list", s.subnet, s.key.With)
	case s.owner.vpc.Default:
		return fmt.Errorf("%s is in a default VPC, whose subnets AWS does not share. Use another VPC", s.subnet)
	}
	s.out.Memory.Connection, err = s.grant(grant{Resource: link.Resource{Type: link.RAMShare, Of: s.owner.Place}, resource: s.subnet.ARN(), principal: principal})
	return err
}

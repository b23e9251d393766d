// Package share plans the share of one subnet with one account or OU, through AWS RAM.
package share

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/intent"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/plan"
	"github.com/peerage/peerage/internal/policy"
	"github.com/peerage/peerage/internal/world"
)

// Kind is the kind of link that shares a subnet.
type Kind struct{}

// sharing is one such link.
type sharing struct {
	*plan.Builder
	// owner is the subnet's VPC.
	owner    world.End
	subnet   network.Place
	audience audience
	declared bool
	tags     subnetTags
}

// subnetTags is what the subnet's own tags say about the share.
type subnetTags struct {
	asks policy.Maybe
	// gone says that the subnet no longer exists, and err why `asks` is unknown.
	gone bool
	err  error
}

// Plan plans a subnet's share.
func (Kind) Plan(b *plan.Builder) plan.Outcome {
	s := sharing{Builder: b, owner: b.LinkEnd(b.Key.VPC()), subnet: b.Key.VPC().At(b.Key.Subnet)}
	s.audience = readAudience(b.World, s.subnet, b.Key.With)
	s.declared = slices.ContainsFunc(b.Config.Shares, s.isDeclaredBy)
	s.tags = s.readTags()
	return b.CarryOut(b.Judge(s.request()), s)
}

func (s sharing) isPrincipal(p network.Principal) bool { return p.String() == s.Key.With }

func (s sharing) isDeclaredBy(entry config.Share) bool {
	namesSubnet := slices.ContainsFunc(entry.Subnets, func(r network.Ref) bool { return r.Names(s.subnet) })
	return namesSubnet && slices.ContainsFunc(entry.With, s.isPrincipal)
}

func (s sharing) readTags() subnetTags {
	if s.owner.Err != nil {
		return subnetTags{asks: policy.Unknown, err: s.owner.Err}
	}
	if !s.owner.Reachable() {
		return subnetTags{asks: policy.No}
	}
	subnets, err := s.Facts.Subnets(s.owner.Place)
	if err != nil {
		return subnetTags{asks: policy.Unknown, err: err}
	}
	subnet, exists := list.Find(subnets, func(subnet network.Subnet) bool { return subnet.ID == s.subnet.ID })
	if !exists {
		return subnetTags{gone: true}
	}
	tags := intent.ParseSubnet(subnet.Tags)
	if slices.ContainsFunc(tags.Shares, func(tag intent.Allow) bool { return s.isPrincipal(tag.Principal) }) {
		return subnetTags{asks: policy.Yes}
	}
	// A bad tag may have been meant to ask for the share. That does not matter if the config asks for it anyway.
	problem, mayAsk := list.Find(tags.Problems, func(p intent.Problem) bool { return p.Name != intent.NameAttach })
	if mayAsk && !s.declared {
		return subnetTags{asks: policy.Unknown, err: world.BadTag(s.subnet, problem)}
	}
	return subnetTags{asks: policy.No}
}

// Build names the RAM share.
func (s sharing) Build() (plan.Outcome, error) {
	if err := cmp.Or(s.tags.err, s.audience.err, s.owner.CheckTags(), s.checkShareable()); err != nil {
		return plan.Outcome{}, err
	}
	s.WantAll(link.RAMShare) // a recovered link may have a second share, which stays until the link goes
	arn, err := s.Share(plan.RAMShare{Of: s.owner.Place, Shared: s.subnet.ARN(), Principal: s.audience.principal})
	s.Memory.Connection = arn
	return plan.Outcome{}, err
}

func (s sharing) checkShareable() error {
	switch {
	case !s.owner.Managed:
		return fmt.Errorf("%s is not managed. Add it to the config", s.owner.Scope)
	case s.Key.With == string(s.owner.Account):
		return fmt.Errorf("%s is shared with its own account. Take %s out of the list", s.subnet, s.Key.With)
	case s.owner.VPC.Default:
		return fmt.Errorf("%s is in a default VPC, whose subnets AWS does not share. Use another VPC", s.subnet)
	}
	return nil
}

// Restrict has nothing to do, because a share has no parts.
func (sharing) Restrict() {}

// Retirers says how the share is taken down.
func (s sharing) Retirers() plan.Retirers {
	return plan.Retirers{link.RAMShare: func(c link.Claim) error { return s.RetireShare(c, s.subnet.ID, s.Key.With) }}
}

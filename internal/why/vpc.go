package why

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
)

// maxSubnets is how many subnets of a VPC are tried.
const maxSubnets = 32

// subnetsOfVPC returns an end for each subnet of the one VPC that a reference names.
func (t *tracer) subnetsOfVPC(ref network.Ref) ([]*end, error) {
	vpc, err := t.oneVPC(ref)
	if err != nil {
		return nil, err
	}
	subnets, err := t.Facts.Subnets(vpc.Place)
	if err != nil {
		return nil, err
	}
	if len(subnets) == 0 {
		return nil, bad("%s has no subnet, so nothing in it sends or receives. Name another end", vpc.Place)
	}
	if len(subnets) > maxSubnets {
		t.note("Only %d of the %d subnets of %s were tried. Name a subnet to ask about another.", maxSubnets, len(subnets), vpc.ID)
	}
	var ends []*end
	for _, subnet := range subnets[:min(len(subnets), maxSubnets)] {
		ends = append(ends, wholeSubnet(vpc, subnet))
	}
	slices.SortStableFunc(ends, func(a, b *end) int { return a.addresses[0].Compare(b.addresses[0]) })
	return ends, nil
}

func (t *tracer) oneVPC(ref network.Ref) (network.VPC, error) {
	if ref.ID != "" {
		vpc, _, err := search(t, ref, func(s network.Scope) ([]network.VPC, error) { return t.Facts.VPCs(s.At(ref.ID)) },
			func(v network.VPC) network.ID { return v.ID })
		return vpc, err
	}
	var matches []network.VPC
	var firstErr error
	for _, scope := range list.Where(t.scopes, ref.Within) {
		vpcs, err := t.Facts.VPCs(scope.At(""))
		firstErr = cmp.Or(firstErr, err)
		matches = append(matches, list.Where(vpcs, func(v network.VPC) bool { return ref.Selector.Matches(v.Tags) })...)
	}
	switch {
	case firstErr != nil:
		return network.VPC{}, firstErr
	case len(matches) == 0:
		return network.VPC{}, bad("%s names no VPC that Peerage manages. Check it, or name the VPC by its id%s", network.Quote(ref.String()), ref.Selector.Hint())
	case len(matches) > 1:
		return network.VPC{}, bad("%s names %d VPCs, such as %s and %s. Name one by its id", network.Quote(ref.String()), len(matches), matches[0].Place, matches[1].Place)
	}
	return matches[0], nil
}

// traceBest tries every source with every destination. It returns the answer for the pair that gets furthest, with a note on the others.
func (t *tracer) traceBest(sources, destinations []*end, traffic Traffic) (Answer, error) {
	var answers []Answer
	var unfit error
	for _, from := range sources {
		for _, to := range destinations {
			answer, err := t.trace(from, to, traffic)
			if _, twoFamilies := errors.AsType[*BadQuestion](err); twoFamilies {
				unfit = err
				continue
			}
			if err != nil {
				return Answer{}, err
			}
			answers = append(answers, answer)
		}
	}
	if len(answers) == 0 {
		return Answer{}, unfit
	}
	best := slices.MaxFunc(answers, func(a, b Answer) int {
		return cmp.Or(cmp.Compare(hopeOf(a.Verdict), hopeOf(b.Verdict)), cmp.Compare(len(a.Hops), len(b.Hops)))
	})
	if len(answers) > 1 {
		best.Notes = append(best.Notes, noteOnOthers(best, answers))
	}
	return best, nil
}

func hopeOf(v Verdict) int { return slices.Index([]Verdict{Stopped, Unknown, Flows}, v) }

func noteOnOthers(best Answer, all []Answer) string {
	worse := list.Where(all, func(a Answer) bool { return a.Verdict != best.Verdict })
	if len(worse) == 0 {
		return fmt.Sprintf("All %d pairs of subnets that were tried have this verdict.", len(all))
	}
	one := worse[0]
	return fmt.Sprintf("%d of the %d pairs of subnets that were tried fare worse. From %s to %s, %s. Name the subnets for the fix.",
		len(worse), len(all), cmp.Or(string(one.Source.Subnet), one.Source.Address.String()),
		cmp.Or(string(one.Destination.Subnet), one.Destination.Address.String()), one.Cause.Text)
}

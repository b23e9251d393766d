package world

import (
	"slices"

	"github.com/peerage/peerage/internal/intent"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/policy"
)

// Stance is what one VPC's tags say about one peer or gateway.
type Stance struct {
	// Asks says whether a tag asks for the link, and Allows whether one consents to it.
	Asks, Allows policy.Maybe
	// Naming are the tags that name the other side for certain.
	Naming []intent.Source

	unsure []unsureTag
	// selector is the one by which a tag has found the peer, if any.
	selector network.Selector
}

// unsureTag is a tag that may name the other side, with the reason why that is not known.
type unsureTag struct{ label, why string }

// answer is a yes, a no, or an unknown with its reason.
type answer struct {
	is  policy.Maybe
	why string
}

var (
	yes = answer{is: policy.Yes}
	no  = answer{is: policy.No}
)

func unknown(why string) answer { return answer{is: policy.Unknown, why: why} }

// Unsure says, for each tag that may or may not name the other side, why that is not known.
func (s Stance) Unsure() []string {
	var reasons []string
	for _, tag := range s.unsure {
		reasons = append(reasons, tag.why)
	}
	return reasons
}

// addAsking counts a peerage:peer or peerage:transit tag, given whether it names the other side.
func (s *Stance) addAsking(tag intent.Source, names answer) {
	s.Asks = max(s.Asks, names.is)
	s.add(tag, names)
}

// addAllowing counts a peerage:allow tag in the same way.
func (s *Stance) addAllowing(tag intent.Source, names answer) {
	s.Allows = max(s.Allows, names.is)
	s.add(tag, names)
}

func (s *Stance) add(tag intent.Source, names answer) {
	switch names.is {
	case policy.Yes:
		s.Naming = append(s.Naming, tag)
	case policy.Unknown:
		s.unsure = append(s.unsure, unsureTag{label: tag.Label, why: names.why})
	case policy.No:
	}
}

// addBadTags counts the VPC's bad tags that may have been meant as asking or allowing tags. One that was there when the link was
// last admitted was not what the link rested on then, so it cannot stand in for a tag that has been removed since.
func (s *Stance) addBadTags(vpc End, oldDigests []string, asking, allowing intent.Name) {
	for _, problem := range vpc.Tags.Problems {
		mayAsk, mayAllow := mayBe(problem, asking), allowing != "" && mayBe(problem, allowing)
		if !mayAsk && !mayAllow {
			continue
		}
		s.add(problem.Source, unknown(BadTag(vpc.Place, problem).Error()))
		if slices.Contains(oldDigests, vpc.digestOf(problem)) {
			continue
		}
		if mayAsk {
			s.Asks = max(s.Asks, policy.Unknown)
		}
		if mayAllow {
			s.Allows = max(s.Allows, policy.Unknown)
		}
	}
}

// mayBe reports whether a bad tag may have been meant as the one with this name.
func mayBe(problem intent.Problem, name intent.Name) bool {
	return problem.Name == name || problem.Name == intent.NameUnknown
}

package world

import (
	"fmt"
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

// Answer is a yes, a no, or an unknown with its reason.
type Answer struct {
	Is  policy.Maybe
	Why string
}

// The two certain answers.
var (
	Yes = Answer{Is: policy.Yes}
	No  = Answer{Is: policy.No}
)

// Unknown returns the answer that is not known, for a reason.
func Unknown(why string) Answer { return Answer{Is: policy.Unknown, Why: why} }

// Unsure says, for each tag that may or may not name the other side, why that is not known.
func (s Stance) Unsure() []string {
	var reasons []string
	for _, tag := range s.unsure {
		reasons = append(reasons, tag.why)
	}
	return reasons
}

// AddAsking counts a tag that asks for links, such as peerage:peer, given whether it names the other side.
func (s *Stance) AddAsking(tag intent.Source, names Answer) {
	s.Asks = max(s.Asks, names.Is)
	s.add(tag, names)
}

// addAllowing counts a peerage:allow tag in the same way.
func (s *Stance) addAllowing(tag intent.Source, names Answer) {
	s.Allows = max(s.Allows, names.Is)
	s.add(tag, names)
}

func (s *Stance) add(tag intent.Source, names Answer) {
	switch names.Is {
	case policy.Yes:
		s.Naming = append(s.Naming, tag)
	case policy.Unknown:
		s.unsure = append(s.unsure, unsureTag{label: tag.Label, why: names.Why})
	case policy.No:
	}
}

// AddBadTags counts the VPC's bad tags that may have been meant as asking or allowing tags. One that was there when the link was
// last admitted was not what the link rested on then, so it cannot stand in for a tag that has been removed since.
func (s *Stance) AddBadTags(vpc End, oldDigests []string, asking, allowing intent.Name) {
	for _, problem := range vpc.Tags.Problems {
		mayAsk := asking != "" && mayBe(problem, asking)
		mayAllow := allowing != "" && mayBe(problem, allowing)
		if !mayAsk && !mayAllow {
			continue
		}
		s.add(problem.Source, Unknown(BadTag(vpc.Place, problem).Error()))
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

// Allowing returns what the tags of a side that can only consent, such as a hosted zone, say about whoever asks.
func (w World) Allowing(side End, asker policy.Party, oldBadTags []string) Stance {
	var s Stance
	if side.Err != nil {
		s.addAllowing(intent.Source{}, Unknown(side.Err.Error()))
	}
	w.addAllows(&s, side, asker)
	s.AddBadTags(side, oldBadTags, "", intent.NameAllow)
	return s
}

// addAllows counts a side's peerage:allow tags.
func (w World) addAllows(s *Stance, side End, other policy.Party) {
	for _, tag := range side.Tags.Allows {
		names := Answer{Is: other.Is(tag.Principal)}
		if names.Is == policy.Unknown {
			names.Why = w.WhyUnitsUnknown(fmt.Sprintf("%s on %s", tag.Shown(), side.Place))
		}
		s.addAllowing(tag.Source, names)
	}
}

// mayBe reports whether a bad tag may have been meant as the one with this name.
func mayBe(problem intent.Problem, name intent.Name) bool {
	return problem.Name == name || problem.Name == intent.NameUnknown
}

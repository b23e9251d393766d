package world

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/intent"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
)

// Options are one VPC's choices for one link.
type Options struct {
	config.Options
	// SubnetsFrom and CIDRsFrom say where those two choices are written, so that advice can point there.
	SubnetsFrom, CIDRsFrom Source
}

// Source is where a choice is written. The zero value is the tag with no label.
type Source struct {
	// Label is the label of the tag, such as "db" for peerage:cidrs:db.
	Label string
	// Declared says that the choice is in an entry of the config or a manual start, not in a tag.
	Declared bool
}

// OptionsFor returns the options of one of a link's VPCs, as its plan uses them.
func (w World) OptionsFor(record *link.Record, vpc network.Place) (Options, error) {
	i := slices.Index(record.Key.Ends, vpc)
	switch {
	case i < 0:
		return Options{}, nil
	case record.Key.Gateway.ID != "":
		return w.Membership(record).Options()
	case len(record.Key.Ends) == 2:
		return w.Pair(record).Options(i)
	}
	return Options{}, nil
}

// overriddenBy returns the options with every choice replaced that `over` makes.
func (o Options) overriddenBy(over config.Options, from Source) Options {
	if over.Subnets.Given() {
		o.Subnets = over.Subnets
		o.SubnetsFrom = from
	}
	if over.CIDRs.Given() {
		o.CIDRs = over.CIDRs
		o.CIDRsFrom = from
	}
	if over.Tags != nil {
		o.Tags = over.Tags
	}
	o.DNS = cmp.Or(over.DNS, o.DNS)
	o.Name = cmp.Or(over.Name, o.Name)
	return o
}

// optionsFromTags returns a VPC's options toward the other side of a link, if no bad tag may have been meant to change them.
// `used` lists the options that the kind of link has a use for.
func optionsFromTags(vpc End, s Stance, used ...intent.Name) (Options, error) {
	chosen, err := chooseOptions(vpc, s)
	if err = cmp.Or(err, s.checkUnsureLabels(vpc)); err != nil {
		return Options{}, err
	}
	for _, problem := range vpc.Tags.Problems {
		spoilsOption := slices.Contains(used, problem.Name) && s.mayApply(problem)
		if spoilsOption || stopsEveryLink(problem) {
			return Options{}, BadTag(vpc.Place, problem)
		}
	}
	return chosen, nil
}

// chooseOptions returns the options of a VPC's good tags. Those under the label of a tag that names the other side win over the plain ones.
func chooseOptions(vpc End, s Stance) (Options, error) {
	plain := Options{Options: vpc.Tags.Options[""]}
	chosen := plain
	chosenBy := ""
	for _, tag := range s.Naming {
		if tag.Label == "" {
			continue
		}
		labelled := plain.overriddenBy(vpc.Tags.Options[tag.Label], Source{Label: tag.Label})
		if chosenBy != "" && !reflect.DeepEqual(labelled.Options, chosen.Options) {
			return Options{}, fmt.Errorf("%s and %s on %s name the same peer, and their options differ. Name it under one label", chosenBy, tag.Shown(), vpc.Place)
		}
		chosen = labelled
		chosenBy = tag.Shown()
	}
	return chosen, nil
}

// checkUnsureLabels returns an error if a tag that may name the other side has options under its label.
func (s Stance) checkUnsureLabels(vpc End) error {
	for _, tag := range s.unsure {
		if _, hasOptions := vpc.Tags.Options[tag.label]; hasOptions && tag.label != "" {
			return errors.New(tag.why)
		}
	}
	return nil
}

// mayApply reports whether a bad option tag may be meant for this link.
func (s Stance) mayApply(problem intent.Problem) bool {
	if problem.Label == "" || problem.Orphan {
		return true
	}
	named := slices.ContainsFunc(s.Naming, func(tag intent.Source) bool { return tag.Label == problem.Label })
	maybeNamed := slices.ContainsFunc(s.unsure, func(tag unsureTag) bool { return tag.label == problem.Label })
	return named || maybeNamed
}

// stopsEveryLink reports whether a bad tag may have been meant to switch the whole VPC off.
func stopsEveryLink(problem intent.Problem) bool { return mayBe(problem, intent.NameEnabled) }

// CheckTags returns the first bad tag of the VPC that stops links of every kind.
func (e End) CheckTags() error {
	if i := slices.IndexFunc(e.Tags.Problems, stopsEveryLink); i >= 0 {
		return BadTag(e.Place, e.Tags.Problems[i])
	}
	return nil
}

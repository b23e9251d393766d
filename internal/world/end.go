package world

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"

	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/facts"
	"github.com/peerage/peerage/internal/intent"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/policy"
)

// End is one side of a link, as far as it can be known: a VPC, a gateway, a hosted zone or an account.
type End struct {
	policy.Party
	// VPC is set only for a VPC that was read, and Tags for such a VPC or hosted zone.
	VPC  network.VPC
	Tags intent.VPC
	// Gone says why the side no longer exists.
	Gone string
	// Err says why the side cannot be read.
	Err error
	// Doubt says why it is not certain that the side is still managed. Nothing is added there meanwhile.
	Doubt error
}

// Reachable reports whether the side is managed, exists and can be read.
func (e End) Reachable() bool { return e.Managed && e.Gone == "" && e.Err == nil }

// Blocks returns the VPC's ranges, if it was read.
func (e End) Blocks() []netip.Prefix { return e.VPC.Blocks }

// End reads a VPC and its tags, if its account is managed.
func (w World) End(at network.Place) End {
	type endKey struct {
		config *config.Config
		at     network.Place
	}
	return facts.Derive(w.Facts, endKey{w.Config, at}, func(read *facts.View) End { return w.With(read).readEnd(at) })
}

// With returns the same world on another view of its facts.
func (w World) With(view *facts.View) World {
	w.Facts = view
	return w
}

func (w World) readEnd(at network.Place) End {
	e := w.Party(at)
	if !e.Reachable() {
		return e
	}
	vpcs, err := w.Facts.VPCs(at)
	switch {
	case err != nil:
		e.Err = err
	case len(vpcs) == 0:
		e.Gone = fmt.Sprintf("%s does not exist in %s", at.ID, at.Scope)
	default:
		e.VPC = vpcs[0]
		e.Tags = w.tagsOf(e.VPC)
	}
	return e
}

// tagsOf parses a VPC's tags, and adds the checks that need to know which accounts are managed.
func (w World) tagsOf(vpc network.VPC) intent.VPC {
	tags := intent.ParseVPC(w.Config, vpc.Scope, vpc.Tags)
	for _, peer := range slices.Clone(tags.Peers) {
		err := w.CheckRef(peer.Ref)
		if err == nil {
			continue
		}
		// One bad item makes its whole tag bad.
		tags.Problems = append(tags.Problems, intent.Problem{Source: peer.Source, Message: peer.Shown() + ": " + err.Error()})
		tags.Peers = slices.DeleteFunc(tags.Peers, func(p intent.Peer) bool { return p.Key == peer.Key })
	}
	return tags
}

// CheckRef returns an error if a reference to a VPC points where Peerage may not look for it.
func (w World) CheckRef(ref network.Ref) error {
	regions := w.Config.RegionsOf(ref.Account)
	unmanagedRegion := ref.Region != "" && !slices.Contains(regions, ref.Region)
	isSelector := ref.ID == ""
	// An unmanaged region is fine only in an external account, and a selector only in a managed one.
	needsAccount := unmanagedRegion || isSelector
	if ref.Account == "" || !needsAccount {
		return nil
	}
	owner := w.Account(ref.Account)
	switch {
	case owner.Err != nil || owner.Gone != "":
		return nil // that is no fault of the reference
	case owner.Managed && unmanagedRegion:
		return fmt.Errorf("region %s is not among the managed regions (%s)", ref.Region, list.Text(regions))
	case !owner.Managed && isSelector:
		return fmt.Errorf("the selector %q cannot search account %s, which Peerage does not manage. Name the VPC by its id", ref, ref.Account)
	}
	return nil
}

// BadTagDigests stands for each of the VPC's bad tags, so that a later plan can tell a new one from an old.
func (e End) BadTagDigests() []string {
	var digests []string
	for _, problem := range e.Tags.Problems {
		digests = append(digests, e.digestOf(problem))
	}
	return digests
}

func (e End) digestOf(problem intent.Problem) string {
	return link.Digest(string(e.ID), problem.Key, cmp.Or(problem.Value, problem.Message))
}

// BadTag returns the error for a tag that cannot be understood.
func BadTag(on network.Place, problem intent.Problem) error {
	return fmt.Errorf("bad tag on %s: %s", on, problem.Message)
}

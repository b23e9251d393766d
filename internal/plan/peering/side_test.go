package peering

import (
	"math/rand/v2"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/plan"
)

func ranges(text string) []netip.Prefix {
	var all []netip.Prefix
	for _, field := range strings.Fields(text) {
		all = append(all, netip.MustParsePrefix(field))
	}
	return all
}

// says reports whether an error has this text in it. No text stands for no error.
func says(err error, text string) bool {
	if err == nil {
		return text == ""
	}
	return text != "" && strings.Contains(err.Error(), text)
}

func TestOfferOf(t *testing.T) {
	for _, c := range []struct{ name, selected, include, exclude, want, err string }{
		{name: "ranges are sorted and never merged", selected: "10.1.1.0/24 10.1.0.0/24", want: "10.1.0.0/24 10.1.1.0/24"},
		{name: "named ranges replace the selected ones", selected: "10.1.0.0/24", include: "10.1.9.0/24", want: "10.1.9.0/24"},
		{name: "an exclusion cuts a hole", selected: "10.1.0.0/16", exclude: "10.1.64.0/18", want: "10.1.0.0/18 10.1.128.0/17"},
		{name: "an exclusion may miss the selection", selected: "10.1.0.0/24", exclude: "10.1.9.0/24", want: "10.1.0.0/24"},
		{name: "but not the VPC", selected: "10.1.0.0/16", exclude: "10.2.0.0/24", err: "no part of that VPC"},
		{name: "a named range must be inside the VPC", include: "10.0.0.0/8", err: "not inside that VPC"},
		{name: "something must be left", selected: "10.1.0.0/24", exclude: "10.1.0.0/17", err: "no range to offer"},
	} {
		got, err := plan.Offer(web, ranges("10.1.0.0/16"), ranges(c.selected), config.CIDRs{Include: ranges(c.include), Exclude: ranges(c.exclude)})
		if !slices.Equal(got, ranges(c.want)) || !says(err, c.err) {
			t.Errorf("%s: got %v, %v; want [%s], %q", c.name, got, err, c.want, c.err)
		}
	}
}

// someRanges returns up to three ranges in 10.0.0.0/22, so that they often meet. None is smaller than a /26.
func someRanges(random *rand.Rand) []netip.Prefix {
	var some []netip.Prefix
	for range random.IntN(4) {
		address := netip.AddrFrom4([4]byte{10, 0, byte(random.IntN(4)), byte(random.IntN(256))})
		some = append(some, netip.PrefixFrom(address, 22+random.IntN(5)).Masked())
	}
	return some
}

func TestAnOfferIsExactlyWhatWasChosen(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	valid := 0
	for range 5000 {
		blocks := someRanges(random)
		choice := config.CIDRs{Include: someRanges(random), Exclude: someRanges(random)}
		offer, err := plan.Offer(web, blocks, blocks, choice)
		if err != nil {
			continue
		}
		valid++
		for n := 0; n < 1024; n += 64 { // one address of each /26
			address := netip.AddrFrom4([4]byte{10, 0, byte(n >> 8), byte(n)})
			in := func(rs []netip.Prefix) bool {
				return slices.ContainsFunc(rs, func(r netip.Prefix) bool { return r.Contains(address) })
			}
			included := len(choice.Include) == 0 || in(choice.Include)
			if want := in(blocks) && included && !in(choice.Exclude); in(offer) != want {
				t.Fatalf("%v with %+v offers %v, which is wrong for %s", blocks, choice, offer, address)
			}
		}
	}
	if valid < 500 {
		t.Fatalf("only %d choices were valid", valid)
	}
}

func TestIPv6IsOfferedUnlessThePeerIsKnownToLackIt(t *testing.T) {
	const both = "10.1.0.0/16 2600:1f18:1::/56"
	for _, c := range []struct{ name, offer, peerBlocks, want, problem string }{
		{"a peer with IPv6 gets both", both, "10.2.0.0/16 2600:1f18:2::/56", both, ""},
		{"so does one whose blocks are unknown", both, "", both, ""},
		{"a peer without gets IPv4", both, "10.2.0.0/16", "10.1.0.0/16", ""},
		{"it is a problem if that leaves nothing", "2600:1f18:1::/56", "10.2.0.0/16", "", "offers only IPv6"},
		{"but not if the offer is yet to be known", "", "10.2.0.0/16", "", ""},
	} {
		got := side{offer: ranges(c.offer)}.limitedTo(side{blocks: ranges(c.peerBlocks)})
		if !slices.Equal(got.offer, ranges(c.want)) || !says(got.problem, c.problem) {
			t.Errorf("%s: got %v, %v; want [%s], %q", c.name, got.offer, got.problem, c.want, c.problem)
		}
	}
}

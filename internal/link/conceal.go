package link

import (
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"github.com/peerage/peerage/internal/network"
)

var (
	// vpcOrQuote finds a VPC as a Place is printed. It finds quoted text as well, which an owner or operator typed.
	vpcOrQuote = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|\d{12}/[a-z0-9-]+/vpc-[0-9a-f]+`)
	rangeForm  = regexp.MustCompile(`\b(?:\d+(?:\.\d+){3}|[0-9a-f]+:[0-9a-f:]*)/\d+`)
)

// peersOf returns a VPC, and the VPCs that its status tag may name because their links with it are shown in full.
func peersOf(vpc network.Place, entries []Entry) []string {
	peers := []string{vpc.String()}
	for _, e := range entries {
		if e.View != (View{}) {
			continue
		}
		for _, end := range e.Key.Ends {
			peers = append(peers, end.String())
		}
	}
	return peers
}

// conceal takes third parties out of a reason, such as the VPCs that a selector matched, or one that overlaps on a gateway.
// Where it takes a VPC out, it takes out the ranges as well, but for the blocks of the VPC that reads the reason.
func conceal(reason string, peers []string, ownBlocks []netip.Prefix) string {
	parts := strings.Split(reason, reasonSeparator)
	for i, part := range parts {
		concealed := vpcOrQuote.ReplaceAllStringFunc(part, func(found string) string {
			if strings.HasPrefix(found, `"`) || slices.Contains(peers, found) {
				return found
			}
			return anotherVPC
		})
		if concealed != part {
			parts[i] = concealRanges(severalVPCs.ReplaceAllString(concealed, "not shown here"), ownBlocks)
		}
	}
	return strings.Join(parts, reasonSeparator)
}

const anotherVPC = "another VPC"

var severalVPCs = regexp.MustCompile(anotherVPC + "(?:, " + anotherVPC + ")+")

func concealRanges(text string, ownBlocks []netip.Prefix) string {
	return rangeForm.ReplaceAllStringFunc(text, func(found string) string {
		if r, err := netip.ParsePrefix(found); err != nil || slices.Contains(ownBlocks, r) {
			return found
		}
		return "a range"
	})
}

package atlas

import (
	"slices"
	"strings"

	"github.com/bits-and-blooms/bitset"

	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
)

// keptApart reports whether the config has both segments in one network, and gives no way from the first to the second.
// It says no for segments that forward, which everyone's packets pass, and for a table with a static route to a VPC.
func keptApart(c *config.Config, from, to string, l links) bool {
	networkName, senderName, _ := strings.Cut(from, "/")
	receiverName, sameNetwork := strings.CutPrefix(to, networkName+"/")
	n, _ := c.Network(networkName)
	sender, hasSender := n.Segment(senderName)
	receiver, hasReceiver := n.Segment(receiverName)
	if !sameNetwork || !hasSender || !hasReceiver {
		return false
	}
	forwards := n.Forwards(senderName) || n.Forwards(receiverName)
	routed := slices.ContainsFunc(n.Routes, func(r config.StaticRoute) bool {
		return r.Table == sender.Associate && l.attached[r.Via.ID]
	})
	return !forwards && !routed && !slices.Contains(receiver.Propagate, sender.Associate)
}

// links are the ways between VPCs that someone asked Peerage for, apart from their segments.
type links struct {
	peers map[network.ID][]network.ID
	// elsewhere are the VPCs that Peerage attached to a second gateway.
	elsewhere *bitset.BitSet
	// attached has each VPC of a segment, and its attachment. A static route may name either.
	attached map[network.ID]bool
}

func (t tally) linked(edges []Edge) links {
	peers := map[network.ID][]network.ID{}
	attached := map[network.ID]bool{}
	var elsewhere []network.ID
	for _, e := range edges {
		from, to := network.ID(e.From), network.ID(e.To)
		switch {
		case e.Segment != "":
			attached[from] = true
			attached[e.Connection] = true
		case e.State != link.Connected && e.State != link.Degraded:
			continue
		case e.Kind == link.Peering:
			peers[from] = append(peers[from], to)
			peers[to] = append(peers[to], from)
		case e.Kind == link.Transit:
			elsewhere = append(elsewhere, from)
		}
	}
	return links{peers: peers, elsewhere: t.set(elsewhere), attached: attached}
}

// unlinked returns a pair whose packets arrive, and which no link joins.
func (t tally) unlinked(from, to *bitset.BitSet, l links) *Pair {
	for _, sender := range t.roll.Places(from.Difference(l.elsewhere)) {
		reached := t.flows.Sends.Of(sender).Intersection(to).Difference(l.elsewhere)
		if pair := t.firstPair(sender, reached.Difference(t.set(l.peers[sender.ID]))); pair != nil {
			return pair
		}
	}
	return nil
}

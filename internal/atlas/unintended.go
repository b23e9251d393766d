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
func keptApart(c *config.Config, from, to string) bool {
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
		return r.Table == sender.Associate && r.Via.ID.Kind() == network.KindVPC
	})
	return !forwards && !routed && !slices.Contains(receiver.Propagate, sender.Associate)
}

// links are the ways between VPCs that someone asked Peerage for, apart from their segments.
type links struct {
	peers map[network.ID][]network.ID
	// elsewhere are the VPCs that Peerage attached to a second gateway.
	elsewhere *bitset.BitSet
}

func (t tally) linked(edges []Edge) links {
	peers := map[network.ID][]network.ID{}
	var elsewhere []network.ID
	for _, e := range edges {
		from, to := network.ID(e.From), network.ID(e.To)
		switch {
		case e.State != link.Connected && e.State != link.Degraded:
		case e.Kind == link.Peering:
			peers[from] = append(peers[from], to)
			peers[to] = append(peers[to], from)
		case e.Kind == link.Transit && e.Segment == "":
			elsewhere = append(elsewhere, from)
		}
	}
	return links{peers: peers, elsewhere: t.set(elsewhere)}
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

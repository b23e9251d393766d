package reach

import (
	"cmp"

	"github.com/peerage/peerage/internal/network"
)

// translation says what becomes of the packets' source address on a path. The zero value is for packets that keep their own.
type translation struct {
	// first and last are the NAT gateways that give them theirs. The answer goes to the last, and comes back from the first.
	first, last box
	// doubtful says that they pass a peering which takes them only if an appliance has given them its address. Routes cannot show that.
	doubtful bool
}

// box is a NAT gateway, known by the table that it sends with.
type box struct {
	vpc   network.Place
	table network.ID
}

func (p Path) translation(start network.Place) translation {
	var t translation
	in, hasLocalSource := start, start.ID != ""
	for i, hop := range p.Hops {
		switch {
		case IsNAT(hop.Route.Target) && i+1 < len(p.Hops):
			nat := box{vpc: in, table: p.Hops[i+1].Table.ID}
			t = t.then(translation{first: nat, last: nat})
			hasLocalSource = true
		case hop.Route.Target.Kind() == network.KindPeering && !hasLocalSource:
			t.doubtful = true
		}
		if hop.Enters.ID != "" {
			in = hop.Enters
			hasLocalSource = false
		}
	}
	return t
}

// then returns the translation of two parts of a path together.
func (t translation) then(later translation) translation {
	return translation{first: cmp.Or(t.first, later.first), last: cmp.Or(later.last, t.last), doubtful: t.doubtful || later.doubtful}
}

package why

import (
	"slices"

	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/reach"
)

// way is a leg's hops from some route table to the far VPC, or to where the packet is stopped or lost from sight.
type way struct {
	hops []Hop
	carrier
	// arrived says that the last hop delivers the packet into the far VPC.
	arrived bool
	// translated says that the packet gets another source address on the way.
	translated bool
}

// carrier is what takes a packet from one VPC to the other, as far as security groups care.
type carrier struct {
	// noGroups says, by direction, why a rule that names a group of the other VPC does not work over it.
	noGroups [2]string
}

func withoutGroups(why string) carrier { return carrier{noGroups: [2]string{why, why}} }

// only returns a way that does not arrive.
func only(hops ...Hop) way { return way{hops: hops} }

// after returns the way with earlier hops put before it.
func (w way) after(earlier ...Hop) way {
	w.hops = slices.Concat(earlier, w.hops)
	return w
}

func (w way) stopped() bool {
	return slices.ContainsFunc(w.hops, func(h Hop) bool { return h.Verdict == Stopped })
}

// trouble returns the last hop that stops the packet or cannot be judged.
func (w way) trouble() (hop Hop, found bool) {
	for _, h := range slices.Backward(w.hops) {
		if h.Verdict != Flows {
			return h, true
		}
	}
	return Hop{}, false
}

// likeliest picks, of the ways that a packet may take, the one on which it is most likely to get through.
// A translated way comes first, because the destination's filters cannot rule it out.
func likeliest(ways []way) way {
	hope := func(w way) int {
		switch {
		case w.stopped():
			return 0
		case !w.arrived:
			return 1
		case !w.translated:
			return 2
		}
		return 3
	}
	return slices.MaxFunc(ways, func(a, b way) int { return hope(a) - hope(b) })
}

// position is how far a packet has come along the paths that reach found for it.
type position struct {
	// paths are those that agree up to and including the hop with the index `at`. There is at least one.
	paths []reach.Path
	at    int
	// in is the VPC that the packet is in or has last left. Its subnet is empty if that is not known.
	in *end
	// detour is set once the packet has been sent to something that forwards. It advises on the direct way.
	detour func() Advice
	// inspected says that the detour is for a firewall, which no advice may skip.
	inspected  bool
	translated bool
}

func (p position) hop() reach.Hop { return p.paths[0].Hops[p.at] }

// detouring records the advice on the direct way, unless the packet has left that way before.
func (p position) detouring(direct func() Advice) position {
	if p.detour == nil {
		p.detour = direct
	}
	return p
}

// ends reports whether no table follows this hop.
func (p position) ends() bool { return len(p.nextTables()) == 0 }

// nextTables returns the tables that the packet may meet after this hop.
func (p position) nextTables() []network.ID {
	var tables []network.ID
	for _, path := range p.paths {
		if len(path.Hops) > p.at+1 && !slices.Contains(tables, path.Hops[p.at+1].Table.ID) {
			tables = append(tables, path.Hops[p.at+1].Table.ID)
		}
	}
	return tables
}

// onTo moves the packet to a table. That fails if the table is not among nextTables.
func (p position) onTo(table network.ID) (_ position, found bool) {
	p.at++
	p.paths = list.Where(p.paths, func(path reach.Path) bool { return len(path.Hops) > p.at && path.Hops[p.at].Table.ID == table })
	return p, len(p.paths) > 0
}

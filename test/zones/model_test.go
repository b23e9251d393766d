package zones

import (
	"slices"
	"strings"
	"time"

	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
)

// model works out each pair's stance from what people have written, and keeps those since the last rest.
type model struct {
	vpcs   []*vpc
	zones  []*zone
	design design
	// shut are the accounts whose role denies Route 53.
	shut map[network.Account]bool
	// places are the OUs that each account has been in since the last rest. Peerage learns of a move only by a sweep.
	places map[network.Account][]network.Unit
	// seats say whether a VPC is admitted to a segment. Zones follow the attachment, so a change leaves that in doubt until the next rest.
	seats   map[seat]truth
	links   map[pair]*notes
	moments []moment
}

type seat struct {
	vpc     *vpc
	segment string
}

// notes are what the model remembers of one pair.
type notes struct {
	approved, standsIn, rejected, paused truth
	// restedOn says which grounds the link had when it was last connected at rest, and has had ever since but for slips.
	restedOn [4]bool
	// ownsAssociation and ownsAuthorization say whether Peerage made the one that is there.
	ownsAssociation, ownsAuthorization truth
	authorizedByHand                   bool
}

type moment struct {
	since   time.Time
	stances map[pair]stance
}

func (m *model) pairs() (all []pair) {
	for _, v := range m.vpcs {
		for _, z := range m.zones {
			all = append(all, pair{v, z})
		}
	}
	return all
}

func (m *model) notes(p pair) *notes {
	if m.links[p] == nil {
		m.links[p] = &notes{}
	}
	return m.links[p]
}

// observe is called after anything that people do.
func (m *model) observe(now time.Time) {
	for _, v := range m.vpcs {
		for _, name := range segments {
			m.seats[seat{v, name}] = either(m.seats[seat{v, name}], m.admitted(v, name))
		}
	}
	stances := map[pair]stance{}
	for _, p := range m.pairs() {
		s, n := m.stance(p), m.notes(p)
		for i, g := range s.grounds() {
			n.restedOn[i] = n.restedOn[i] && g[sheltered] == yes
		}
		if s.wanted(sheltered) != yes { // an approval ends with its link
			n.approved = min(n.approved, maybe)
			n.standsIn = min(n.standsIn, maybe)
		}
		stances[p] = m.stance(p)
	}
	m.moments = append(m.moments, moment{since: now, stances: stances})
}

// catchUp is for when the sweeps have seen everything.
func (m *model) catchUp(now time.Time) {
	for account, places := range m.places {
		m.places[account] = places[len(places)-1:]
	}
	for s := range m.seats {
		if !s.vpc.segmentMistyped {
			m.seats[s] = m.admitted(s.vpc, s.segment)
		}
		s.vpc.seatedIn = s.vpc.table()
	}
	m.moments = nil
	m.observe(now)
}

// during blends a pair's stances between two times. Times before the last rest count as that rest.
func (m *model) during(p pair, from, to time.Time) stance {
	var found []stance
	for i, at := range m.moments {
		s, known := at.stances[p]
		over := i+1 < len(m.moments) && m.moments[i+1].since.Before(from)
		if known && !over && (len(found) == 0 || !at.since.After(to)) {
			found = append(found, s)
		}
	}
	blended := found[0]
	for _, s := range found[1:] {
		blended = blended.blend(s)
	}
	return blended
}

func (m *model) stance(p pair) stance {
	n := m.notes(p)
	s := stance{
		asks: m.asks(p), entry: m.entry(p), segment: m.segment(p), allows: m.allows(p),
		allowRule: m.ruled("allow", p), denyRule: m.ruled("deny", p), approveRule: m.ruled("approve", p),
		approved: n.approved, standsIn: n.standsIn, rejected: n.rejected, paused: n.paused,
		gone:     is(!p.vpc.Exists() || !p.zone.Exists()),
		disabled: is(p.vpc.Tags()["peerage:enabled"] == "false" || p.zone.Tags()["peerage:enabled"] == "false"),
		mistyped: is(p.vpc.asksMistyped),
		reseated: min(m.admitted(p.vpc, p.vpc.seatedIn), is(!p.vpc.segmentMistyped), m.names(p.zone, m.design.segments[p.vpc.seatedIn].zones...)[clean]),
	}
	for i, g := range s.grounds() {
		switch {
		case n.restedOn[i]:
		case m.shut[p.zone.Account] && (g == &s.allows || m.shut[p.vpc.Account]):
			// What cannot be read counts as it last was. So a new consent may go unseen, and a new name if neither account shows the zone.
			g[sheltered] = min(g[clean], maybe)
		default:
			g[sheltered] = g[clean]
		}
	}
	return s
}

var slip = ground{sheltered: yes, generous: yes}

func plainly(t truth) ground { return ground{t, t, t} }

func (g ground) or(other ground) ground {
	return ground{max(g[0], other[0]), max(g[1], other[1]), max(g[2], other[2])}
}

func (g ground) and(other ground) ground {
	return ground{min(g[0], other[0]), min(g[1], other[1]), min(g[2], other[2])}
}

// names says whether any of the references names a zone. One that fits but is ambiguous, or has the wrong account and finds nothing, is a slip.
func (m *model) names(z *zone, refs ...reference) (g ground) {
	for _, ref := range refs {
		fits := func(z *zone) bool { return z.Private && z.Exists() && (z.ID == ref.id || z.Name == ref.name) }
		found := list.Where(m.zones, func(z *zone) bool { return fits(z) && z.Account == ref.account })
		switch {
		case !fits(z):
		case len(found) != 1 && (z.Account == ref.account || len(found) == 0):
			g = g.or(slip)
		case len(found) != 1:
			g = g.or(ground{generous: yes})
		case found[0] == z:
			g = plainly(yes)
		}
	}
	return g
}

func (m *model) asks(p pair) ground {
	if p.vpc.asksMistyped {
		return slip
	}
	return m.names(p.zone, p.vpc.asks...)
}

func (m *model) allows(p pair) ground {
	if p.zone.mistyped {
		return slip
	}
	return plainly(m.among(p.zone.allows, p.vpc.Place))
}

func (m *model) entry(p pair) (g ground) {
	for _, e := range m.design.entries {
		if e.names(p.vpc) {
			g = g.or(m.names(p.zone, e.zone))
		}
	}
	return g
}

func (m *model) segment(p pair) (g ground) {
	for name, s := range m.design.segments {
		seated := plainly(m.seats[seat{p.vpc, name}])
		if p.vpc.segmentMistyped && p.vpc.segment == name && seated[clean] == yes {
			seated[clean] = maybe
		}
		g = g.or(seated.and(m.names(p.zone, s.zones...)))
	}
	return g
}

// admitted goes by the tag as it was meant, because a typo leaves an attachment where it is.
func (m *model) admitted(v *vpc, name string) truth {
	enabled := v.Exists() && v.Tags()["peerage:enabled"] != "false"
	return min(is(enabled && v.segment == name), m.among(m.design.segments[name].allow, v.Place))
}

func (m *model) among(principals []string, at network.Place) (t truth) {
	for _, principal := range principals {
		t = max(t, m.covers(principal, at))
	}
	return t
}

func (m *model) covers(principal string, at network.Place) truth {
	if !strings.HasPrefix(principal, "ou-") {
		return is(principal == string(at.Account) || principal == at.String())
	}
	places := m.places[at.Account]
	return either(is(slices.Contains(places, network.Unit(principal))), is(len(list.Except(places, []network.Unit{network.Unit(principal)})) == 0))
}

func (m *model) ruled(effect string, p pair) (t truth) {
	for _, r := range m.design.rules {
		if r.effect == effect && (r.kind == "" || r.kind == "zone") {
			one, other := r.between[0], r.between[1]
			t = max(t, min(m.covers(one, p.vpc.Place), m.covers(other, p.zone.Place)), min(m.covers(other, p.vpc.Place), m.covers(one, p.zone.Place)))
		}
	}
	return t
}

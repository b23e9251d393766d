package zones

// truth is maybe where Peerage may rightly have seen either answer: a stale read, an order under way, or a move that no sweep has met.
type truth int

const (
	no truth = iota
	maybe
	yes
)

func is(b bool) truth {
	if b {
		return yes
	}
	return no
}

func not(t truth) truth { return yes - t }

// either is for something that has had both values.
func either(a, b truth) truth {
	if a == b {
		return a
	}
	return maybe
}

// ground is one thing that speaks for a link, such as the VPC's tag, under three readings of slips and ambiguous names.
type ground [3]truth

type reading int

const (
	// clean counts no slip. Only this reading lets a link be made.
	clean reading = iota
	// sheltered also counts a slip that has taken the place of what a connected link rested on. It keeps a link.
	sheltered
	// generous counts every slip. A link that even this reading does not want has to go.
	generous
)

// stance is all that bears on one pair.
type stance struct {
	asks, entry, segment, allows         ground
	allowRule, denyRule, approveRule     truth
	approved, standsIn, rejected, paused truth
	gone, disabled, mistyped             truth
	// reseated says that the VPC is admitted to the segment that it was in at the last rest, whatever came between, and that this lists the zone.
	reseated truth
}

func (s *stance) grounds() []*ground { return []*ground{&s.asks, &s.entry, &s.segment, &s.allows} }

func (s *stance) truths() []*truth {
	all := []*truth{&s.allowRule, &s.denyRule, &s.approveRule, &s.approved, &s.standsIn, &s.rejected, &s.paused, &s.gone, &s.disabled, &s.mistyped, &s.reseated}
	for _, g := range s.grounds() {
		all = append(all, &g[clean], &g[sheltered], &g[generous])
	}
	return all
}

// blend goes fact by fact, because a plan's reads are not made at one moment.
func (s stance) blend(other stance) stance {
	theirs := other.truths()
	for i, mine := range s.truths() {
		*mine = either(*mine, *theirs[i])
	}
	return s
}

func (s stance) declared(r reading) truth { return max(s.entry[r], s.segment[r]) }

func (s stance) wished(r reading) truth { return max(s.asks[r], s.declared(r)) }

func (s stance) consented(r reading) truth {
	return max(s.declared(r), min(s.asks[r], max(s.allows[r], s.allowRule)))
}

// endsAtOnce is what removes a link with no grace period.
func (s stance) endsAtOnce() truth { return max(s.gone, s.disabled, s.denyRule, s.rejected) }

// wanted says whether a live association stays.
func (s stance) wanted(r reading) truth {
	return min(s.wished(r), max(s.consented(r), s.standsIn), not(s.endsAtOnce()))
}

// permitted says whether an association may be made.
func (s stance) permitted() truth {
	return min(s.wanted(clean), max(not(s.approveRule), s.approved), not(s.paused), not(s.mistyped))
}

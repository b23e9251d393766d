package link

import "slices"

// An item is written in the oldest ledger format in which no release can misread it, so that a rollback stays possible.
const (
	firstFormat = 1
	// networksFormat has gateway peerings, routes that lead through other attachments, and claims that are Expected.
	networksFormat = 2
	// zonesFormat has the links of hosted zones, and their notices.
	zonesFormat = 3
)

// Format returns the ledger format that the record needs.
func (r *Record) Format() int64 {
	expects := slices.ContainsFunc(r.Claims, func(c Claim) bool { return c.Stage == Expected })
	if r.Memory.Placement.isIndirect() || expects {
		return networksFormat
	}
	return r.Key.format()
}

// Format returns the ledger format that the entry needs.
func (e Entry) Format() int64 {
	if e.Uses.Placement.isIndirect() || len(e.Uses.Expects) > 0 {
		return networksFormat
	}
	return e.Key.format()
}

func (k Key) format() int64 { return max(firstFormat, k.Kind.Info().format) }

func (p *Placement) isIndirect() bool {
	return p != nil && (len(p.Abroad) > 0 || len(p.Through) > 0 || p.Forwards)
}

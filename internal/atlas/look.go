package atlas

import (
	"slices"

	"github.com/peerage/peerage/internal/audit"
	"github.com/peerage/peerage/internal/link"
)

// look is how a state is drawn. The mark and the dashes tell states apart without colour.
type look struct {
	State  link.State `json:"state"`
	Colour string     `json:"colour"`
	Dash   string     `json:"dash"`
	Mark   string     `json:"mark"`
}

var looks = []look{
	{link.Connected, "#15803d", "", ""},
	{link.Working, "#2563eb", "8 3", "…"},
	{link.Waiting, "#0e7490", "2 5", "‖"},
	{link.Removing, "#7c3aed", "5 7", "−"},
	{link.Degraded, "#b45309", "14 3", "~"},
	{link.NeedsApproval, "#a21caf", "6 4", "?"},
	{link.Blocked, "#dc2626", "10 3 2 3", "!"},
	{link.Denied, "#9f1239", "3 6", "×"},
	{Unmanaged, "#64748b", "2 4", "u"},
}

func lookOf(state link.State) look {
	if i := slices.IndexFunc(looks, func(l look) bool { return l.State == state }); i >= 0 {
		return looks[i]
	}
	return looks[len(looks)-1]
}

// urgentColour is that of a line which carries what should not flow, whatever its state.
const urgentColour = "#dc2626"

func (e Edge) look() look {
	l := lookOf(e.State)
	if slices.ContainsFunc(e.Flaws, func(f Flaw) bool { return isBreach(audit.Kind(f.Kind)) }) {
		l.Colour = urgentColour
	}
	return l
}

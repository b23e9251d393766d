package link

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/peerage/peerage/internal/intent"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
)

// Status is the value of a VPC's peerage-status tag.
type Status struct {
	State            State
	Connected, Total int
	Digest           string
	Reason           string
}

const maxTagValue = 256

// DigestOf stands for a VPC's own peerage: tags, its blocks and its tables' ids.
func DigestOf(vpc network.VPC, tables []network.Table) string {
	var parts []string
	for key, value := range intent.Own(vpc.Tags) {
		parts = append(parts, key+"\x01"+value)
	}
	for _, block := range vpc.Blocks {
		parts = append(parts, block.String())
	}
	for _, table := range tables {
		parts = append(parts, string(table.ID))
	}
	slices.Sort(parts)
	return Digest(parts...)[:8]
}

// InStatus reports whether the link counts in the VPC's status tag.
func (e Entry) InStatus() bool { return !e.View.Bystander }

// StatusOf sums up a VPC's links, given in the order of their ids.
func StatusOf(vpc network.VPC, entries []Entry, digest string) Status {
	s := Status{Digest: digest}
	worst := Entry{State: Connected}
	for _, e := range list.Where(entries, Entry.InStatus) {
		if e.Key.Form != FormBadTag {
			s.Total++
		}
		if e.State == Connected {
			s.Connected++
		}
		// Of two that are equally bad, one with its whole reason tells the owner more. It may well be the cause of the other.
		saysMore := e.State == worst.State && worst.View.Reason != "" && e.View.Reason == ""
		if e.State.Worse(worst.State) || saysMore {
			worst = e
		}
	}
	s.State = worst.State
	s.Reason = cmp.Or(worst.View.Reason, conceal(worst.Reason, peersOf(vpc.Place, entries), vpc.Blocks))
	return s
}

// String returns the tag's value, in printable ASCII and cut to fit.
func (s Status) String() string {
	text := strings.Map(func(r rune) rune {
		if r < ' ' || r > '~' {
			return '?'
		}
		return r
	}, fmt.Sprintf("%s %d/%d %s %s", s.State, s.Connected, s.Total, s.Digest, s.Reason))
	if len(text) > maxTagValue {
		text = text[:maxTagValue-3] + "..."
	}
	return strings.TrimSpace(text)
}

// ParseStatus reads the tag's value.
func ParseStatus(value string) (s Status, ok bool) {
	if _, err := fmt.Sscanf(value, "%s %d/%d %s", &s.State, &s.Connected, &s.Total, &s.Digest); err != nil {
		return Status{}, false
	}
	if fields := strings.SplitN(value, " ", 4); len(fields) == 4 {
		s.Reason = fields[3]
	}
	return s, slices.Contains(States, s.State)
}

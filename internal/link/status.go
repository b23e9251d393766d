package link

import (
	"cmp"
	"fmt"
	"regexp"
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
	// Parts is the digest of the tags on the VPC's subnets and groups. An earlier release writes none, and reads it as the end of the reason.
	Parts  string
	Reason string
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

// PartsDigestOf stands for the peerage: tags of a VPC's subnets and of its owner's groups. It leaves out copies of the VPC's own, which do nothing.
func PartsDigestOf(vpc network.VPC, subnets []network.Subnet, groups []network.Group) string {
	var parts []string
	add := func(on network.ID, tags network.Tags) {
		for key, value := range intent.Own(tags) {
			if own, has := vpc.Tags[key]; !has || own != value {
				parts = append(parts, string(on)+"\x01"+key+"\x01"+value)
			}
		}
	}
	for _, subnet := range subnets {
		add(subnet.ID, subnet.Tags)
	}
	for _, group := range groups {
		if group.Participant == "" {
			add(group.ID, group.Tags)
		}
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
		if e.State == Connected && e.View.Lacks {
			e.State = Degraded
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
	ending := ""
	if s.Parts != "" {
		ending = " [parts " + s.Parts + "]"
	}
	if room := maxTagValue - len(ending); len(text) > room {
		text = text[:room-3] + "..."
	}
	return strings.TrimSpace(text) + ending
}

var partsForm = regexp.MustCompile(` \[parts ([0-9a-f]{8})\]$`)

// ParseStatus reads the tag's value.
func ParseStatus(value string) (s Status, ok bool) {
	if m := partsForm.FindStringSubmatch(value); m != nil {
		s.Parts = m[1]
		value = strings.TrimSuffix(value, m[0])
	}
	if _, err := fmt.Sscanf(value, "%s %d/%d %s", &s.State, &s.Connected, &s.Total, &s.Digest); err != nil {
		return Status{}, false
	}
	if fields := strings.SplitN(value, " ", 4); len(fields) == 4 {
		s.Reason = fields[3]
	}
	return s, slices.Contains(States, s.State)
}

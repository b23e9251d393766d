package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/aws/smithy-go"

	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/orgfile"
	"github.com/peerage/peerage/internal/strictyaml"
)

// loader builds an organization from a file. The file's document keeps the first fault, and
// the loader's readers return a harmless value after one, so that the building needs few checks.
type loader struct {
	*Org
	root    strictyaml.Node
	managed map[network.Account]bool
	regions map[network.Region]int // with the line that first names each
	// copied says that the file is a snapshot. What AWS has shown is not held to the sandbox's idea of AWS's rules.
	copied bool
	// unchanging has the parts of the file that no command changes.
	unchanging  orgfile.File
	directories map[any]*directory              // by a pointer to the list
	addresses   map[*Subnet]map[netip.Addr]bool // those that the file gives
	// unfinished is what AWS had under way.
	unfinished []pendingChange
}

func (l *loader) failed() bool { return l.root.Failed() }

func (l *loader) fail(at word, format string, args ...any) { at.node.Fail(format, args...) }

// check reports a refusal by the simulated AWS, which gives a cause but no fix.
func (l *loader) check(at word, err error, fix string) {
	if err == nil {
		return
	}
	cause := err.Error()
	if refusal, ok := errors.AsType[smithy.APIError](err); ok {
		cause = refusal.ErrorMessage()
	}
	l.fail(at, "%s; %s", strings.TrimSuffix(cause, "."), fix)
}

var (
	regionName = regexp.MustCompile(`^[a-z]{2,4}(-[a-z]+)+-\d+$`)
	resourceID = regexp.MustCompile(`^[a-z-]+-([0-9a-f]{8}|[0-9a-f]{17})$`)
	unitID     = regexp.MustCompile(`^ou-[a-z0-9]{4,32}-[a-z0-9]{8,32}$`)
	orgID      = regexp.MustCompile(`^o-[a-z0-9]{10,32}$`)
	zoneLetter = regexp.MustCompile(`^[a-z]$`)
)

// match returns a value in lower case if it has the form, and the fallback, if there is one, for a missing value.
func (l *loader) match(w word, form *regexp.Regexp, fallback, what string) string {
	value := cmp.Or(strings.ToLower(strings.TrimSpace(w.text)), fallback)
	if !form.MatchString(value) {
		l.fail(w, "%s; write %s", pick(value == "", "a value is missing", fmt.Sprintf("%q is not valid", w.text)), what)
	}
	return value
}

func (l *loader) account(w word, fallback network.Account) network.Account {
	w.text = pick(len(w.text) == len("1111-1111-1111"), strings.ReplaceAll(w.text, "-", ""), w.text)
	return network.Account(l.match(w, accountID, string(fallback), "an account id of 12 digits"))
}

// scope reads where a resource is, and notes it for the default config.
func (l *loader) scope(account, region word, fallback network.Account) network.Scope {
	s := network.Scope{Account: l.account(account, fallback), Region: l.region(region, l.Region)}
	l.noteAccount(s.Account)
	if _, seen := l.regions[s.Region]; !seen {
		l.regions[s.Region] = region.node.Line()
	}
	return s
}

// noteAccount has the default config manage an account, unless the file lists it as external.
func (l *loader) noteAccount(id network.Account) {
	if _, listed := l.managed[id]; !listed {
		l.managed[id] = true
	}
}

func (l *loader) region(w word, fallback network.Region) network.Region {
	return network.Region(l.match(w, regionName, string(fallback), "a region such as eu-west-1"))
}

// newID returns the id that a new resource is given, or none.
func (l *loader) newID(w word, kind network.Kind) network.ID {
	id := network.ID(strings.ToLower(strings.TrimSpace(w.text)))
	switch {
	case id == "":
	case id.Kind() != kind || !l.isID(string(id)):
		l.fail(w, "%q is not valid; write %s- and 8 or 17 hex digits, or leave the id out", w.text, kind)
	case l.resources[id] != nil:
		l.fail(w, "%s is used twice; give each resource its own id", id)
	}
	return pick(!l.failed(), id, "")
}

// isID reports whether a text has the form of an id.
func (l *loader) isID(text string) bool {
	return resourceID.MatchString(text) || l.copied && network.ID(text).Kind() != ""
}

func (l *loader) tag(r *Resource, from fileResource) { l.tagIn(r, r.Scope, from) }

// tagIn sets the tags that one account and region sees.
func (l *loader) tagIn(r *Resource, s network.Scope, from fileResource) {
	r.setTags(s, r.merged(s, l.tags(from)), false)
}

func (l *loader) tags(from fileResource) network.Tags {
	tags := network.Tags{}
	for _, key := range slices.Sorted(maps.Keys(from.Tags)) {
		tags[key] = from.Tags[key].text
		if !l.copied {
			l.check(from.Tags[key], checkTag(key, tags[key]), "change or remove this tag")
		}
	}
	if from.Name.text != "" {
		tags["Name"] = from.Name.text
	}
	if !l.copied {
		l.check(word{node: from.TagsNode}, l.checkTagCount(tags), "remove some tags")
	}
	return tags
}

func (l *loader) flag(w word, fallback bool) bool {
	switch strings.ToLower(w.text) {
	case "true", "yes", "on":
		return true
	case "false", "no", "off":
		return false
	case "":
	default:
		l.fail(w, "%q is not valid; write true or false", w.text)
	}
	return fallback
}

func (l *loader) cidr(w word) netip.Prefix {
	p, err := netip.ParsePrefix(strings.TrimSpace(w.text))
	if err != nil {
		l.fail(w, "%q is not a range; write a cidr such as 10.1.0.0/16", w.text)
		return netip.MustParsePrefix("10.0.0.0/16")
	}
	if p != p.Masked() {
		l.fail(w, "%s has host bits set; write %s", p, p.Masked())
	}
	return p
}

// block reads the range of a VPC or subnet.
func (l *loader) block(w word) netip.Prefix {
	p := l.cidr(w)
	if usual := !isIPv6(p) && p.Bits() >= 16 && p.Bits() <= 28; !usual && !l.copied {
		l.fail(w, "%s is not valid; write an IPv4 range from /16 to /28, and ipv6: true for IPv6", p)
	}
	return p
}

// destination reads a range, or the id of a prefix list.
func (l *loader) destination(w word) network.Destination {
	// A snapshot lacks a list that could not be read.
	if id := network.ID(w.text); Find[*PrefixList](l.Org, id) != nil || l.copied && id.Kind() == network.KindPrefixList {
		return network.Destination{List: id}
	}
	return network.To(l.cidr(w))
}

// moment reads a time, and returns the fallback for a missing one.
func (l *loader) moment(w word, fallback time.Time) time.Time {
	if w.text == "" {
		return fallback
	}
	text := strings.Replace(strings.TrimSpace(w.text), " ", "T", 1)
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z0700"} {
		if at, err := time.Parse(layout, text); err == nil {
			return at.UTC()
		}
	}
	l.fail(w, "%q is not a time; write one such as 2026-03-04T09:00:00Z", w.text)
	return fallback
}

// number reads a whole number that fits in so many bits, and returns zero for a missing one.
func (l *loader) number(w word, bits int) int64 {
	n, err := strconv.ParseInt(cmp.Or(strings.TrimSpace(w.text), "0"), 10, bits)
	if err != nil {
		l.fail(w, "%q is not valid; write a whole number", w.text)
	}
	return n
}

// state reads one of AWS's words, and returns the first of them for a missing one. A snapshot may have any.
func state[State ~string](l *loader, w word, known ...State) State {
	value := cmp.Or(State(strings.TrimSpace(w.text)), known[0])
	if !slices.Contains(known, value) && !l.copied {
		l.fail(w, "%q is not valid; write one of %s", w.text, list.Text(known))
	}
	return value
}

// owner reads an account that may be missing.
func (l *loader) owner(w word) network.Account {
	if w.text == "" {
		return ""
	}
	return l.account(w, "")
}

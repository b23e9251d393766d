package sandbox

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/peerage/peerage/internal/network"
)

// rule reads a rule. In a snapshot, its ports are taken as AWS showed them.
func (l *loader) rule(text string) (network.Rule, error) {
	if l.copied {
		return splitRule(text)
	}
	return parseRule(text)
}

func (l *loader) addGroup(v *VPC, f fileGroup) {
	g := v.newGroup(l.newID(f.Resource.ID, network.KindGroup), "")
	g.participant = l.owner(f.Owner)
	l.tag(&g.Resource, f.Resource)
	if !l.flag(f.DefaultRules, true) {
		g.rules.now = nil
	}
	has := map[network.Rule]bool{}
	for _, r := range g.rules.now {
		has[r.Rule] = true
	}
	build(l, f.Rules, func(w word) {
		text, description, _ := strings.Cut(w.text, " (")
		r, err := l.rule(text)
		if err != nil {
			l.fail(w, "%v", err)
		}
		if !has[r] {
			g.rules.now = append(g.rules.now, Rule{network.GroupRule{Rule: r, Description: strings.TrimSuffix(description, ")")}, ByOwner})
		}
		has[r] = true
	})
}

// addACL makes an ACL with exactly these entries.
func (l *loader) addACL(v *VPC, f fileACL) {
	acl := &ACL{vpc: v}
	l.add(acl, v.Scope, kindACL, l.newID(f.ID, kindACL))
	v.acls = append(v.acls, acl)
	build(l, f.Entries, func(w word) {
		digits, rest, _ := strings.Cut(w.text, " ")
		number, err := strconv.ParseInt(digits, 10, 32)
		if err != nil {
			l.fail(w, "%q has no number; write an entry like \"100 allow all from 0.0.0.0/0\"", w.text)
		}
		acl.entries = append(acl.entries, l.aclEntry(w, rest, int32(number)))
	})
	slices.SortStableFunc(acl.entries, func(a, b ACLEntry) int { return cmp.Compare(a.Number, b.Number) })
	build(l, f.Subnets, func(w word) {
		if s := l.subnetOf(v, w); s != nil {
			s.acl = acl
		}
	})
}

// aclEntry reads the part of a word that follows any number.
func (l *loader) aclEntry(w word, text string, number int32) ACLEntry {
	action, rest, _ := strings.Cut(strings.ToLower(text), " ")
	r, err := l.rule(rest)
	if err != nil || r.Peer != "" || !slices.Contains([]string{"allow", "deny"}, action) {
		l.fail(w, "%q is not an ACL entry; write one like \"deny tcp/5432 from 10.1.0.0/16\" or \"allow all to 0.0.0.0/0\"", w.text)
	}
	return ACLEntry{Number: number, Egress: r.Egress, Allow: action == "allow", Ports: r.Ports, Range: r.Range}
}

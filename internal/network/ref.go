package network

import "strings"

// Tag is one condition of a selector.
type Tag struct{ Key, Value string }

// Selector picks the resources that have all of its tags, matched exactly.
type Selector []Tag

// Matches reports whether the tags meet every condition. An empty selector matches nothing.
func (s Selector) Matches(tags Tags) bool {
	for _, want := range s {
		if value, ok := tags[want.Key]; !ok || value != want.Value {
			return false
		}
	}
	return len(s) > 0
}

func (s Selector) String() string {
	parts := make([]string, len(s))
	for i, tag := range s {
		parts[i] = tag.Key + "=" + tag.Value
	}
	return strings.Join(parts, "+")
}

// Ref is a reference as a user wrote it. It has an ID or a Selector; Account and Region may be empty.
type Ref struct {
	Account  Account
	Region   Region
	ID       ID
	Selector Selector
}

// Within reports whether the reference's account and region, where given, are the scope's.
func (r Ref) Within(s Scope) bool {
	return (r.Account == "" || r.Account == s.Account) && (r.Region == "" || r.Region == s.Region)
}

// Names reports whether this is a reference by id to that place.
func (r Ref) Names(p Place) bool { return r.ID != "" && r.ID == p.ID && r.Within(p.Scope) }

// Fits reports whether the reference names a VPC, by its id or by a selector.
func (r Ref) Fits(vpc VPC) bool {
	return r.Names(vpc.Place) || (r.Within(vpc.Scope) && r.Selector.Matches(vpc.Tags))
}

func (r Ref) String() string {
	text := string(r.ID) + r.Selector.String()
	if r.Region != "" {
		text = string(r.Region) + "/" + text
	}
	if r.Account != "" {
		text = string(r.Account) + "/" + text
	}
	return text
}

// Principal is who a consent, share or policy rule is about. Exactly one field is set.
type Principal struct {
	Anyone  bool // "*"
	Account Account
	Unit    Unit
	VPC     Ref // by id
}

func (p Principal) String() string {
	if p.Anyone {
		return "*"
	}
	return string(p.Account) + string(p.Unit) + p.VPC.String()
}

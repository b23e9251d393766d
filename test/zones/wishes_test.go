package zones

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/test/rig"
)

// This file has what people write, as data, and spells it as tags and a config.

var (
	owners   = []network.Account{rig.A, rig.B, rig.C}
	units    = []network.Unit{"ou-ab12-11111111", "ou-ab12-22222222"}
	segments = []string{"prod", "dev"}
)

// networkAccount has the gateway. No rule names it and no segment propagates, so the policy never touches an attachment.
const networkAccount network.Account = "444444444444"

// vpc is a VPC with what its tags are meant to say.
type vpc struct {
	*sandbox.VPC
	asks    []reference
	segment string
	// asksMistyped and segmentMistyped say that the tag now has a malformed value in the place of that.
	asksMistyped, segmentMistyped bool
	lacksDNS                      bool
	// inTable is when its attachment was last seen in a segment's table.
	lastInTable time.Time
	// seatedIn is the segment that it was in at the last rest, unless its attachment has been taken out of that table since.
	seatedIn string
}

// zone is a hosted zone with what its tags are meant to say.
type zone struct {
	*sandbox.Zone
	// first is the VPC that a private zone was made with. Nobody asks for anything in it.
	first    *sandbox.VPC
	allows   []string
	mistyped bool
}

// pair stands for one link.
type pair struct {
	vpc  *vpc
	zone *zone
}

func (p pair) String() string {
	return fmt.Sprintf("%s in %s (%s)", p.vpc.Place, p.zone.Place, p.zone.Name)
}

func (p pair) associated() bool { return p.zone.Answers(p.vpc.VPC) }

func (p pair) authorized() bool {
	return p.zone.Exists() && slices.Contains(p.zone.Authorized(), network.InZone(p.vpc.Place))
}

// reference names a zone by its name or by its id.
type reference struct {
	account network.Account
	name    string
	id      network.ID
}

func byName(z *zone) reference { return reference{account: z.Account, name: z.Name} }
func byID(z *zone) reference   { return reference{account: z.Account, id: z.ID} }

func (r reference) String() string { return fmt.Sprintf("%s/%s%s", r.account, r.name, r.id) }

func (v *vpc) ask(refs ...reference) {
	v.asks = refs
	v.asksMistyped = false
	if len(refs) == 0 {
		v.Untag("peerage:zones")
		return
	}
	// A zone of the VPC's own account is named without the account.
	v.Tag("peerage:zones", strings.ReplaceAll(strings.Join(list.Texts(refs), " "), string(v.Account)+"/", ""))
}

func (v *vpc) join(segment string) {
	v.segment = segment
	v.segmentMistyped = false
	if segment == "" {
		v.Untag("peerage:transit")
		return
	}
	v.Tag("peerage:transit", "core/"+segment)
}

func (z *zone) allow(principals ...string) {
	z.allows = principals
	z.mistyped = false
	if len(principals) == 0 {
		z.Untag("peerage:allow")
		return
	}
	z.Tag("peerage:allow", strings.Join(principals, " "))
}

// design is one config.
type design struct {
	grace       time.Duration
	maxRemovals int
	entries     []entry
	rules       []rule
	segments    map[string]segment
}

// entry is one of `zones`. It names one VPC, or if that is nil, those of an account that have Env=prod.
type entry struct {
	zone    reference
	vpc     *vpc
	account network.Account
}

func (e entry) names(v *vpc) bool {
	selected := e.vpc == nil && e.account == v.Account && v.Tags()["Env"] == "prod"
	return selected || e.vpc == v
}

type rule struct {
	effect  string
	between [2]string
	// kind is empty for a rule that covers every kind.
	kind string
}

type segment struct {
	allow []string
	zones []reference
}

func quoted(items []string) string {
	if len(items) == 0 {
		return "[]"
	}
	return `["` + strings.Join(items, `", "`) + `"]`
}

func (e entry) String() string {
	vpcs := string(e.account) + "/Env=prod"
	if e.vpc != nil {
		vpcs = e.vpc.Ref()
	}
	return fmt.Sprintf("{zone: %q, vpcs: [%q]}", e.zone, vpcs)
}

func (r rule) String() string {
	text := fmt.Sprintf("between: %s, effect: %s", quoted(r.between[:]), r.effect)
	if r.kind != "" {
		text += ", kind: " + r.kind
	}
	return "{" + text + "}"
}

func (d design) yaml(gateway *sandbox.Gateway) []string {
	lines := []string{
		"organization: {id: o-ab12cd34ef}",
		fmt.Sprintf("timing: {grace: %ds}", int(d.grace.Seconds())),
		fmt.Sprintf("maxRemovals: %d", d.maxRemovals),
		fmt.Sprintf("zones: [%s]", list.Text(d.entries)),
		fmt.Sprintf("policy: [%s]", list.Text(d.rules)),
	}
	if gateway == nil {
		return lines
	}
	transit := fmt.Sprintf("transit:\n  core:\n    gateways: [%s]\n    segments:", gateway.Ref())
	for _, name := range segments {
		s := d.segments[name]
		transit += fmt.Sprintf("\n      %s: {propagate: [], allow: %s, zones: %s}", name, quoted(s.allow), quoted(list.Texts(s.zones)))
	}
	return append(lines, transit)
}

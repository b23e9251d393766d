package link

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/peerage/peerage/internal/intent"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
)

// ID names a link: its kind and 12 hex digits. The same link always gets the same id.
type ID string

// Form says what a key stands for.
type Form int

// The forms. The last three are notices: they own nothing in AWS, and only report why a wish did not become a link.
const (
	// FormJoin is an ordinary link, which joins a VPC to something.
	FormJoin Form = iota
	// FormStaticRoutes owns the static routes that the config gives a gateway.
	FormStaticRoutes
	// FormBadTag reports a tag that cannot be understood.
	FormBadTag
	// FormUnmetTag reports a tag that names something which was not found.
	FormUnmetTag
	// FormUnmetDeclaration reports the same of an entry in the config, or of a manual start.
	FormUnmetDeclaration
)

// Key says what a link joins. Make one with the functions below, which set its Form.
type Key struct {
	Kind Kind `json:"kind"`
	Form Form `json:"-"`
	// Ends are a peering's two VPCs in order, or the one VPC of any other link or notice that has one.
	Ends    []network.Place `json:"ends,omitempty"`
	Gateway network.Place   `json:"gateway,omitzero"`
	// Gateways are a gateway peering's two, in order. Such a link has no VPC.
	Gateways []network.Place `json:"gateways,omitempty"`
	Subnet   network.ID      `json:"subnet,omitempty"`
	// With is the account or OU that a subnet is shared with.
	With string `json:"with,omitempty"`
	// Zone is the hosted zone that a VPC is associated with.
	Zone network.Place `json:"zone,omitzero"`
	// Notice names the tag or entry that a notice is about. It is part of the id, so its wording never changes.
	Notice string `json:"notice,omitempty"`
	// Watch is the account or VPC id whose events may answer the notice.
	Watch string `json:"watch,omitempty"`
}

// Pair returns the key of the peering between two VPCs.
func Pair(a, b network.Place) Key {
	if a.Compare(b) > 0 {
		a, b = b, a
	}
	return Key{Kind: Peering, Ends: []network.Place{a, b}}
}

// Attach returns the key of a VPC's attachment to a gateway.
func Attach(vpc, gateway network.Place) Key {
	return Key{Kind: Transit, Ends: []network.Place{vpc}, Gateway: gateway}
}

// GatewayPair returns the key of the peering between two gateways.
func GatewayPair(a, b network.Place) Key {
	if a.Compare(b) > 0 {
		a, b = b, a
	}
	return Key{Kind: GatewayPeering, Gateways: []network.Place{a, b}}
}

// SubnetShare returns the key of a subnet's share with one account or OU.
func SubnetShare(vpc network.Place, subnet network.ID, with network.Principal) Key {
	return Key{Kind: Share, Ends: []network.Place{vpc}, Subnet: subnet, With: with.String()}
}

// InZone returns the key of a VPC's association with a hosted zone.
func InZone(vpc, zone network.Place) Key {
	return Key{Kind: Zone, Ends: []network.Place{vpc}, Zone: zone}
}

// StaticRoutes returns the key of a gateway's static routes.
func StaticRoutes(gateway network.Place) Key {
	return Key{Kind: Transit, Form: FormStaticRoutes, Gateway: gateway}
}

// The ledger does not store a key's Form. For a notice, it stores one of these at the start of the text.
const (
	badTagPrefix      = "tag "
	declarationPrefix = "declared "
)

// BadTag returns the key of the notice for a bad tag, which is on a VPC or on one of its subnets or groups.
func BadTag(vpc network.Place, on network.ID, tag intent.Source) Key {
	text := fmt.Sprintf("%s%q on %s", badTagPrefix, tag.Key, on)
	return Key{Kind: kindAskedBy(tag.Name), Form: FormBadTag, Ends: []network.Place{vpc}, Notice: text}
}

// straySuffix ends the text of a StrayTag's notice, where that of a BadTag has an id.
const straySuffix = " on subnets or groups"

// StrayTag returns the key of the one notice for a VPC key that is on any of a VPC's subnets and groups, and not on the VPC.
func StrayTag(vpc network.Place, tag intent.Source) Key {
	text := fmt.Sprintf("%s%q%s", badTagPrefix, tag.Key, straySuffix)
	return Key{Kind: kindAskedBy(tag.Name), Form: FormBadTag, Ends: []network.Place{vpc}, Notice: text}
}

// IsStrayTag reports whether the key is one that StrayTag returns.
func (k Key) IsStrayTag() bool {
	return k.Form == FormBadTag && strings.HasSuffix(k.Notice, straySuffix)
}

// UnmetTag returns the key of the notice for a VPC's tag that asks for something missing, such as `network core`.
func UnmetTag(kind Kind, vpc network.Place, missing string) Key {
	return Key{Kind: kind, Form: FormUnmetTag, Ends: []network.Place{vpc}, Notice: missing}
}

// UnmetDeclaration returns the key of the notice for something declared that cannot be found, such as `share of subnet-0abc1234`.
func UnmetDeclaration(kind Kind, missing string) Key {
	return Key{Kind: kind, Form: FormUnmetDeclaration, Notice: declarationPrefix + missing}
}

// UnmarshalJSON reads a key, and works out its Form.
func (k *Key) UnmarshalJSON(data []byte) error {
	type stored Key // has no methods, so that decoding it does not come back here
	if err := json.Unmarshal(data, (*stored)(k)); err != nil {
		return err
	}
	switch {
	case strings.HasPrefix(k.Notice, badTagPrefix):
		k.Form = FormBadTag
	case strings.HasPrefix(k.Notice, declarationPrefix):
		k.Form = FormUnmetDeclaration
	case k.Notice != "":
		k.Form = FormUnmetTag
	case k.Kind == Transit && len(k.Ends) == 0:
		k.Form = FormStaticRoutes
	default:
		k.Form = FormJoin
	}
	return nil
}

// ID returns the link's id. Ledgers and AWS tags contain ids, so this formula never changes.
func (k Key) ID() ID {
	parts := append(make([]string, 0, 6), k.Gateway.String(), string(k.Subnet), k.With, k.Notice)
	for _, places := range [][]network.Place{k.Ends, k.Gateways} {
		for _, end := range places {
			parts = append(parts, end.String())
		}
	}
	if k.Zone.ID != "" {
		parts = append(parts, k.Zone.String())
	}
	return ID(string(k.Kind) + "-" + Digest(parts...))
}

// Digest returns 12 hex digits that stand for the parts.
func Digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:6])
}

// IsNotice reports whether the key stands for a notice.
func (k Key) IsNotice() bool {
	return k.Form == FormBadTag || k.Form == FormUnmetTag || k.Form == FormUnmetDeclaration
}

// Valid reports whether this release knows the key's kind, and the key has the fields that its kind and form need.
func (k Key) Valid() bool {
	if !k.Kind.Known() {
		return false
	}
	switch k.Form {
	case FormJoin:
		return k.Kind.Info().wellFormed(k)
	case FormStaticRoutes:
		return k.Gateway.ID != ""
	case FormBadTag, FormUnmetTag:
		return len(k.Ends) == 1
	case FormUnmetDeclaration:
		return len(k.Ends) <= 1
	}
	return false
}

// VPC returns the link's first VPC, or the zero place if it has none.
func (k Key) VPC() network.Place {
	if len(k.Ends) == 0 {
		return network.Place{}
	}
	return k.Ends[0]
}

// Places returns the link's VPCs, and then its gateways or its zone.
func (k Key) Places() []network.Place {
	places := slices.Concat(k.Ends, k.Gateways)
	if k.Gateway.ID != "" {
		places = append(places, k.Gateway)
	}
	if k.Zone.ID != "" {
		places = append(places, k.Zone)
	}
	return places
}

// Near returns the first of the link's places, or the zero place if it has none.
func (k Key) Near() network.Place {
	if places := k.Places(); len(places) > 0 {
		return places[0]
	}
	return network.Place{}
}

// Accounts returns those of the link's places, each once.
func (k Key) Accounts() []network.Account {
	var accounts []network.Account
	for _, place := range k.Places() {
		if place.Account != "" && !slices.Contains(accounts, place.Account) {
			accounts = append(accounts, place.Account)
		}
	}
	return accounts
}

// Far returns what the link joins its near end to. There is none for static routes, a notice, or a key that is not valid.
func (k Key) Far() (far Far, ok bool) {
	if k.Form != FormJoin || !k.Valid() {
		return Far{}, false
	}
	return k.Kind.Info().far(k), true
}

// Queue returns the account whose rate of calls the link's run spends, or "" if its kind is not Queued. Links of one queue run one after another.
func (k Key) Queue() network.Account {
	if !k.Kind.Info().Queued {
		return ""
	}
	far, _ := k.Far()
	return cmp.Or(far.Place.Account, network.Account(k.Watch))
}

func (k Key) String() string {
	switch {
	case k.IsNotice() && len(k.Ends) > 0:
		return fmt.Sprintf("%s  %s", k.Ends[0], k.Notice)
	case k.IsNotice():
		return k.Notice
	case k.Form == FormStaticRoutes:
		return fmt.Sprintf("%s  static routes", k.Gateway)
	case !k.Valid():
		return fmt.Sprintf("unknown link of [%s]", list.Text(k.Ends))
	}
	return k.Kind.Info().describe(k)
}

// Same reports whether two keys name one link.
func (k Key) Same(o Key) bool {
	return k.Kind == o.Kind && slices.Equal(k.Ends, o.Ends) && k.Gateway == o.Gateway && slices.Equal(k.Gateways, o.Gateways) &&
		k.Subnet == o.Subnet && k.With == o.With && k.Zone == o.Zone && k.Notice == o.Notice
}

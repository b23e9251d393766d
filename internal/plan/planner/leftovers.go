package planner

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/plan"
	"github.com/peerage/peerage/internal/world"
)

// Leftover is something that a recovery does not claim, with the reason and the next step.
type Leftover struct {
	Link      link.ID  `json:"link,omitempty"`
	Resources []string `json:"resources"`
	Reason    string   `json:"reason"`
	Fix       string   `json:"fix"`
}

// RecoverAgain ends most next steps.
const RecoverAgain = "peerage recover --apply"

// notAdmitted explains why what has a link's tag is not claimed. `supposed` is the plan that took it for the link's.
// The next step goes by how a sweep would find the link as the ledger has it, since orders act on that.
func notAdmitted(w world.World, stored *link.Record, targets []string, supposed plan.Plan) Leftover {
	key := stored.Key
	asIs := byKind(w, &link.Record{Key: key, State: link.Removed, Orders: stored.Orders}, plan.Options{})
	left := Leftover{Link: key.ID(), Resources: targets}
	why := cmp.Or(supposed.Reason, "the link uses another connection")
	const byHand = "have its owner delete it, with its routes and rules"
	switch {
	case supposed.State == link.Blocked:
		left.Fix = "Fix that, and run again: " + RecoverAgain
	case asIs.State == link.Removed:
		why = "no tag and no entry of the config asks for it, or its VPC is disabled"
		left.Fix = fmt.Sprintf("To keep it, %s, and run again: %s. Otherwise %s, or take the tag %s off if another tool has it now", howToAsk(key), RecoverAgain, byHand, network.LinkTag)
	case asIs.State == link.Denied:
		why = asIs.Reason
		left.Fix = fmt.Sprintf("It is not claimed, so %s. If it is to stay, lift the denial and run again: %s", byHand, RecoverAgain)
	case asIs.State == link.NeedsApproval:
		why = asIs.Reason
		left.Fix = fmt.Sprintf("If it was approved, run: peerage sync, then: peerage approve %s, then: %s. Otherwise %s", key.ID(), RecoverAgain, byHand)
	default:
		why = cmp.Or(asIs.Reason, why)
		left.Fix = fmt.Sprintf("Once `peerage status` shows the link as connected, run again: %s", RecoverAgain)
	}
	left.Reason = fmt.Sprintf("%s: %s", key, why)
	return left
}

func howToAsk(key link.Key) string {
	if len(key.Ends) == 2 {
		return fmt.Sprintf("ask for it by a tag, in the config, or with: peerage connect %s %s", key.Ends[0], key.Ends[1])
	}
	return "ask for it by a tag or in the config"
}

func stillTagged(key link.Key, released []string) Leftover {
	return Leftover{
		Link: key.ID(), Resources: released, Reason: fmt.Sprintf("%s: it was released, but still has the tag %s", key, network.LinkTag),
		Fix: "Delete that tag, or a recovery without the link's history takes it back",
	}
}

// lostTags reports a connection that the record says Peerage made, and that is live without the link's tag.
// That is how a release looks to a ledger from before it.
func lostTags(w world.World, stored *link.Record, marks []mark) []Leftover {
	var left []Leftover
	for _, c := range stored.Claims {
		madeByUs := c.Type.Info().IsConnection && c.Stage == link.Made && c.Origin == link.Created
		isMarked := slices.ContainsFunc(marks, func(m mark) bool { return m.Target == c.Target })
		if !madeByUs || isMarked || !isLive(w, stored.Key, c) {
			continue
		}
		left = append(left, Leftover{
			Link: stored.Key.ID(), Resources: []string{c.Target},
			Reason: fmt.Sprintf("%s: the ledger claims it, but it has lost the tag %s, so it may have been released since the ledger was saved", stored.Key, network.LinkTag),
			Fix:    fmt.Sprintf("If so, run this before any sweep: peerage release %s. Otherwise tag it %s=%s in %s", stored.Key.ID(), network.LinkTag, stored.Key.ID(), c.Of.Scope),
		})
	}
	return left
}

func isLive(w world.World, key link.Key, c link.Claim) bool {
	if !w.Manages(c.Of.Scope) {
		return false
	}
	if c.Type == link.Attachment {
		attachments, _ := w.Facts.Attachments(c.Of)
		return slices.ContainsFunc(attachments, func(a network.Attachment) bool {
			return string(a.ID) == c.Target && a.State == network.AttachmentAvailable
		})
	}
	if c.Type == link.PeeringAttachment {
		sides, _ := w.Facts.GatewayPeerings(c.Of.Scope)
		return slices.ContainsFunc(sides, func(p network.GatewayPeering) bool { return string(p.ID) == c.Target && p.State.Live() })
	}
	between, _ := w.Facts.Between(c.Of, key.Ends[1-slices.Index(key.Ends, c.Of)])
	return slices.ContainsFunc(between, func(p network.Peering) bool { return string(p.ID) == c.Target && p.State.Live() })
}

// strays lists what leads to a link's own tagged connection, and is not claimed. A claim would have the next sweep remove it.
func strays(w world.World, record *link.Record, marks []mark, p plan.Plan) []Leftover {
	m, owned := list.Find(marks, func(m mark) bool { return record.Claims.OwnsConnection(network.ID(m.Target)) })
	if !owned {
		return nil
	}
	connection := network.ID(m.Target)
	targets := map[link.Resource]string{}
	for _, c := range record.Claims {
		targets[c.Resource] = c.Target
	}
	var names []string
	for _, c := range slices.Concat(routesOver(w, record.Key, connection), tablesOf(w, record.Key.Gateway, connection)) {
		if targets[c.Resource] != c.Target {
			names = append(names, fmt.Sprintf("%s of %s", c.Resource, c.Of))
		}
	}
	if len(names) == 0 {
		return nil
	}
	return []Leftover{{
		Link: record.Key.ID(), Resources: names,
		Reason: link.JoinReasons(fmt.Sprintf("each leads to %s, but the link does not ask for it as things are", connection), p.Reason),
		Fix:    "Each stays as it is, and is not removed with the link. Delete it, or have the link ask for it and run again: " + RecoverAgain,
	}}
}

// routesOver returns, as claims, the routes of a link's VPCs that point at its connection or gateway.
func routesOver(w world.World, key link.Key, connection network.ID) link.Claims {
	target := cmp.Or(key.Gateway.ID, connection)
	var routes link.Claims
	for _, end := range list.Where(key.Ends, func(end network.Place) bool { return w.Manages(end.Scope) }) {
		tables, _ := w.Facts.Tables(end) // failed reads are reported from the store
		for _, table := range tables {
			for _, route := range list.Where(table.Routes, func(r network.Route) bool { return r.Target == target }) {
				resource := link.Resource{Type: link.Route, Of: end, In: table.ID, Destination: route.Destination}
				routes = append(routes, link.Claim{Resource: resource, Target: string(target)})
			}
		}
	}
	return routes
}

// tablesOf returns, as claims, an attachment's association and propagations, but for those that AWS makes unasked.
func tablesOf(w world.World, gateway network.Place, attachment network.ID) link.Claims {
	if gateway.ID == "" || !w.Manages(gateway.Scope) {
		return nil
	}
	var uses link.Claims
	add := func(t link.ResourceType, table network.ID) {
		if r := (link.Resource{Type: t, Of: gateway, In: table}); table != "" && !isByDefault(w, r) {
			uses = append(uses, link.Claim{Resource: r, Target: string(attachment)})
		}
	}
	spokes, _ := w.Facts.Spokes(gateway)
	spoke, _ := list.Find(spokes, func(s network.Spoke) bool { return s.Attachment == attachment })
	add(link.Association, spoke.Table)
	tables, _ := w.Facts.GatewayTables(gateway)
	for _, table := range tables {
		if slices.Contains(table.Propagations, attachment) {
			add(link.Propagation, table.ID)
		}
	}
	return uses
}

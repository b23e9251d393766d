package zone

import (
	"cmp"
	"fmt"

	"github.com/peerage/peerage/internal/intent"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/plan"
	"github.com/peerage/peerage/internal/world"
)

// Views keeps what Peerage has read of another account's zones, such as their ids, names and tags, out of the status tag of a VPC that has only asked.
func (Kind) Views(w world.World, p plan.Plan) link.Views {
	vpc := p.Key.VPC()
	zoneOwner := cmp.Or(p.Key.Zone.Account, network.Account(p.Key.Watch))
	switch {
	case zoneOwner == vpc.Account:
	case p.Key.Form == link.FormUnmetTag && p.State == link.Blocked:
		const causes = "it is public, several have that name, or its account is not managed or cannot be read"
		return link.Views{{Reason: fmt.Sprintf("the %s cannot be used: %s. %s", p.Key.Notice, causes, plan.AskOperator(vpc))}}
	case p.Key.Form == link.FormJoin && !isLetIn(p):
		return link.Views{{Reason: plan.ReasonForAsker(p, vpc, asNamed(w, p.Key), w.Config.Timing.Grace)}}
	}
	return link.Views{}
}

// isLetIn reports whether the VPC has the zone, or its owner or an operator has let it.
func isLetIn(p plan.Plan) bool {
	wish := p.Memory.Wish
	return p.Memory.Connection != "" || p.Memory.Basis != "" || wish.Declared || wish.Consents[zoneParty]
}

// asNamed returns the zone as the VPC's own tag names it.
func asNamed(w world.World, key link.Key) string {
	r := read(w, key)
	if tag, found := list.Find(r.vpc.Tags.Zones, func(tag intent.Zone) bool { return tag.Ref.Fits(r.zone) }); found {
		return "the zone " + network.Quote(tag.Ref.String())
	}
	return "the zone"
}

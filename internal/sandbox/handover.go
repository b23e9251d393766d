package sandbox

import (
	"strings"

	"github.com/peerage/peerage/internal/network"
)

// HandTo makes the connection, its DNS options and the routes over it count as made by someone else.
// A test calls it after an adoption or a release, which AWS does not see, so that Trespasses stays right.
func (p *Peering) HandTo(keeper Maker) {
	p.MadeBy = keeper
	p.AcceptedBy = keeper
	for side, by := range p.dnsBy {
		if by != "" {
			p.dnsBy[side] = keeper
		}
	}
	p.Requester.handRoutesTo(keeper, p.ID)
	p.Accepter.handRoutesTo(keeper, p.ID)
}

// HandTo is Peering.HandTo for an attachment, with its association, its propagations and the VPC's routes to the gateway.
func (a *Attachment) HandTo(keeper Maker) {
	a.MadeBy = keeper
	a.AcceptedBy = keeper
	a.association.now.madeBy = keeper
	for _, p := range a.propagations {
		p.madeBy = keeper
	}
	a.VPC.handRoutesTo(keeper, a.Gateway.ID)
}

func (v *VPC) handRoutesTo(keeper Maker, target network.ID) {
	for _, t := range v.Tables {
		t.routes.set(v.org, each(t.routes.now, func(r Route) Route {
			if r.Target == target {
				r.MadeBy = keeper
			}
			return r
		}))
	}
}

// WithoutLinkTags returns a Snapshot without the tags that a release takes off.
func WithoutLinkTags(snapshot string) string {
	lines := without(strings.Split(snapshot, "\n"), func(line string) bool { return strings.Contains(line, ` "`+network.LinkTag+`"=`) })
	return strings.Join(lines, "\n")
}

package zones

import (
	"time"

	"github.com/aws/aws-sdk-go-v2/service/route53"
	"github.com/aws/aws-sdk-go-v2/service/route53/types"

	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/sandbox"
)

// watch judges each write that Route 53 has performed.
func (e *estate) watch(c *sandbox.Call) error {
	if c.Service != sandbox.ServiceRoute53 || !c.Mutating {
		return nil
	}
	var judge func(pair, *process)
	var p pair
	switch in := c.Input.(type) {
	case *route53.CreateVPCAssociationAuthorizationInput:
		judge, p = e.judgeAuthorizing, e.pairOf(in.VPC, in.HostedZoneId)
	case *route53.AssociateVPCWithHostedZoneInput:
		judge, p = e.judgeAssociating, e.pairOf(in.VPC, in.HostedZoneId)
	case *route53.DeleteVPCAssociationAuthorizationInput:
		judge, p = e.judgeUnauthorizing, e.pairOf(in.VPC, in.HostedZoneId)
	case *route53.DisassociateVPCFromHostedZoneInput:
		judge, p = e.judgeDisassociating, e.pairOf(in.VPC, in.HostedZoneId)
	}
	if p.vpc == nil || p.zone == nil {
		e.fail("a write that nobody can have asked for: %s", c)
		return nil
	}
	e.log("  %s %s %s %s", c.Action, p.key().ID(), p, c.Code)
	if c.Performed {
		judge(p, processOf(c))
	}
	return nil
}

func (e *estate) pairOf(in *types.VPC, zoneID *string) (p pair) {
	p.vpc, _ = list.Find(e.vpcs, func(v *vpc) bool { return v.ID == network.ID(*in.VPCId) })
	p.zone, _ = list.Find(e.zones, func(z *zone) bool { return z.ID == network.ID(*zoneID) })
	return p
}

// seenSince is what a plan that began then may have read.
func (e *estate) seenSince(p pair, began time.Time) stance {
	return e.during(p, began.Add(-e.Stale), e.Clock.Now())
}

func (e *estate) judgeAdding(p pair, by *process) stance {
	s := e.seenSince(p, e.planned[by.Execution])
	if s.permitted() == no {
		e.fail("not permitted: %s: %+v", p, s)
	}
	return s
}

func (e *estate) judgeAuthorizing(p pair, by *process) {
	e.judgeAdding(p, by)
	// AWS takes a second authorization for the first, so this may be an owner's, which byHand has then marked.
	if n := e.notes(p); !n.authorizedByHand {
		n.ownsAuthorization = yes
	}
}

func (e *estate) judgeAssociating(p pair, by *process) {
	s := e.judgeAdding(p, by)
	e.notes(p).ownsAssociation = yes
	s.segment = ground{}
	if s.permitted() == no && !e.wasInSegment(p.vpc, e.planned[by.Execution]) {
		e.fail("a segment's zone came before the attachment: %s", p)
	}
}

// wasInSegment reports whether a VPC's attachment has been in a segment's table at any time since then.
func (e *estate) wasInSegment(v *vpc, since time.Time) bool {
	return v.table() != "" || !v.lastInTable.Before(since)
}

// watchAttachments notes which attachments are in a table, before any call that could take one out.
func (e *estate) watchAttachments(c *sandbox.Call) error {
	if c.Service != sandbox.ServiceEC2 || !c.Mutating {
		return nil
	}
	for _, v := range e.vpcs {
		if v.table() != "" {
			v.lastInTable = c.Time
		}
		if v.table() != v.seatedIn {
			v.seatedIn = ""
		}
	}
	return nil
}

// table returns the segment whose table the VPC's attachment is associated with, or "".
func (v *vpc) table() string {
	for _, a := range v.Attachments() {
		if table := a.Table(); table != nil {
			return table.Tags()["Name"]
		}
	}
	return ""
}

// keepsItsSeat reports whether a VPC has been admitted again for so long that no run can still be taking its attachment down.
func (e *estate) keepsItsSeat(p pair) bool {
	s := e.seenSince(p, e.Clock.Now().Add(-time.Minute))
	return s.reseated == yes && s.endsAtOnce() == no && p.vpc.seatedIn != "" && p.vpc.table() == p.vpc.seatedIn
}

func (e *estate) judgeUnauthorizing(p pair, _ *process) {
	n := e.notes(p)
	if n.ownsAuthorization == no {
		e.fail("an owner's authorization was deleted: %s", p)
	}
	n.ownsAuthorization = no
	n.authorizedByHand = false
}

// judgeDisassociating goes by the reads of the very step, because each removal is planned once more just before its call.
func (e *estate) judgeDisassociating(p pair, by *process) {
	now, n := e.Clock.Now(), e.notes(p)
	s := e.seenSince(p, by.started)
	graceAgo := e.during(p, time.Time{}, now.Add(-e.design.grace))
	switch {
	case n.ownsAssociation == no:
		e.fail("an owner's association was removed: %s", p)
	case s.wanted(sheltered) == yes:
		e.fail("a wanted association was removed: %s: %+v", p, s)
	case e.keepsItsSeat(p):
		e.fail("a zone was removed from a VPC that is back in its segment: %s", p)
	case s.paused == yes:
		e.fail("a paused link was changed: %s", p)
	case s.endsAtOnce() == no && graceAgo.wanted(sheltered) == yes && e.design.grace > 0:
		e.fail("an association was removed within its grace period: %s: %+v", p, s)
	}
	if s.gone == no && s.rejected == no {
		e.removals = append(e.removals, now)
	}
	n.ownsAssociation = no
}

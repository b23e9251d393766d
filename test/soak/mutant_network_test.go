package soak

// networkMutants each lack a safeguard of transit networks, and are caught by a scenario.
var networkMutants = []mutant{
	{"overlap", "internal/plan/transit/screening.go", []string{`case overlap != "":`, "case false:"}, "TestOverlapIsJudgedAcrossRegions"},
	{"old-cidrs-tag", "internal/plan/transit/offer.go", []string{"return !was.ReadsCIDRs ||", "return false &&"}, "TestAnUpgradeDoesNotApplyAnOldCIDRsTag"},
	{"released-blackhole", "internal/plan/transit/leftovers.go", []string{", s.isShield(c):", ":"}, "TestAReleasedBlackholeGivesWayWithNoGap"},
	{"static-route-wins", "internal/plan/transit/spread_static.go", []string{"return network.Inside(r, static) &&", "return r == static &&"}, "TestANarrowerOfferDoesNotGetRoundAStaticRoute"},
	{"replacement-first", "internal/plan/transit/leftovers.go", []string{"case s.pending[c.In] && s.carriesOffer(c):", "case false:"}, "TestAnOfferIsNarrowedAndWidenedWithNoGap"},
	{"quota", "internal/plan/transit/quota.go", []string{"if more == 0 ||", "if true ||"}, "TestRoutesAreCountedAgainstTheQuotaBeforeAnyIsMade"},
	{"shared-arrivals", "internal/plan/transit/hops.go", []string{` || h.From != "" && f.hasOtherUsers(h.table):`, ":"}, "TestAPeeringThatDeliversIntoASegmentsTableOpensNothingThere"},
	{"rejected-crossing", "internal/plan/transit/abroad.go", []string{"c.closed = record.State == link.Denied || record.Orders.Away()", "c.closed = false"}, "TestARejectedGatewayPeeringCarriesNothing"},
	{"unread-region", "internal/plan/transit/leftovers.go", []string{"if len(s.unread) == 0 {", "if true {"}, "TestAVPCThatChangesItsSegmentStaysReachableFromAbroad"},
	{"foreign-request", "internal/plan/gateways/connect.go", []string{"case p.created():", "case true:"}, "TestSomeoneElsesRequestIsNotAccepted"},
	{"mistyped-gateway", "internal/plan/gateways/gateways.go", []string{"err != nil && r.Declared != policy.Yes {", "err != nil && false {"}, "TestAMistypedGatewayCutsNoRegionOff"},
	{"blackholes-first", "internal/plan/transit/static.go", []string{"blackholesInPlace || !restsOnBlackholes,", "blackholesInPlace || restsOnBlackholes,"}, "TestTheWayOutWaitsForItsBlackholes"},
	{"unused-table", "internal/plan/transit/vpc_routes.go", []string{"return !used ||", "return !used && false ||"}, "TestADefaultRouteGoesOnlyIntoTablesThatAreUsedAndHaveNone"},
	{"firewall-doors", "internal/plan/transit/egress.go", []string{"if !l.Network.IsFirewall(l.Segment.Name) {", "if true {"}, "TestWithNoFirewallThereIsNoRoute"},
	{"leads-to-appliance", "internal/plan/transit/spread.go", []string{"case h.inspector != nil:", "case false:"}, "TestWithNoFirewallThereIsNoRoute"},
	{"appliance-mode", "internal/plan/transit/forwarder.go", []string{"case !attachment.Options.Appliance:", "case false:"}, "TestAFirewallThatWasAttachedByHandNeedsApplianceMode"},
	{"one-forwarder", "internal/plan/transit/forwarder.go", []string{"if len(f.members) > 1 {", "if false {"}, "TestASecondFirewallVPCTakesNoTrafficUntilTheFirstGoes"},
	{"live-flows-stay", "internal/plan/transit/keep.go", []string{"if was == nil || !s.propagatesTo(h.table)", "if true || was == nil || !s.propagatesTo(h.table)"}, "TestLiveFlowsStayUntilThereIsAFirewall"},
	{"newcomer-waits", "internal/plan/transit/tables.go", []string{"if !lacksFirewall || live {", "if lacksFirewall || live {"}, "TestLiveFlowsStayUntilThereIsAFirewall"},
	{"inspection-moves", "internal/plan/transit/spread.go", []string{"case s.staysInspected(h):", "case false:"}, "TestInspectionMovesToTheOtherEndWithNoPacketUnseen"},
	{"earlier-egress", "internal/plan/transit/leftovers.go", []string{" || s.bringsRepliesBack(c):", ":"}, "TestAnEgressVPCIsReplacedWithNoGap"},
	{"replacing-a-blackhole", "internal/link/claim.go", []string{"cmp.Or(target, NoTarget) ==", "cmp.Or(target) =="}, "TestABlackholeStaysOursWhileItsReplacementIsUnanswered"},
	{"handing-over", "internal/plan/prune.go", []string{", Heir: string(heir)})", ", Heir: string(heir[:0])})"}, "TestAPairMovesFromAPeeringToAGatewayWithNoGap"},
	{"lingering", "internal/plan/withdraw.go", []string{`successor != "" {`, `successor != "" && false {`}, "TestAPairMovesFromAPeeringToAGatewayWithNoGap"},
}

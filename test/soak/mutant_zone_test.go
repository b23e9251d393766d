package soak

// zoneMutants each lack a safeguard of hosted zones. Each is caught by a scenario.
var zoneMutants = []mutant{
	{"zone-consent", "internal/plan/zone/request.go", []string{"Consents:     [2]policy.Maybe{zoneParty: l.allowing.Allows}", "Consents: [2]policy.Maybe{zoneParty: policy.Yes}"}, "TestAZoneByEventAndBack"},
	{"zone-authorization", "internal/plan/zone/disassociate.go", []string{"if l.Own.Claimed(l.authorization()) &&", "if false &&"}, "TestTheAuthorizationGoesWhateverStopsTheAssociation"},
	{"zone-slip", "internal/plan/zone/request.go", []string{`s.AddBadTags(l.vpc, l.Record.Memory.BadTags, intent.NameZones, "")`, ""}, "TestSlipsRemoveNoZone"},
	{"zone-queue", "internal/steps/dispatch/queues.go", []string{`queue != "" {`, `queue == "none" {`}, "TestASweepStaysInsideRoute53sRates"},
}

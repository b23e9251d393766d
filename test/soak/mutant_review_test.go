package soak

// reviewMutants each lack something that keeps `plan` true, or a proposed config within bounds. Each is caught by a scenario.
var reviewMutants = []mutant{
	{"proposed-account", "internal/steps/query/plan_proposed.go", []string{"; !known {", "; !known && false {"}, "TestAProposedConfigNamesNoOtherAccountOrRole"},
	{"proposed-role", "internal/steps/query/plan_proposed.go", []string{"rolesInto(was, id)) {", "rolesInto(proposed, id)) {"}, "TestAProposedConfigNamesNoOtherAccountOrRole"},
	{"planned-reservations", "internal/steps/forecast/run.go", []string{"record.Memory = p.Memory", "record.Memory.Connection = p.Memory.Connection"}, "TestAPlanSaysWhenNewLinksCompete"},
	{"planned-brake", "internal/steps/forecast/run.go", []string{"p.Hold(job.Hold)", "p.Memory.Removal.Passed = true"}, "TestAPlanShowsWhatTheBrakeWillHold"},
}

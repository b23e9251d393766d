package doctor

import "testing"

func TestAMissingViewerRoleFailsOnlyAViewersRun(t *testing.T) {
	missing := []Finding{ViewerEntry("111111111111", "access was denied", false)}
	forOperator := ForViewers(missing)
	if !(Report{Findings: missing}).Failed() || (Report{Findings: forOperator}).Failed() || len(forOperator) != 1 || forOperator[0].Fix == "" {
		t.Errorf("a viewer is told %+v, and an operator %+v", missing, forOperator)
	}
}

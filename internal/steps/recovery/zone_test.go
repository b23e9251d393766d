package recovery_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/peerage/peerage/internal/handover"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/test/rig"
)

func TestALostAssociationIsListedAndCanBeAdopted(t *testing.T) {
	h := newHub(t)
	gateway := h.Gateway(rig.C, rig.East)
	byTag, bySegment := h.VPC(rig.B, 2).AddZone("db.internal", "peerage:allow", string(rig.A)), h.VPC(rig.C, 3).AddZone("corp.internal")
	h.Configure(fmt.Sprintf(`transit: {core: {gateways: [%s], segments: {prod: {allow: ["%s"], zones: [%s]}}}}`, gateway.Ref(), rig.A, bySegment.Ref()))
	vpc := h.Spoke(rig.A, rig.East, 1, "prod")
	vpc.Tag("peerage:zones", byTag.Ref())
	h.Sweep()
	h.expectNothingToDo()

	h.restore(nil)
	h.expect(h.apply(), 1, 2, 0, "peerage adopt "+byTag.Ref()+" --apply", "peerage adopt "+bySegment.Ref()+" --apply")
	h.sweepChangesNothing()
	h.expect(h.preview(), 0, 0, 2)

	targets, err := json.Marshal([]handover.Target{
		{ID: byTag.ID, Link: link.InZone(vpc.Place, byTag.Place)},
		{ID: bySegment.ID, Link: link.InZone(vpc.Place, bySegment.Place)},
	})
	h.Must(err)
	h.Start(fmt.Sprintf(`{"action": "adopt", "args": {"targets": %s}}`, targets))
	h.expectNothingToDo()

	vpc.Untag("peerage:zones")
	vpc.Untag("peerage:transit")
	h.settle()
	if left := vpc.Zones(); len(left) > 0 {
		t.Errorf("the VPC still has %v\n%s", left, h.Status())
	}
}

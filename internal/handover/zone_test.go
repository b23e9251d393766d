package handover_test

import (
	"testing"

	"github.com/peerage/peerage/internal/handover"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/internal/steps/query"
)

func TestAZonesVPCsAreAdoptedAndReleased(t *testing.T) {
	w := newWorld(t)
	far := w.AddVPC(sandbox.VPCSpec{Account: "111111111111", Region: "eu-west-1", CIDR: "10.3.0.0/16"})
	zone := w.db.AddZone("db.internal")
	w.must(zone.Associate(w.app))
	w.must(zone.Associate(far))

	answer := w.propose("222222222222/db.internal")
	if refused := w.adopt(answer); len(answer.Proposals) != 2 || len(refused) != 2 {
		t.Fatalf("before the config asks for them, %d of %d are refused:\n%s", len(refused), len(answer.Proposals), answer.YAML)
	}
	w.follow(answer)
	if refused := w.adopt(answer); len(refused) > 0 {
		t.Fatalf("refused: %v\n%s", refused, answer.YAML)
	}
	w.run("{}")
	w.wantNoWrites()

	w.wantIn(handover.HCL(w.export(query.All)), `resource "aws_route53_zone_association"`, string(zone.ID+":"+far.ID)+":eu-west-1", "ignore_changes")
	w.run(`{"action": "release", "link": "` + string(answer.Proposals[0].Link.ID()) + `"}`)
	w.configure("")
	w.run("{}")
	if got := zone.VPCs(); len(got) != 2 || got[1] != network.InZone(answer.Proposals[0].Link.VPC()) {
		t.Errorf("the zone should keep its first VPC and the released one, and has %v", got)
	}
}

func TestAdoptingAllTakesOnlyTheZonesThatAreInUse(t *testing.T) {
	w := newWorld(t)
	used, unnamed := w.db.AddZone("db.internal", "peerage:allow", "111111111111"), w.db.AddZone("other.internal")
	w.must(used.Associate(w.app))
	w.must(unnamed.Associate(w.app))
	w.app.Tag("peerage:zones", used.Ref())
	w.run("{}")
	if answer := w.moveIn(); len(answer.Proposals) != 1 || len(w.propose(query.All).Proposals) != 0 {
		t.Fatalf("the proposals were:\n%s", answer.YAML)
	}
}

func TestWhatAdoptTakes(t *testing.T) {
	for text, want := range map[string]string{"Z0ABC": "has no account", "db.internal": "has no account", "pcx-0abc": "is not an id", "222222222222/pcx0abc1234": "is not an id"} {
		_, err := handover.ParseSubject(text)
		if err == nil {
			t.Fatalf("%s was taken", text)
		}
		(&world{T: t}).wantIn(err.Error(), want)
	}
}

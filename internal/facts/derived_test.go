package facts

import (
	"errors"
	"testing"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
)

var (
	here   = network.Scope{Account: "111111111111", Region: "us-east-1"}
	vpcs   = Query{Topic: VPCs, Scope: here}
	tables = Query{Topic: Tables, Scope: here}
)

func addVPC(a *Answer) { a.VPCs = append(a.VPCs, network.VPC{}) }

func TestWhatIsDerivedLastsAsLongAsItsFacts(t *testing.T) {
	type key struct{}
	store, runs := &Store{Wide: true}, 0
	for _, step := range []struct {
		name                 string
		do                   func()
		count, runs, missing int
	}{
		{"at first", func() {}, 0, 1, 1},
		{"still unread", func() {}, 0, 1, 1},
		{"read", func() { store.Put(vpcs, &Answer{VPCs: []network.VPC{{}}}) }, 1, 2, 0},
		{"something else is read", func() { store.Put(tables, &Answer{}) }, 1, 2, 0},
		{"something else is edited", func() { store.Edit(tables, func(*Answer) {}) }, 1, 2, 0},
		{"edited", func() { store.Edit(vpcs, addVPC) }, 2, 3, 0},
		{"read again", func() { store.Put(vpcs, &Answer{}) }, 0, 4, 0},
		{"forgotten", func() { store.Forget(VPCs) }, 0, 5, 1},
	} {
		step.do()
		view := store.View()
		count := Derive(view, key{}, func(v *View) int {
			runs++
			all, _ := v.VPCs(here.At(""))
			return len(all)
		})
		if count != step.count || runs != step.runs || len(view.Missing) != step.missing {
			t.Errorf("%s: %d VPCs after %d runs, with %d reads missing", step.name, count, runs, len(view.Missing))
		}
	}
}

func TestEveryUserOfADerivedResultHearsOfItsFailedReads(t *testing.T) {
	type key struct{}
	store := &Store{Wide: true}
	store.Put(vpcs, &Answer{Err: errors.New("throttled")})
	for range 2 {
		view := store.View()
		_ = Derive(view, key{}, func(v *View) error {
			_, err := v.VPCs(here.At(""))
			return err
		})
		if len(view.Failed) != 1 {
			t.Errorf("the view has %v", view.Failed)
		}
	}
}

func TestAnEditWaitsForItsAnswerAndSparesAFailure(t *testing.T) {
	store := &Store{}
	store.Edit(vpcs, addVPC)
	store.Edit(tables, addVPC)
	store.Put(vpcs, &Answer{})
	store.Put(tables, &Answer{Err: errors.New("denied")})
	if len(store.Get(vpcs).VPCs) != 1 || len(store.Get(tables).VPCs) != 0 {
		t.Errorf("the answers are %+v and %+v", store.Get(vpcs), store.Get(tables))
	}
}

func TestReplacedRecordsKeepTheEntriesInOrder(t *testing.T) {
	store := &Store{}
	store.PutLedger(nil)
	hub := here.At("vpc-0")
	for _, peer := range []network.ID{"vpc-1", "vpc-2", "vpc-3", "vpc-4", "vpc-2"} {
		store.ReplaceRecord(&link.Record{Key: link.Pair(hub, here.At(peer)), State: link.Connected})
	}
	store.ReplaceRecord(&link.Record{Key: link.Pair(hub, here.At("vpc-3")), State: link.Removed})
	entries, _ := store.View().Entries(link.OwnerAt(hub))
	if len(entries) != 3 || entries[0].Key.ID() > entries[1].Key.ID() || entries[1].Key.ID() > entries[2].Key.ID() {
		t.Errorf("the entries are %v", entries)
	}
}

package world

import (
	"errors"
	"slices"
	"testing"

	"github.com/peerage/peerage/internal/facts"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
)

func TestCheckRef(t *testing.T) {
	for _, c := range []struct {
		name, ref, err string
		org            answers
	}{
		{"a managed account in another region is refused", "333333333333/us-west-2/vpc-0ddd4444", "not among the managed regions", orgRead},
		{"an external VPC may be in any region", partner.String(), "", orgRead},
		{"a selector may search a managed account", "333333333333/Env=prod", "", orgRead},
		{"but not an external one", "444444444444/Env=prod", "Name the VPC by its id", orgRead},
		{"a closed account is no fault of the reference", "222222222222/us-west-2/vpc-0bbb2222", "", orgRead},
		{"nor is an unreadable organization", "444444444444/Env=prod", "", orgUnreadable},
	} {
		if err := newWorld(oneOU, "", c.org).CheckRef(ref(c.ref)); !says(err, c.err) {
			t.Errorf("%s: got %v, want %q", c.name, err, c.err)
		}
	}
}

func peeredWithPartner(state network.PeeringState) answers {
	peering := network.Peering{State: state, Requester: network.PeeringSide{Place: partner}, Accepter: network.PeeringSide{Place: web}}
	return answers{{Topic: facts.Peerings, Scope: web.Scope}: {Peerings: []network.Peering{peering}}}
}

func TestOneFindsTheVPCThatAReferenceNames(t *testing.T) {
	dbElsewhereDenied := answers{vpcsIn(network.Scope{Account: db.Account, Region: web.Region}): denied}
	for _, c := range []struct {
		name, ref, err string
		facts          answers
		want           network.Place
	}{
		{name: "a bare id is found in any managed scope", ref: "vpc-0bbb2222", want: db},
		{name: "an account's id is found in its other regions", ref: "222222222222/vpc-0bbb2222", want: db},
		{name: "a full name is looked for only there", ref: "222222222222/us-east-1/vpc-0bbb2222"},
		{name: "a failed read elsewhere does not hide an id", ref: "vpc-0bbb2222", facts: dbElsewhereDenied, want: db},
		{name: "a failed read is not taken for absence", ref: "vpc-0ddd4444", facts: dbElsewhereDenied, err: "access denied"},
		{name: "a selector with one match", ref: "222222222222/Name=db", want: db},
		{name: "several matches are an error", ref: "222222222222/Env=prod", err: "matches 2 VPCs"},
		{name: "a failed read may hide a second match", ref: "222222222222/Name=db", facts: dbElsewhereDenied, err: "access denied"},
		{name: "a selector never matches the asker", ref: "111111111111/Env=prod"},
		{name: "an external VPC is taken on trust", ref: partner.String(), want: partner},
		{name: "its region is that of a peering with it", ref: "999999999999/vpc-0fff9999", facts: peeredWithPartner(network.PeeringPending), want: partner},
		{name: "or else the asker's", ref: "999999999999/vpc-0fff9999", want: network.Scope{Account: partner.Account, Region: web.Region}.At(partner.ID)},
		{name: "a bare id is found among live peers", ref: "vpc-0fff9999", facts: peeredWithPartner(network.PeeringActive), want: partner},
		{name: "but not among former ones", ref: "vpc-0fff9999", facts: peeredWithPartner(network.PeeringDeleted)},
	} {
		if got, err := newWorld("", "", c.facts).One(ref(c.ref), web); got != c.want || !says(err, c.err) {
			t.Errorf("%s: got %v, %v; want %v, %q", c.name, got, err, c.want, c.err)
		}
	}
}

func TestFindReadsTheLikelyScopeBeforeTheRest(t *testing.T) {
	dbInWebsRegion := network.Scope{Account: db.Account, Region: web.Region}
	for _, c := range []struct {
		name, ref string
		known     answers
		next      network.Scope
	}{
		{"a bare id starts in the asker's scope", "vpc-0bbb2222", nil, web.Scope},
		{"and goes on where the last sweep saw it", "vpc-0bbb2222", answers{vpcsIn(web.Scope): {}, {Topic: facts.Location, ID: db.ID}: {Location: db.Scope}}, db.Scope},
		{"an account's id starts in the asker's region", "222222222222/vpc-0bbb2222", nil, dbInWebsRegion},
		{"and goes on in the other regions", "222222222222/vpc-0bbb2222", answers{vpcsIn(dbInWebsRegion): {}}, db.Scope},
	} {
		store := &facts.Store{Wide: true}
		for q, a := range c.known {
			store.Put(q, a)
		}
		w := World{Config: newWorld("", "", nil).Config, Facts: store.View()}
		_, err := w.Find(ref(c.ref), web)
		asked := list.Where(w.Facts.Missing, func(q facts.Query) bool { return q.Topic == facts.VPCs })
		if !errors.Is(err, facts.ErrUnread) || !slices.Equal(asked, []facts.Query{vpcsIn(c.next)}) {
			t.Errorf("%s: asked for %v with %v; want only %v", c.name, asked, err, c.next)
		}
	}
}

package plan

import (
	"net/netip"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/facts"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/world"
)

const grace = 10 * time.Minute

var (
	now  = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
	web  = network.Scope{Account: "111111111111", Region: "us-east-1"}.At("vpc-0aaa1111")
	db   = network.Scope{Account: "222222222222", Region: "us-east-1"}.At("vpc-0bbb2222")
	pair = link.Pair(web, db)

	connection = link.Resource{Type: link.Connection, Of: web}
)

// worldWith returns a world in which web and db are managed and exist, and the ledger has these records.
func worldWith(records ...*link.Record) world.World {
	store := &facts.Store{}
	store.PutLedger(records)
	c := &config.Config{Regions: []network.Region{web.Region}, Timing: config.Timing{Grace: grace}}
	for _, vpc := range pair.Ends {
		c.Accounts = append(c.Accounts, config.Account{ID: vpc.Account})
		store.Put(facts.Query{Topic: facts.VPCs, Scope: vpc.Scope, ID: vpc.ID}, &facts.Answer{VPCs: []network.VPC{{Place: vpc}}})
	}
	return world.World{Config: c, Facts: store.View(), Now: now}
}

func owning(claims ...link.Claim) *link.Record { return &link.Record{Key: pair, Claims: claims} }

func made(r link.Resource, target string) link.Claim {
	return link.Claim{Resource: r, Stage: link.Made, Target: target}
}

// routeTo is a route in web's table rtb-1.
func routeTo(cidr string) link.Resource {
	return link.Resource{Type: link.Route, Of: web, In: "rtb-1", Destination: network.To(netip.MustParsePrefix(cidr))}
}

func check[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty(), cmpopts.EquateComparable(netip.Prefix{})); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

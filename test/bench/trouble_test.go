package bench

import (
	"testing"
	"time"

	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/test/rig"
)

// timeToLastRoute has a sweep find a new link between the last two of many accounts, and returns when that link got its last route.
func timeToLastRoute(t *testing.T, accounts int, trouble func(*rig.Rig)) (took time.Duration) {
	r, vpcs := organization(t, accounts)
	r.Sweep()
	r.Clock.Advance(time.Hour)
	for _, vpc := range vpcs[:5] { // the first account has work too
		vpc.AddTable()
	}
	b := r.VPC(account(accounts-1), 201, "peerage:allow", "o-ab12cd34ef")
	a := r.VPC(account(accounts-2), 200, "peerage:peer", b.Ref())
	trouble(r)
	start := r.Clock.Now()
	r.After(func(c *sandbox.Call) error {
		if c.Action == "CreateRoute" && (c.Account == a.Account || c.Account == b.Account) {
			took = r.Clock.Now().Sub(start)
		}
		return nil
	})
	_, err := r.Try("{}")
	r.Must(err)
	r.ExpectJoined(a, b)
	return took
}

func TestTroubleElsewhereDelaysALinkByLessThanAMinute(t *testing.T) {
	large(t)
	const accounts = 200
	healthy := timeToLastRoute(t, accounts, func(*rig.Rig) {})
	hanging := timeToLastRoute(t, accounts, func(r *rig.Rig) {
		r.Hang(func(c *sandbox.Call) bool { return c.Service == sandbox.ServiceEC2 && c.Region == regions[1] })
	})
	throttled := timeToLastRoute(t, accounts, func(r *rig.Rig) {
		r.Fail(sandbox.Fault{Service: sandbox.ServiceEC2, Account: account(0), Code: "RequestLimitExceeded"})
	})
	atMost(t, "Delay to a healthy link from a hanging region", (hanging - healthy).Seconds(), 60, " s")
	atMost(t, "Delay to a healthy link from a throttled account", (throttled - healthy).Seconds(), 60, " s")
}

func TestCallsWhereNothingTakesPart(t *testing.T) {
	const accounts = 20
	r := rig.With(t, sandbox.Options{})
	addAccounts(r, accounts)
	for i := range accounts * len(regions) {
		r.AddVPC(sandbox.VPCSpec{Account: account(i / len(regions)), Region: regions[i%len(regions)], CIDR: "172.31.0.0/16"})
	}
	perScope := func(start func()) float64 {
		sweepIdle(t, r, regions, start)
		return float64(r.Count(sandbox.ServiceEC2, "")) / float64(accounts*len(regions))
	}
	const name = "EC2 calls for an account and region where nothing takes part"
	atMost(t, name+", in a sweep of everything", perScope(func() { r.Sweep() }), 4, "")
	atMost(t, name+", in a quick sweep", perScope(func() { r.ScheduledSweep() }), 1, "")
}

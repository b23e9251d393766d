package scenario

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/test/rig"
)

func expectProblems(r *rig.Rig, want int) {
	r.T.Helper()
	if run := r.Sweep(); len(run.Problems) != want {
		r.T.Fatalf("the problems are %q, and should be %d", run.Problems, want)
	}
}

func TestWhatCanNeverBeReadCanBeLeftOut(t *testing.T) {
	const unit = "ou-ab12-99999999"
	for name, config := range map[string][]string{
		"an account": {`organization: {id: o-ab12cd34ef, exclude: ["333333333333"]}`, "accounts: []"},
		"an OU":      {"organization: {id: o-ab12cd34ef, exclude: [" + unit + "]}", "accounts: []"},
		"a region":   {"organization: {id: o-ab12cd34ef}", `accounts: [{id: "333333333333", regions: [us-east-1]}]`},
	} {
		t.Run(name, func(t *testing.T) {
			r := rig.New(t)
			r.Account(C).Move(r.AddUnit(unit, ""))
			a, b := r.Pair()
			r.Fail(sandbox.Fault{Service: sandbox.ServiceEC2, Account: C, Region: rig.West, Code: "UnauthorizedOperation"})
			r.Configure(wholeOrganization...)
			expectProblems(r, 1)
			r.Configure(config...)
			expectProblems(r, 0)
			r.ExpectJoined(a, b)
		})
	}
}

func TestLeavingOutCutsNoLink(t *testing.T) {
	for _, config := range [][]string{
		{`organization: {id: o-ab12cd34ef, exclude: ["222222222222"]}`, "accounts: []"},
		{`accounts: ["111111111111", {id: "222222222222", regions: [eu-west-1]}]`},
	} {
		r, a, b := connected(t)
		r.Configure(config...)
		r.Sweep()
		r.ExpectJoined(a, b)
		r.Expect(link.Blocked, a, "no longer managed")
	}
}

func TestAnExcludedOUThatDoesNotExistIsReported(t *testing.T) {
	r := rig.New(t)
	r.Configure("organization: {id: o-ab12cd34ef, exclude: [ou-ab12-00000007]}")
	r.Sweep()
	r.Expect(link.Blocked, nil, "organization.exclude names ou-ab12-00000007")
}

func TestASelectorThatCannotSearchARegionSaysWhatToWrite(t *testing.T) {
	r := rig.New(t)
	b := r.VPC(B, 2, "Name", "db", "peerage:allow", string(A))
	a := r.VPC(A, 1, "peerage:peer", "222222222222/Name=db")
	r.Fail(sandbox.Fault{Service: sandbox.ServiceEC2, Account: B, Region: rig.West, Code: "UnauthorizedOperation"})
	r.Sweep()
	r.Expect(link.Blocked, a, "name the region: ")
	_, advised, _ := strings.Cut(r.Records()[0].Reason, "name the region: ")
	a.Tag("peerage:peer", advised)
	r.Sweep()
	r.ExpectJoined(a, b)
}

func TestASuspendedAccountIsNotReadAndKeepsItsLinks(t *testing.T) {
	r, a, b := connected(t, wholeOrganization...)
	r.Clock.Advance(time.Hour)
	r.Account(C).State = "SUSPENDED"
	expectProblems(r, 0)
	r.Account(B).State = "SUSPENDED"
	expectProblems(r, 0)
	r.Expect(link.Blocked, a, "account 222222222222 is suspended")
	r.ExpectJoined(a, b)
	r.Account(B).State = "ACTIVE"
	r.Sweep()
	r.Expect(link.Connected, a)
}

func TestTheManagementAccountIsLeftOutUnlessListedOrLinked(t *testing.T) {
	const management network.Account = "123456789012"
	r := rig.New(t)
	mend := r.Fail(sandbox.Fault{Service: sandbox.ServiceSTS, Account: management, Code: "AccessDenied"})
	r.Configure(wholeOrganization...)
	expectProblems(r, 0)

	mend()
	b := r.VPC(management, 2, "peerage:allow", string(A))
	a := r.VPC(A, 1, "peerage:peer", b.Ref())
	r.Configure(wholeOrganization[0], fmt.Sprintf("accounts: [%q]", management))
	r.Sweep()
	r.ExpectJoined(a, b)

	r.Configure(wholeOrganization...) // as after an upgrade from a release that managed it unasked
	r.Sweep()
	r.Expect(link.Connected, a)
	a.Untag("peerage:peer")
	r.Sweep()
	r.Expect(link.Removed, a)
	if len(b.Routes()) > 0 {
		t.Errorf("%v is left", b.Routes())
	}
}

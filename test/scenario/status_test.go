package scenario

import (
	"strings"
	"testing"

	"github.com/peerage/peerage/internal/ledger"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/test/rig"
)

func statusOf(vpc *sandbox.VPC) string { return vpc.Tags()[network.StatusTag] }

// expectStatus checks how a VPC's status tag starts, and that it holds each text. With no start, there must be no tag.
func expectStatus(r *rig.Rig, vpc *sandbox.VPC, start string, says ...string) {
	r.T.Helper()
	status := statusOf(vpc)
	fits := strings.HasPrefix(status, start) && (start == "") == (status == "")
	for _, text := range says {
		fits = fits && strings.Contains(status, text)
	}
	if !fits {
		r.T.Fatalf("the status is %q, and should start with %q and say %q\n%s", status, start, says, r.Status())
	}
}

func expectHidden(r *rig.Rig, vpc *sandbox.VPC, secrets ...string) {
	r.T.Helper()
	for _, secret := range secrets {
		if strings.Contains(statusOf(vpc), secret) {
			r.T.Fatalf("the status shows %s: %s", secret, statusOf(vpc))
		}
	}
}

func TestStatusIgnoresAStranger(t *testing.T) {
	for name, ask := range map[string]func(r *rig.Rig, target *sandbox.VPC){
		"a tag": func(r *rig.Rig, target *sandbox.VPC) { r.VPC(C, 8, "peerage:peer", target.Ref()) },
		"a typo beside it": func(r *rig.Rig, target *sandbox.VPC) {
			r.VPC(C, 8, "peerage:peer", target.Ref(), "peerage:what", "x")
		},
		"a rejected tag": func(r *rig.Rig, target *sandbox.VPC) {
			r.VPC(C, 8, "peerage:peer", target.Ref())
			r.Sweep()
			r.Order("reject", r.Expect(link.NeedsApproval, target))
		},
		"a denied tag": func(r *rig.Rig, target *sandbox.VPC) {
			r.Configure(`policy: [{between: ["*", "333333333333"], effect: deny}]`)
			r.VPC(C, 8, "peerage:peer", target.Ref())
		},
		"an external request": func(r *rig.Rig, target *sandbox.VPC) {
			_, err := r.VPC(vendor, 9).Request(target)
			r.Must(err)
		},
	} {
		t.Run(name, func(t *testing.T) {
			r, _, b := connected(t)
			untagged, before := r.VPC(B, 3), statusOf(b)
			for _, target := range []*sandbox.VPC{b, untagged} {
				ask(r, target)
				r.Sweep()
			}
			expectStatus(r, b, before)
			expectStatus(r, untagged, "")
			r.ExpectQuiet()
		})
	}
}

func TestStatusIgnoresAStrangersLinkThatWasNeverPlanned(t *testing.T) {
	r, _, b := connected(t)
	c := r.VPC(C, 3, "peerage:peer", b.Ref())
	session := network.SessionPrefix + string(link.Pair(b.Place, c.Place).ID())
	r.After(func(call *sandbox.Call) error {
		if call.Session != session {
			return nil
		}
		record, err := r.Hub.Env.Ledger.Record(t.Context(), link.Pair(b.Place, c.Place).ID())
		if err != nil || record.Entries()[link.OwnerAt(b.Place)].InStatus() {
			t.Errorf("the link counts for the bystander during %s: %v", call.Action, err)
		}
		return nil
	})
	r.Sweep()
}

func TestStatusCountsALinkOnceItHasGround(t *testing.T) {
	for name, give := range map[string]func(r *rig.Rig, a, b *sandbox.VPC){
		"consent":       func(_ *rig.Rig, _, b *sandbox.VPC) { b.Tag("peerage:allow", string(A)) },
		"an approval":   func(r *rig.Rig, a, _ *sandbox.VPC) { r.Order("approve", r.Expect(link.NeedsApproval, a)) },
		"a declaration": func(r *rig.Rig, a, b *sandbox.VPC) { r.OrderPair("connect", a, b) },
		"a policy rule": func(r *rig.Rig, _, _ *sandbox.VPC) {
			r.Configure(`policy: [{between: ["111111111111", "222222222222"], effect: allow}]`)
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := rig.New(t)
			b := r.VPC(B, 2)
			a := r.VPC(A, 1, "peerage:peer", b.Ref())
			r.Sweep()
			give(r, a, b)
			r.Sweep()
			expectStatus(r, b, "connected 1/1 ")
			r.ExpectQuiet()
		})
	}
}

func TestStatusShowsNothingOfAPeerWithoutConsent(t *testing.T) {
	for name, tc := range map[string]struct {
		tags          []string
		config        []string
		state         link.State
		full, tagSays string
	}{
		"no tags":   {nil, nil, link.NeedsApproval, "10.2.0.0/16", "peerage approve peering-"},
		"a bad tag": {[]string{"peerage:allow", "secret"}, nil, link.Blocked, "secret", "peerage:allow"},
		"disabled":  {[]string{"peerage:enabled", "false"}, nil, link.Waiting, "peerage:enabled", "peerage status --vpc"},
		"denied":    {nil, []string{`policy: [{between: ["*", "222222222222"], effect: deny}]`}, link.Denied, string(B), "forbids"},
	} {
		t.Run(name, func(t *testing.T) {
			r := rig.New(t)
			r.Configure(tc.config...)
			b := r.VPC(B, 2, append(tc.tags, "Name", "db")...)
			byID := r.VPC(A, 1, "peerage:peer", string(b.ID))
			bySelector := r.VPC(C, 3, "peerage:peer", string(B)+"/Name=db")
			r.Sweep()
			r.Expect(tc.state, byID, tc.full)
			expectStatus(r, byID, string(tc.state)+" 0/1 ", string(b.ID), tc.tagSays)
			expectHidden(r, byID, tc.full, string(B), "10.2.")
			expectStatus(r, bySelector, string(tc.state)+" 0/1 ", "Name=db")
			expectHidden(r, bySelector, string(b.ID), "10.2.")
			r.ExpectQuiet()
		})
	}
}

func TestStatusShowsNothingOfAPeerThatWithdrew(t *testing.T) {
	r, a, b := connected(t, "timing: {grace: 1h}")
	b.Untag("peerage:allow")
	r.Sweep()
	r.Expect(link.Removing, a, "10.2.0.0/16")
	expectStatus(r, a, "removing 0/1 ", "does not consent")
	expectHidden(r, a, "10.2.")
	expectStatus(r, b, "removing 0/1 ")
	r.ExpectQuiet()

	r.Configure()
	r.Sweep()
	expectStatus(r, b, "")
	r.ExpectQuiet()
}

func TestStatusOfANoticeNamesNoOtherVPC(t *testing.T) {
	r := rig.New(t)
	one, two := r.VPC(B, 2, "Env", "prod"), r.VPC(B, 3, "Env", "prod")
	a := r.VPC(A, 1, "peerage:peer", string(B)+"/Env=prod")
	r.Sweep()
	r.Expect(link.Blocked, a, string(one.ID), string(two.ID))
	expectStatus(r, a, "blocked 0/1 ", "Add a tag to it")
	expectHidden(r, a, string(one.ID), string(two.ID))

	a.Tag("peerage:peer", string(one.ID))
	r.Configure()
	r.Fail(sandbox.Fault{Action: "AssumeRole", Account: B, Code: "AccessDenied"})
	r.Sweep()
	r.Expect(link.Blocked, a, string(B))
	expectStatus(r, a, "blocked 0/1 ", string(one.ID), "peerage status")
	expectHidden(r, a, string(B))
}

func TestStatusGoesWhenAVPCIsDisabled(t *testing.T) {
	r, a, b := connected(t)
	b.Tag("peerage:enabled", "false")
	r.Deliver()
	expectStatus(r, a, "waiting 0/1 ")
	expectStatus(r, b, "")
	r.ExpectQuiet()
}

func TestStatusOfALinkFromAnEarlierReleaseIsCorrectedOnce(t *testing.T) {
	r := rig.New(t)
	b := r.VPC(B, 2)
	a := r.VPC(A, 1, "peerage:peer", b.Ref())
	r.Sweep()
	stored, err := r.Hub.Env.Ledger.Open(t.Context(), link.Pair(a.Place, b.Place))
	r.Must(err)
	r.Must(stored.Update(t.Context(), func(record *link.Record) (ledger.Edit, error) {
		record.Memory.Views = link.Views{}
		return ledger.Edit{}, nil
	}))
	b.Tag(network.StatusTag, "needs-approval 0/1 0a1b2c3d")
	messages := len(r.Messages)
	r.Sweep()
	expectStatus(r, b, "")
	if len(r.Messages) > messages {
		t.Fatal(r.Messages)
	}
	r.ExpectQuiet()
}

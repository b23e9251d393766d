package scenario

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/steps"
	"github.com/peerage/peerage/statemachine"
	"github.com/peerage/peerage/test/rig"
)

// byHand calls the link function's steps directly, as anyone with lambda:InvokeFunction can.
type byHand struct {
	*rig.Rig
	task steps.Task
}

func (h *byHand) call(states ...string) {
	h.T.Helper()
	for _, state := range states {
		call, err := json.Marshal(steps.Call{Step: state, Execution: "by-hand", Task: &h.task})
		h.Must(err)
		output, err := h.Hub.Machine.Functions[statemachine.LinkFunction](h.T.Context(), call)
		h.Must(err)
		h.task = steps.Task{}
		h.Must(json.Unmarshal(output, &h.task))
	}
}

func TestAStepMakesOnlyTheChangesThatWerePlanned(t *testing.T) {
	request := func(key link.Key) link.Change {
		return link.Change{
			Op: link.Add, Phase: link.PhaseRequest, Resource: link.Resource{Type: link.Connection, Of: key.Ends[0]},
			Peer: key.Ends[1], Tags: network.Tags{network.LinkTag: string(key.ID())},
		}
	}
	deny := between(A, B, "deny")
	for name, forge := range map[string]func(*byHand, link.Key){
		"with no plan": func(h *byHand, key link.Key) {
			h.Configure(deny)
			h.call("Lease")
			h.task.Changes = []link.Change{request(key)}
			h.task.Planned = h.Clock.Now()
		},
		"added to a plan that denies": func(h *byHand, key link.Key) {
			h.Configure(deny)
			h.call("Lease", "Plan")
			h.task.Changes = []link.Change{request(key)}
		},
		"with another peer": func(h *byHand, _ link.Key) {
			h.call("Lease", "Plan")
			h.task.Changes[0].Peer = h.VPC(C, 3).Place
		},
		"past a pause": func(h *byHand, key link.Key) {
			h.call("Lease", "Plan")
			store(h.Rig, key, func(r *link.Record) { r.Orders = link.Orders{Paused: true, Serial: 1} })
			h.task.OrdersSerial = 1
		},
		"kept for later": func(h *byHand, _ link.Key) {
			h.call("Lease", "Plan")
			h.Clock.Advance(time.Hour)
		},
	} {
		t.Run(name, func(t *testing.T) {
			h := &byHand{Rig: rig.New(t)}
			a, b := h.Pair()
			key := link.Pair(a.Place, b.Place)
			h.task.Job.Link = &key
			forge(h, key)
			h.call("Request")
			h.ExpectChanges()
		})
	}
}

// beforeStep acts once, just before a link's run gets to a state. From then on the run has the functions of the rig's newest hub.
func beforeStep(r *rig.Rig, state string, act func()) (reached *bool) {
	reached = new(bool)
	machine := r.Hub.Machine
	first := machine.Functions[statemachine.LinkFunction]
	machine.Functions[statemachine.LinkFunction] = func(ctx context.Context, payload []byte) ([]byte, error) {
		var call steps.Call
		r.Must(json.Unmarshal(payload, &call))
		if !*reached && call.Step == state {
			*reached = true
			act()
		}
		if r.Hub.Machine == machine {
			return first(ctx, payload)
		}
		return r.Hub.Machine.Functions[statemachine.LinkFunction](ctx, payload)
	}
	return reached
}

var statesOfAPass = []string{"Request", "Accept", "CheckActive", "DNS", "Routes", "Record"}

func TestAConfigThatIsDeployedDuringARunHoldsFromThenOn(t *testing.T) {
	for name, tc := range map[string]struct {
		config string
		want   link.State
	}{
		"observe":   {"mode: observe", link.Waiting},
		"deny":      {between(A, B, "deny"), link.Denied},
		"unmanaged": {`accounts: ["222222222222"]`, link.Blocked},
	} {
		for _, state := range []string{"Accept", "CheckActive", "DNS", "Routes"} {
			t.Run(name+" before "+state, func(t *testing.T) {
				r := rig.New(t)
				r.Configure("statusTags: false")
				a, b := r.Pair()
				beforeStep(r, state, func() {
					r.Configure(tc.config)
					r.ResetCalls()
				})
				r.Sweep()
				r.Expect(tc.want, a)
				expectApart(r, a, b)
				for _, c := range r.Calls() {
					adds := c.ChangesNetwork() && !strings.HasPrefix(c.Action, "Delete") && c.Action != "CreateTags"
					if adds || (name == "unmanaged" && c.Account == A) {
						t.Errorf("under the new config: %s", c)
					}
				}
			})
		}
	}
}

func TestADenyThatIsDeployedAtTheEndOfARunIsNotRecordedAsConnected(t *testing.T) {
	r := rig.New(t)
	a, b := r.Pair()
	beforeStep(r, "Record", func() { r.Configure(between(A, B, "deny")) })
	r.Sweep()
	r.Expect(link.Denied, a)
	expectApart(r, a, b)
}

// A release that did not bind passes to the lease wrote neither digest.
func TestARunThatAnEarlierReleaseBeganEndsCleanly(t *testing.T) {
	for _, state := range statesOfAPass {
		t.Run(state, func(t *testing.T) {
			r := rig.New(t)
			a, b := r.Pair()
			reached := beforeStep(r, state, func() {
				store(r, link.Pair(a.Place, b.Place), func(record *link.Record) {
					record.Lease.Config = ""
					record.Lease.Pass = ""
				})
			})
			r.Sweep()
			if !*reached || r.Count("", "CreateVpcPeeringConnection") != 1 {
				t.Fatal(r.Changes())
			}
			r.ExpectJoined(a, b)
			r.Expect(link.Connected, a)
			r.ExpectQuiet()
		})
	}
}

func TestManyRulesWithManyTagsFitTheWorkflowsPayload(t *testing.T) {
	r := rig.New(t)
	a, b := r.Pair()
	var tags []string
	for i := range 40 {
		tags = append(tags, fmt.Sprintf(`"example-corp:governance:key%02d": "platform-networking-team-value"`, i))
	}
	r.Configure("tags: {" + strings.Join(tags, ", ") + "}")
	for i := range 50 {
		b.AddGroup(fmt.Sprint("g", i)).Tag("peerage:ingress", "22 80 443 5432 from "+a.Ref())
	}
	r.Sweep()
	r.Expect(link.Connected, a)
	if made := r.Count("", "AuthorizeSecurityGroupIngress"); made != 200 {
		t.Errorf("%d rules were made", made)
	}
}

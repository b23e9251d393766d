package bench

import (
	"fmt"

	"github.com/peerage/peerage/statemachine"
	"github.com/peerage/peerage/test/rig"
)

// List prices in us-east-1, with no free tier.
const (
	perTransition = 0.025 / 1000
	perInvocation = 0.20 / 1e6
	perGBSecond   = 0.0000133334 // arm64
	perWriteUnit  = 0.625 / 1e6
	perReadUnit   = 0.125 / 1e6
)

// dollars prices the hub's executions, and the ledger's units since ResetCalls.
func dollars(r *rig.Rig) float64 {
	stats := r.Hub.Machine.Stats()
	total := float64(stats.Transitions)*perTransition + float64(r.DynamoDB().WriteUnits)*perWriteUnit + float64(r.DynamoDB().ReadUnits)*perReadUnit
	for name, usage := range stats.Functions {
		gigabytes := 0.5
		if name == statemachine.SweepFunction {
			gigabytes = 1
		}
		total += float64(usage.Invocations)*perInvocation + usage.Duration.Seconds()*gigabytes*perGBSecond
	}
	return total
}

const (
	// perTrailEvent is for each trail after an account's first, which is free.
	perTrailEvent     = 2.0 / 1e5
	perGuardDutyEvent = 4.0 / 1e6
	// monitoring is a month of the stack's seven alarms, six metrics and one dashboard.
	monitoring = 7*0.10 + 6*0.30 + 3.00
)

// showMonth prices a month with a sweep every 15 minutes, of which every eighth reads everything.
func showMonth(name string, whole, quick idleSweep) {
	const rounds = 4 * 24 * 30 / 8
	hub := rounds * (whole.dollars + 7*quick.dollars)
	events := rounds * float64(whole.events+7*quick.events)
	name += ": a month, "
	show(name+"Step Functions, Lambda and DynamoDB", fmt.Sprintf("$%.2f", hub), "")
	show(name+"alarms, metrics and the dashboard", fmt.Sprintf("$%.2f", monitoring), "")
	show(name+"CloudTrail events", fmt.Sprintf("%.3g million", events/1e6), "")
	show(name+"GuardDuty, where it is on", fmt.Sprintf("$%.2f", events*perGuardDutyEvent), "")
	show(name+"each trail after the first", fmt.Sprintf("$%.2f", events*perTrailEvent), "")
}

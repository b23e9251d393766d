package statemachine

// The states that Go code names: every Task state, and each state that a handler can send an execution to.
// A test checks them against the definition. They appear in execution histories and logs, so they never change.

// The states of an execution that finds work and hands it out.
const (
	StateResolve     = "Resolve"
	StateWaitToLook  = "WaitToLook"
	StateLook        = "Look"
	StateWaitToSweep = "WaitToSweep"
	StateSweep       = "Sweep"
	StateInspect     = "Inspect"
	StateRunLinks    = "RunLinks"
	StateRunLink     = "RunLink"
	StateReport      = "Report"
)

// The states of an execution that works on one link.
const (
	StateLease           = "Lease"
	StateWaitForLease    = "WaitForLease"
	StatePlan            = "Plan"
	StateWaitToPlan      = "WaitToPlan"
	StateRequest         = "Request"
	StateAccept          = "Accept"
	StateWaitUntilActive = "WaitUntilActive"
	StateCheckActive     = "CheckActive"
	StateDNS             = "DNS"
	StateSegment         = "Segment"
	StateRoutes          = "Routes"
	StateRules           = "Rules"
	StateRemoveRules     = "RemoveRules"
	StateRemoveRoutes    = "RemoveRoutes"
	StateDisconnect      = "Disconnect"
	StateRecord          = "Record"
)

// The states in which an execution ends.
const (
	StateDone   = "Done"
	StateFailed = "Failed"
)

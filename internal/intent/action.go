package intent

import (
	"encoding/json"
	"slices"

	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/events"
)

// Action is what a workflow input asks for.
type Action string

// The actions. All but ActionEvent and ActionIgnore are also the value of the input's "action" key.
const (
	ActionEvent      Action = "event"  // reconcile what Hint touches
	ActionIgnore     Action = "ignore" // an event that does not concern Peerage
	ActionSweep      Action = "sweep"
	ActionConnect    Action = "connect"
	ActionDisconnect Action = "disconnect"
	ActionPlan       Action = "plan" // of one pair, or with none, of everything
	ActionApprove    Action = "approve"
	ActionReject     Action = "reject"
	ActionPause      Action = "pause"
	ActionResume     Action = "resume"
	ActionRelease    Action = "release"
	ActionAdopt      Action = "adopt"
	ActionRecover    Action = "recover"

	// These are questions from the CLI. They change nothing.
	ActionWhy      Action = "why"
	ActionSurvey   Action = "survey"
	ActionDoctor   Action = "doctor"
	ActionAudit    Action = "audit"
	ActionSnapshot Action = "snapshot"
	// ActionHandover asks what an adoption would need, what a release would give up, or what a recovery would claim.
	ActionHandover Action = "handover"
)

// IsQuestion reports whether the action only reads, and gives an answer.
func (a Action) IsQuestion() bool {
	return slices.Contains([]Action{ActionPlan, ActionWhy, ActionSurvey, ActionDoctor, ActionAudit, ActionSnapshot, ActionHandover}, a)
}

// Input is a checked workflow input.
type Input struct {
	Action Action
	Hint   events.Hint
	// Peering is the pair of a connect or plan, or of a disconnect that has no Link. Entry is the same as
	// compact JSON with only requester and accepter, which config.ParsePeering reads.
	Peering *config.Peering
	Entry   string
	Link    string
	Reason  string
	// By is who says they sent the input. CloudTrail has the proof.
	By string
	// AllowRemovals lets a sweep remove this many links from one cause.
	AllowRemovals int
	// Args belong to an adoption, a recovery or a question, whose step checks them.
	Args json.RawMessage
}

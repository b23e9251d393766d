package statemachine

import _ "embed"

// IAM says who may start a state machine, but not with which input. So viewers and approvers each get a small machine of their own.

// Questions is the definition that viewers start. It calls only the query function, which cannot write.
//
//go:embed questions.asl.json
var Questions string

// Approvals is the definition that approvers start. It starts the workflow with an input that it writes itself.
//
//go:embed approvals.asl.json
var Approvals string

// The two machines' fixed names.
const (
	QuestionsName = "PeerageQuestions"
	ApprovalsName = "PeerageApprovals"
)

// QueryFunction is the placeholder of the function that both call. In Approvals, Self stands for the workflow.
const QueryFunction = "QueryFunction"

// QueryTimeout is how long the query function may run.
const QueryTimeout = SweepTimeout

// StateCheckOrder is the first state of Approvals. The one state of Questions is StateInspect.
const StateCheckOrder = "CheckOrder"

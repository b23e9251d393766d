package steps

import (
	"encoding/json"

	"github.com/peerage/peerage/internal/events"
	"github.com/peerage/peerage/internal/intent"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
)

// Run is the document of an execution that finds work and hands it out. Its last value is the execution's output.
type Run struct {
	// Next is the state to go to, and Wait the seconds to spend there if it is a Wait state.
	Next string `json:"next"`
	Wait int    `json:"wait"`

	Action intent.Action `json:"action,omitempty"`
	// Input and Hint are kept only until a step has dealt with them. Tries counts the waits until then.
	Input json.RawMessage `json:"input,omitempty"`
	Hint  *events.Hint    `json:"hint,omitempty"`
	Tries int             `json:"tries,omitempty"`
	Cause

	// Jobs is the wave of executions to start now, Results how they ended, and Waves those that follow.
	Jobs    []Job    `json:"jobs"`
	Results []Result `json:"results,omitempty"`
	Waves   [][]Job  `json:"waves,omitempty"`
	// Statuses are written after the last wave.
	Statuses []StatusJob `json:"statuses,omitempty"`
	// Page is the name of the page that this execution runs, if it is a child that runs one.
	Page string `json:"page,omitempty"`
	// Part is the name of the part of a sweep that this execution reads, and Parts are those that a sweep waits for.
	Part  string   `json:"part,omitempty"`
	Parts []string `json:"parts,omitempty"`
	// Quick says that a sweep only lists the VPCs of a scope in which nothing takes part.
	Quick bool `json:"quick,omitempty"`

	// Links are the links that the input concerns, unless it concerns Everything.
	Links      []link.ID `json:"links,omitempty"`
	Everything bool      `json:"everything,omitempty"`
	// Started counts the links that had work, and Failed the executions that failed.
	Started int `json:"started,omitempty"`
	Failed  int `json:"failed,omitempty"`
	// Problems are the accounts that could not be read or tagged.
	Problems []string `json:"problems,omitempty"`
	// Answer is the answer to a question. If it is too large, it is on the shelf under the name Shelved.
	Answer  json.RawMessage `json:"answer,omitempty"`
	Shelved string          `json:"shelved,omitempty"`
}

// Job is the input of a child execution: one link, or the name of what the ledger has for it, which is a page of jobs or status tags, or a part of a sweep.
type Job struct {
	Link *link.Key `json:"link,omitempty"`
	Page string    `json:"page,omitempty"`
	Part string    `json:"part,omitempty"`
	// Views are the survey's. They keep a new link out of a bystander's status tag until its own run has planned it.
	Views link.Views `json:"views,omitzero"`
	// Doubts are those of the survey's plan. That read is then the first of the two that have to agree.
	Doubts string `json:"doubts,omitempty"`
	Brake
	Cause
}

// Queue returns that of the job's link, or "".
func (j Job) Queue() network.Account {
	if j.Link == nil {
		return ""
	}
	return j.Link.Queue()
}

// Brake is what the removal brake says about a link, after it has seen all that are due together.
type Brake struct {
	// Hold, if not zero, holds the link's removal. It is how many links fell due with this one.
	Hold int `json:"hold,omitempty"`
	// Allow lets the removal through, because an operator allowed that many.
	Allow bool `json:"allow,omitempty"`
}

// Result is how a child execution ended.
type Result struct {
	Failed bool `json:"failed"`
}

// StatusJob is a VPC whose status tag may be out of date.
type StatusJob struct {
	VPC network.Place `json:"vpc"`
	// Digest is of the VPC as it was when all of its links were planned. If they were not, it is empty and the tag keeps its own.
	Digest string `json:"digest,omitempty"`
	// Was is the digest that the tag had then.
	Was string `json:"was,omitempty"`
}

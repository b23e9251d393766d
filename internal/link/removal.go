package link

import (
	"fmt"
	"time"
)

// CauseConfig is the cause of a removal that no account explains.
const CauseConfig = "config"

// Removal is the state of a link that is to be removed, or to lose reach.
type Removal struct {
	Since time.Time `json:"since"`
	// Cause is whom the brake charges: CauseConfig, or an account.
	Cause string `json:"cause"`
	// Moved says that the account moved between OUs, rather than changed a tag. Config is the digest of the config that is charged.
	Moved  bool   `json:"moved,omitempty"`
	Config string `json:"config,omitempty"`
	// Grounds has every ground for the removal that has been seen, so that a new one can be told from them.
	Grounds []string `json:"grounds,omitempty"`
	// Connection is the link's own, which a stale read may still show after it has been deleted.
	Connection string `json:"connection,omitempty"`
	// Partial says that the link stays, and only loses reach.
	Partial bool `json:"partial,omitempty"`
	// Held, if not zero, says that the brake holds the removal. It is how many links from the same cause were due
	// at the last count, and so the number that `--allow-removals` needs. Passed says that the brake let it through.
	Held   int  `json:"held,omitempty"`
	Passed bool `json:"passed,omitempty"`
}

// BrakeKey is the same for all the removals that count together against maxRemovals.
func (r Removal) BrakeKey() string {
	switch {
	case r.Moved:
		return r.Cause + "-moved"
	case r.Config != "":
		return r.Cause + "-" + r.Config
	}
	return r.Cause
}

// Describe names the cause, as in "a change to the config".
func (r Removal) Describe() string {
	switch {
	case r.Moved:
		return fmt.Sprintf("the move of account %s between OUs", r.Cause)
	case r.Cause == CauseConfig:
		return "a change to the config"
	}
	return fmt.Sprintf("a change to the tags of account %s", r.Cause)
}

package config

import "strings"

const (
	viewerSuffix = "Viewer"
	// maxRoleName is IAM's limit.
	maxRoleName = 64
)

// ViewerRole returns the ARN of the role that a viewer's question assumes in the place of this one.
// It has the same account and path, and "Viewer" after the name, which is cut short if the whole would be too long.
func ViewerRole(role string) string {
	nameAt := strings.LastIndexByte(role, '/') + 1
	end := min(len(role), nameAt+maxRoleName-len(viewerSuffix))
	return role[:end] + viewerSuffix
}

// ForViewers returns the way into an account for a viewer's question. Each role of `via` is replaced too,
// because whoever may assume one of those can go on to the role that writes.
func (a Account) ForViewers() Account {
	var via []string
	for _, hop := range a.Via {
		via = append(via, ViewerRole(hop))
	}
	a.Via = via
	a.Role = ViewerRole(a.Role)
	return a
}

// AnswersTable names the table that holds the large answers to viewers' questions. The engine never reads it.
func (c *Config) AnswersTable() string { return c.Table + "-answers" }

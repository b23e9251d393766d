package link

import "time"

// Ends reports whether a removal ends a claim: its own, or that of a setting on the connection that it removes.
func (c Change) Ends(claim Claim) bool {
	settingOnIt := c.Type.Info().IsConnection && claim.Type.Info().OnConnection && claim.Target == c.Target
	return claim.Resource == c.Resource || settingOnIt
}

// AsMade returns the claim once a change to its resource has been made.
func (c Claim) AsMade(made Change, now time.Time) Claim {
	c.Stage = Made
	c.Target = made.Target
	c.Token = ""
	c.Listed = false
	c.At = now
	c.Repairs = c.RecentRepairs(now)
	if made.Repair {
		c.Repairs = append(c.Repairs, now)
	}
	if made.Type == Tags {
		c.Tags = made.Tags
	}
	return c
}

// DropMarks takes out what told other links that a resource was about to be made or revoked.
func (cs *Claims) DropMarks() {
	cs.Drop(func(c Claim) bool { return c.Stage == Reserved })
	for i, c := range *cs {
		if c.Stage == Deleting {
			(*cs)[i].Stage = Made
		}
	}
}

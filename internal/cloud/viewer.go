package cloud

import (
	"fmt"

	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/network"
)

// wayInto returns the roles that lead into an account.
func (c *Cloud) wayInto(id network.Account) config.Account {
	if c.Viewer {
		return c.Config.Account(id).ForViewers()
	}
	return c.Config.Account(id)
}

// organizationRole returns the role that reads Organizations, or "" if the hub reads it itself.
func (c *Cloud) organizationRole() string {
	role := c.Config.Organization.Role
	if c.Viewer && role != "" {
		return config.ViewerRole(role)
	}
	return role
}

// viewerRoleMissing explains a denied viewer role. An account that has only an earlier release's role lacks it.
func viewerRoleMissing(what string, account network.Account) string {
	return fmt.Sprintf("%s was denied. That role only reads, and only viewers' questions use it, so sweeps are not affected. "+
		"It is missing, or does not trust the hub. Check with: peerage doctor %s", what, account)
}

package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/network"
)

// AWS allows 10,240 characters in a bus's policy and in a role's. These leave room for the other statements.
const (
	maxListedAccounts = 200
	maxEntryPolicy    = 9500
)

// maxTableName is DynamoDB's limit.
const maxTableName = 255

// maxSweep is the longest period of a CloudWatch alarm.
const maxSweep = 24 * time.Hour

// portableTag is what every AWS service takes in a tag. EC2 alone takes more.
var portableTag = regexp.MustCompile(`^[\pL\pZ\pN_.:/=+\-@]*$`)

// checkLimits refuses a config that would synthesise but fail to deploy.
func checkLimits(cfg *config.Config) error {
	if n := len(cfg.Accounts); n > maxListedAccounts {
		return fmt.Errorf("accounts lists %d accounts, and the bus's policy holds %d: manage them through organization instead", n, maxListedAccounts)
	}
	if policy, _ := json.Marshal(viewerEntryPolicy(cfg)); len(policy) > maxEntryPolicy {
		return fmt.Errorf("the roles in accounts need a policy of %d characters, and a role holds %d: use the default role %s in more accounts",
			len(policy), maxEntryPolicy, config.MemberRole)
	}
	if err := checkViewerRoles(cfg); err != nil {
		return err
	}
	if len(cfg.AnswersTable()) > maxTableName {
		return fmt.Errorf("table is too long: the table of answers, %s, may have %d characters", cfg.AnswersTable(), maxTableName)
	}
	if cfg.Timing.Sweep > maxSweep {
		return fmt.Errorf("timing.sweep is %s, too long for the alarm on missed sweeps: write at most 24h", cfg.Timing.Sweep)
	}
	for _, key := range slices.Sorted(maps.Keys(cfg.Tags)) {
		if !portableTag.MatchString(key + cfg.Tags[key]) {
			return fmt.Errorf("tags: %q cannot go on the stack's resources: use only letters, digits, spaces and _.:/=+-@ in its key and value", key)
		}
	}
	return nil
}

// checkViewerRoles refuses a role that the query function would be allowed to assume, because it has the name of a viewer role.
func checkViewerRoles(cfg *config.Config) error {
	var roles []string
	if cfg.Organization != nil && cfg.Organization.Role != "" {
		roles = append(roles, cfg.Organization.Role)
	}
	for _, account := range cfg.Accounts {
		roles = slices.Concat(roles, account.Via, []string{account.Role})
	}
	for _, role := range roles {
		account := network.Account(strings.Split(role, ":")[4]) // the config has checked that it is an ARN
		for _, other := range append(slices.Clip(roles), standardRole(cfg, account)) {
			if strings.EqualFold(role, config.ViewerRole(other)) {
				return fmt.Errorf("%s has the name of the viewer role of %s, so viewers' questions could assume it: give it another name", role, other)
			}
		}
	}
	return nil
}

package sandbox

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/network"
)

// Config returns the file's config key, or else a config that manages every account that is not external,
// in every region named. A fault is a *config.Error with its line in the sandbox file.
func (l *Loaded) Config() (*config.Config, error) {
	if !l.config.Empty() {
		return l.ownConfig()
	}
	c, err := config.Parse(l.defaultConfig())
	// The default config is in no file, so a fault in it is moved to the line that caused it.
	if fault, ok := errors.AsType[*config.Error](err); ok {
		return nil, &config.Error{Line: l.sourceLine(fault.Key), Message: fault.Message}
	}
	return c, err
}

// ownConfig gives a snapshot's config, unless it has been edited, the digest by which the ledger knows it.
func (l *Loaded) ownConfig() (*config.Config, error) {
	c, err := config.Read(l.config)
	if digests := l.unchanging.Snapshot; err == nil && digests != nil && c.Digest == digests.Redacted {
		c.Digest = digests.Config
	}
	return c, err
}

func (l *Loaded) defaultConfig() []byte {
	var accounts []string
	for _, account := range slices.Sorted(maps.Keys(l.managed)) {
		if l.managed[account] {
			accounts = append(accounts, string(account))
		}
	}
	regions := each(l.sortedRegions(), func(r network.Region) string { return string(r) })
	text := fmt.Appendf(nil, "version: 1\nhub: {account: %s, region: %s}\n", l.Org.Hub, l.Org.Region)
	text = fmt.Appendf(text, "regions: [%s]\n", strings.Join(regions, ", "))
	text = fmt.Appendf(text, "accounts: [%s]\n", strings.Join(accounts, ", "))
	if len(l.unchanging.Units) > 0 || l.unchanging.Organization != "" {
		text = fmt.Appendf(text, "organization: {id: %s}\n", l.Org.ID)
	}
	return text
}

func (l *Loaded) sortedRegions() []network.Region { return slices.Sorted(maps.Keys(l.regions)) }

// sourceLine returns the line of the sandbox file that a key of the default config comes from.
// Only regions are traced, because a config is stricter about them than the loader is.
func (l *Loaded) sourceLine(key string) int {
	for i, region := range l.sortedRegions() {
		if key == fmt.Sprintf("regions[%d]", i) {
			return l.regions[region]
		}
	}
	return l.regions[l.Org.Region]
}

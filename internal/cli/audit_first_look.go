package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/peerage/peerage/internal/cli/screen"
	"github.com/peerage/peerage/internal/cloud"
	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
)

// defaultRegion is where a first look starts if neither a flag nor the AWS settings name one.
const defaultRegion = "us-east-1"

// openForAudit is open, except that a first look makes do without a config. It then returns the lines of the one that it has inferred.
func (a *app) openForAudit(ctx context.Context) (b *backend, inferred []string, err error) {
	if !a.isFirstLook() {
		b, err = a.open(ctx, reading)
		return b, nil, err
	}
	if err := new(config.Config).EnterBy(a.memberRole); err != nil { // before any call is made
		return nil, nil, fmt.Errorf("--member-role: %w", err)
	}
	if inferred, err = a.inferConfig(ctx); err != nil {
		return nil, nil, err
	}
	b = &backend{app: a}
	if b.config, err = config.Parse([]byte(strings.Join(inferred, "\n"))); err != nil {
		return nil, nil, fmt.Errorf("cannot make a config from what AWS shows: %w. Write one with: peerage init", err)
	}
	if err := b.config.EnterBy(a.memberRole); err != nil {
		return nil, nil, err
	}
	return b, inferred, b.connect(ctx, reading)
}

// isFirstLook reports whether --member-role is given, and no config is there or named. One that is named and missing is a slip.
func (a *app) isFirstLook() bool {
	if a.memberRole == "" || a.configFile != "" || os.Getenv("PEERAGE_CONFIG") != "" {
		return false
	}
	_, err := os.Lstat(a.configPath())
	return errors.Is(err, fs.ErrNotExist)
}

func (a *app) inferConfig(ctx context.Context) ([]string, error) {
	var region network.Region
	if err := a.overrideRegion(&region); err != nil {
		return nil, err
	}
	base, err := a.awsConfig(ctx, region)
	if err != nil {
		return nil, err
	}
	region = network.Region(cmp.Or(base.Region, defaultRegion))
	if base, err = a.awsConfig(ctx, region); err != nil { // a profile that assumes a role needs a region too
		return nil, err
	}
	found, err := (&cloud.SDK{Base: base}).LookAround(ctx, region)
	if err != nil {
		return nil, err
	}
	whose := "all of organization " + string(found.Organization)
	if found.Organization == "" {
		whose = fmt.Sprintf("account %s alone, which cannot list an organization's accounts", found.Account)
	}
	a.err.Linef("There is no %s, so this looks at %s, in %s.", a.configPath(), whose, screen.Count(len(found.Regions), "region"))
	return configOf(found, region), nil
}

func configOf(found cloud.Surroundings, region network.Region) []string {
	lines := []string{
		"version: 1",
		fmt.Sprintf("hub: {account: %q, region: %s}", found.Account, region),
		fmt.Sprintf("regions: [%s]", list.Text(found.Regions)),
		fmt.Sprintf("accounts: [%q]", found.Account),
	}
	if found.Organization != "" {
		lines = append(lines, fmt.Sprintf("organization: {id: %s}", found.Organization))
	}
	return lines
}

func printInferred(out *screen.Screen, path string, inferred []string) {
	if len(inferred) == 0 {
		return
	}
	out.Linef("")
	out.Linef("The other peerage commands need a config. Save this as %s, and keep only the regions that you use:", path)
	out.Linef("")
	for _, line := range inferred {
		out.Linef("%s", line)
	}
}

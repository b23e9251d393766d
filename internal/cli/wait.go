package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/peerage/peerage/internal/cli/screen"
	"github.com/peerage/peerage/internal/clock"
	"github.com/peerage/peerage/internal/cloud"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/sandbox"
)

const (
	waitPoll = 3 * time.Second
	// waitForVPC is how long EC2 gets to show a VPC that was made a moment ago.
	waitForVPC = 15 * time.Second
)

var errNoVPC = errors.New("there is no such VPC")

type waitFlags struct {
	timeout    time.Duration
	json, gone bool
}

func (a *app) waitCommand() *cobra.Command {
	var f waitFlags
	cmd := &cobra.Command{
		Use: "wait VPC", Short: "Wait until a VPC's links are connected, or gone", Args: takes(1, 1), ValidArgsFunction: cobra.NoFileCompletions,
		Long: `Wait until the VPC's peerage-status tag says connected for its current tags, blocks and route tables,
and for the peerage: tags of its subnets and security groups. With --gone, wait until it has no link left.

It needs no config, and only ec2:DescribeVpcs and ec2:DescribeRouteTables in the VPC's own account.
Subnets and groups are covered with ec2:DescribeSubnets and ec2:DescribeSecurityGroups.
Exits 0 once connected or gone, 3 if a person is needed, and 1 on timeout.`,
		Example: "  peerage wait vpc-0abc1234 --region eu-west-1 --timeout 5m\n  peerage wait vpc-0abc1234 --gone --timeout 45m",
		RunE:    func(cmd *cobra.Command, args []string) error { return a.wait(cmd.Context(), args[0], f) },
	}
	cmd.Flags().DurationVar(&f.timeout, "timeout", 10*time.Minute, "how long to wait; 0 looks once")
	cmd.Flags().BoolVar(&f.gone, "gone", false, "wait until the VPC has no link left, as before deleting it")
	jsonFlag(cmd, &f.json)
	return cmd
}

func (a *app) wait(ctx context.Context, vpc string, f waitFlags) error {
	ref, err := parseVPC(vpc)
	if err != nil {
		return err
	}
	if f.timeout < 0 {
		return errors.New("--timeout is negative. Write a time such as 90s or 10m")
	}
	w, err := a.watcherOf(ctx, ref)
	if err != nil {
		return err
	}
	w.untilGone = f.gone
	seen, err := w.watch(ctx, f.timeout, a.err)
	if w.unseen != nil {
		a.err.Linef("note: %s", w.unseen)
	}
	if err == nil && f.json {
		err = a.out.JSON(seen)
	}
	switch {
	case err != nil:
		return err
	case !w.done(seen):
		return fmt.Errorf("timed out after %s: %s. Wait longer with --timeout, or ask the hub: peerage status --vpc %s", f.timeout, seen, seen.VPC)
	case !f.json:
		a.out.Linef("%s", seen)
	}
	return exitIf(seen.State.NeedsPerson() && !seen.Gone, exitNeedsPerson)
}

// watcher reads one VPC as its owner.
type watcher struct {
	session *cloud.Session
	clock   clock.Clock
	vpc     network.Place
	// untilGone waits for the links to go.
	untilGone bool
	// unseen says what the credentials do not let the watcher check.
	unseen error
}

func (a *app) watcherOf(ctx context.Context, ref network.Ref) (*watcher, error) {
	if ref.Region == "" {
		if err := a.overrideRegion(&ref.Region); err != nil {
			return nil, err
		}
	}
	if a.sandboxFile != "" {
		b, err := a.open(ctx, reading)
		if err != nil {
			return nil, err
		}
		vpcs := b.sandbox.VPCs()
		i := slices.IndexFunc(vpcs, func(v *sandbox.VPC) bool { return ref.Names(v.Place) })
		if i < 0 {
			return nil, fmt.Errorf("%s: %w in %s", ref, errNoVPC, a.sandboxFile)
		}
		return sandboxWatcher(ctx, b.sandbox, vpcs[i])
	}
	base, err := a.awsConfig(ctx, ref.Region)
	if err != nil {
		return nil, err
	}
	if base.Region == "" {
		return nil, errors.New("the VPC's region is not known. Add --region, or set AWS_REGION")
	}
	scope := network.Scope{Account: ref.Account, Region: network.Region(base.Region)}
	return newWatcher(ctx, &cloud.SDK{Base: base}, clock.Real{}, cloud.Identity{}, scope.At(ref.ID))
}

// sandboxWatcher signs in as the VPC's owner.
func sandboxWatcher(ctx context.Context, org *sandbox.Org, vpc *sandbox.VPC) (*watcher, error) {
	org.Profiles = map[string]network.Account{"owner": vpc.Account}
	return newWatcher(ctx, org, org.Clock, cloud.Identity{Profile: "owner"}, vpc.Place)
}

func newWatcher(ctx context.Context, dialer cloud.Dialer, clk clock.Clock, who cloud.Identity, vpc network.Place) (*watcher, error) {
	session, account, err := cloud.Own(ctx, dialer, clk, who, vpc.Region)
	if err != nil {
		return nil, fmt.Errorf("cannot sign in to AWS: %w\nSign in to the VPC's own account, or name its profile with --profile", err)
	}
	if vpc.Account = cmp.Or(vpc.Account, account); vpc.Account != account {
		return nil, fmt.Errorf("these credentials are for account %s, and only %s can read the tags of %s. Name its profile with --profile", account, vpc.Account, vpc.ID)
	}
	return &watcher{session: session, clock: clk, vpc: vpc}, nil
}

// watch looks until the VPC has settled or the time is up, and returns what it saw last.
func (w *watcher) watch(ctx context.Context, timeout time.Duration, progress *screen.Screen) (sighting, error) {
	var shown sighting
	for began := w.clock.Now(); ; {
		seen, err := w.look(ctx)
		waited := w.clock.Now().Sub(began)
		hopeless := err != nil && !cloud.ClassOf(err).Passing()
		if errors.Is(err, errNoVPC) {
			hopeless = waited >= waitForVPC
		}
		if hopeless || w.done(seen) || waited >= timeout {
			return seen, err
		}
		if err == nil && seen != shown {
			progress.Linef("%s", screen.Dim.Of("waiting: "+seen.String()))
			shown = seen
		}
		if err = w.clock.Sleep(ctx, min(waitPoll, timeout-waited)); err != nil {
			return seen, err
		}
	}
}

package query

import (
	"context"
	"fmt"
	"slices"

	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/intent"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/steps"
	"github.com/peerage/peerage/internal/world"
)

// useProposed has the plan rest on the config in its input, if there is one. Accounts are entered as the deployed config says,
// whatever the proposed one does. Where that would make the plan untrue, or show an account that is not managed, it is refused.
func useProposed(ctx context.Context, inv *steps.Invocation, in intent.Input) error {
	args, err := steps.ArgsOf[PlanArgs](in)
	if err != nil || args.Config == "" {
		return err
	}
	proposed, err := config.Parse([]byte(args.Config))
	if err != nil {
		return steps.BadInputf("the proposed config is not valid: %v", err)
	}
	excess, err := steps.Decide(ctx, inv.Loader, func(w world.World) string { return beyondDeployed(w, proposed) })
	if err != nil {
		return err
	}
	if excess != "" {
		return steps.BadInputf("the proposed config %s. A deployed stack plans only with its own accounts and roles. "+
			"Deploy that change first, with `mode: observe` if need be, or plan with your own credentials: peerage --local plan", excess)
	}
	inv.UseConfig(proposed)
	return nil
}

// beyondDeployed says what a proposed config names that the world's does not, or returns "".
func beyondDeployed(deployed world.World, proposed *config.Config) string {
	was := deployed.Config
	switch {
	case proposed.Hub != was.Hub || proposed.Table != was.Table:
		return fmt.Sprintf("is for table %s in hub %s, and the stack has table %s in %s", proposed.Table, proposed.Hub, was.Table, was.Hub)
	case proposed.Organization == nil:
	case was.Organization == nil || proposed.Organization.ID != was.Organization.ID:
		return fmt.Sprintf("names organization %s, which the deployed one does not", proposed.Organization.ID)
	case proposed.Organization.Role != was.Organization.Role:
		return "has another organization.role than the deployed one"
	}
	// If the organization cannot be read, both lists have only what was last known, and the plan reports that.
	entered, _ := deployed.Accounts()
	toEnter, _ := world.World{Config: proposed, Facts: deployed.Facts}.Accounts()
	for _, id := range toEnter {
		if _, known := slices.BinarySearch(entered, id); !known {
			return fmt.Sprintf("manages account %s, which the deployed one does not", id)
		}
		if !slices.Equal(rolesInto(proposed, id), rolesInto(was, id)) {
			return fmt.Sprintf("enters account %s by other roles than the deployed one", id)
		}
	}
	return ""
}

func rolesInto(c *config.Config, id network.Account) []string {
	account := c.Account(id)
	return append(slices.Clone(account.Via), account.Role)
}

package plan

import (
	"fmt"
	"time"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
)

// ReasonForAsker says what to do about a peer that has not consented. It uses nothing of the link's own reason.
func ReasonForAsker(p Plan, asker network.Place, peer string, grace time.Duration) string {
	consent := fmt.Sprintf("Its owner can add %s to a peerage:allow tag", asker.Account)
	switch {
	case p.Orders.Paused:
		return fmt.Sprintf("the link to %s is paused. %s", peer, AskOperator(asker))
	case p.State == link.Denied:
		return fmt.Sprintf("the policy or an operator forbids the link to %s. %s", peer, AskOperator(asker))
	case p.Memory.Removal != nil:
		latest := p.Memory.Removal.Since.Add(grace).Format(time.RFC3339)
		return fmt.Sprintf("%s does not consent, so the link is due to go by %s. %s", peer, latest, consent)
	case p.State == link.NeedsApproval:
		return fmt.Sprintf("%s has not consented. %s, or an operator can run: peerage approve %s", peer, consent, p.ID)
	}
	return fmt.Sprintf("%s has not consented, so no more is shown. %s. %s", peer, consent, AskOperator(asker))
}

// AskOperator says how to get the reason that a status tag does not show.
func AskOperator(vpc network.Place) string {
	return "An operator sees why with: peerage status --vpc " + string(vpc.ID)
}

package scenario

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/steps"
	"github.com/peerage/peerage/internal/steps/query"
	"github.com/peerage/peerage/test/rig"
)

const proposedHub = "version: 1\nhub: {account: \"123456789012\", region: us-east-1}\n"

func propose(r *rig.Rig, config string) (query.PlanAnswer, error) {
	args, err := json.Marshal(query.PlanArgs{Config: config})
	r.Must(err)
	run, err := r.Try(fmt.Sprintf(`{"action": "plan", "args": %s}`, args))
	if err != nil {
		return query.PlanAnswer{}, err
	}
	return steps.AnswerOf[query.PlanAnswer](r.T.Context(), run, r.Hub.Env.Shelf)
}

func TestAProposedConfigIsPlannedAndLeavesNoTrace(t *testing.T) {
	r := rig.New(t)
	a, _ := r.Pair()
	r.Sweep()
	answer, err := propose(r, proposedHub+"accounts: ["+bothAccounts+"]\npolicy: [{between: ["+bothAccounts+"], effect: deny}]")
	r.Must(err)
	if answer.Reach.LostPairs != 1 || answer.Config == r.Hub.Env.Config.Digest {
		t.Errorf("%+v", answer)
	}
	r.Expect(link.Connected, a)
	r.ExpectQuiet()
}

func TestAProposedConfigNamesNoOtherAccountOrRole(t *testing.T) {
	const (
		managedUnit = "ou-ab12-11111111"
		outsider    = "444444444444"
	)
	for says, config := range map[string]string{
		"manages account 444444444444":                  proposedHub + `accounts: ["444444444444"]`,
		"manages account 123456789012":                  proposedHub + `accounts: ["123456789012"]`,
		"which the deployed one does not. A deployed":   proposedHub + "organization: {id: o-ab12cd34ef}",
		"enters account 111111111111 by other roles":    proposedHub + `accounts: [{id: "111111111111", role: "arn:aws:iam::111111111111:role/Admin"}]`,
		"enters account 222222222222 by other roles":    proposedHub + `accounts: [{id: "222222222222", via: ["arn:aws:iam::444444444444:role/Hop"]}]`,
		"has another organization.role":                 proposedHub + `organization: {id: o-ab12cd34ef, role: "arn:aws:iam::444444444444:role/Reader"}`,
		"names organization o-zz12cd34ef":               proposedHub + "organization: {id: o-zz12cd34ef}",
		"is for table other":                            proposedHub + "table: other",
		"the proposed config is not valid: line 3: acc": proposedHub + "accounts: [12]",
	} {
		t.Run(says, func(t *testing.T) {
			r := rig.New(t)
			r.Account(rig.A).Move(r.AddUnit(managedUnit, ""))
			r.VPC(outsider, 4)
			r.Configure("organization: {id: o-ab12cd34ef, units: [" + managedUnit + "]}")
			_, err := propose(r, config)
			if err == nil || !strings.Contains(err.Error(), says) {
				t.Errorf("the answer is: %v", err)
			}
			if n := r.Count("", "AssumeRole"); n > 0 {
				t.Errorf("%d roles were assumed", n)
			}
		})
	}
}

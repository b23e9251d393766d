package cli

import (
	"errors"
	"strings"
	"testing"

	"github.com/peerage/peerage/internal/cli/screen"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/internal/steps/query"
	"github.com/peerage/peerage/internal/steps/recovery"
)

// terminal runs several commands on one sandbox, which has a peering.
type terminal struct {
	*testing.T
	*backend
	printed strings.Builder
}

func newTerminal(t *testing.T) *terminal {
	term := &terminal{T: t}
	a := &app{sandboxFile: "../../examples/sandbox/peering.yaml", out: screen.New(&term.printed), err: screen.New(&term.printed)}
	var err error
	if term.backend, err = a.open(t.Context(), writing); err != nil {
		t.Fatal(err)
	}
	return term
}

// expect checks how the last command ended and what it printed, and returns that.
func (term *terminal) expect(err, want error, says ...string) string {
	term.Helper()
	printed := term.printed.String()
	term.printed.Reset()
	if !errors.Is(err, want) {
		term.Fatalf("it ended with %v, want %v:\n%s", err, want, printed)
	}
	for _, text := range says {
		if !strings.Contains(printed, text) {
			term.Fatalf("no %q in:\n%s", text, printed)
		}
	}
	return printed
}

func TestReleaseGivesUpOnlyWhatItPrinted(t *testing.T) {
	term := newTerminal(t)
	term.sandbox.Fail(sandbox.Fault{Action: "DescribeSecurityGroups", Code: "UnauthorizedOperation"})
	printed := term.expect(term.release(t.Context(), query.All, releaseFlags{}), exitNeedsPerson, "not released: peering-", "Try again", "--force")
	if strings.Contains(printed, "import {") {
		t.Fatalf("a link that stays is printed:\n%s", printed)
	}
	term.expect(term.release(t.Context(), query.All, releaseFlags{force: true}), exitNeedsPerson, `resource "aws_route"`, "left out: rule", "released peering-")
	term.expect(term.release(t.Context(), query.All, releaseFlags{}), nil, "No link owns anything.")
}

func TestReleaseWarnsThatTheTagStays(t *testing.T) {
	term := newTerminal(t)
	term.sandbox.Fail(sandbox.Fault{Action: "DeleteTags", Code: "UnauthorizedOperation"})
	term.expect(term.release(t.Context(), query.All, releaseFlags{}), nil, "released peering-", "warning: the tag peerage-link stays on pcx-")
}

func TestRecoverSaysWhatItClaimsAndWhatItLeaves(t *testing.T) {
	term := newTerminal(t)
	term.ledger.Table = "new"
	if err := term.ledger.Create(t.Context()); err != nil {
		t.Fatal(err)
	}
	run := func(flags recoverFlags) error { return term.recoverLedger(t.Context(), recovery.Args{}, flags) }

	mend := term.sandbox.Fail(sandbox.Fault{Action: "DescribeRouteTables", Code: "UnauthorizedOperation"})
	term.expect(run(recoverFlags{apply: true}), exitNeedsPerson, "needs a person peering-", "  Next: ", "Some reads failed")
	mend()
	term.expect(run(recoverFlags{}), nil, "would claim peering-", "  route rtb-", "add --apply")
	term.expect(run(recoverFlags{apply: true}), nil, "claimed peering-", "1 link recovered", "orders and manual starts")
	term.expect(run(recoverFlags{apply: true}), nil, "There is nothing to claim.")
}

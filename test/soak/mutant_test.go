package soak

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// mutant is the product with one safeguard taken out.
type mutant struct {
	name, file string
	// edits are pairs of old and new text. Each old text must be in the file once.
	edits []string
}

var mutants = []mutant{
	{"lease", "internal/steps/reconcile/lease.go", []string{
		"case taken:", "case taken && false:",
		"return r.Lease.Epoch == t.Epoch && r.Lease.Execution == t.execution", "return true",
	}},
	{"claim-first", "internal/steps/reconcile/apply.go", []string{
		"if err := t.announce(ctx, attempts); err != nil {", "if err != nil {",
		"result = confirmAll(r,", "for _, a := range attempts { a.announce(&r.Claims, t.Clock.Now()) }; result = confirmAll(r,",
	}},
	{"ownership-of-routes", "internal/link/claim.go", []string{"return target == c.Target ||", "return true ||"}},
	{"ownership-of-connections", "internal/plan/peering/connections.go", []string{
		"	return claim, c.own.Owns(requested, plan.Connection{ID: p.ID, Tags: tags, Live: p.State.Live()})", "	return claim, tags != nil || true",
	}},
	{"consent", "internal/policy/decide.go", []string{" && r.Wish.Consents[1-i]", ""}},
	{"make-before-break", "internal/plan/routes.go", []string{"c.Matches, link.PhaseRemoveRoutes)", "c.Matches, link.PhaseDNS)"}},
}

// mutate returns the text of the mutant's file.
func (m mutant) mutate(t *testing.T) (path, text string) {
	path, err := filepath.Abs(filepath.Join("..", "..", m.file))
	must(t, err)
	source, err := os.ReadFile(path)
	must(t, err)
	text = string(source)
	for i := 0; i < len(m.edits); i += 2 {
		if n := strings.Count(text, m.edits[i]); n != 1 {
			t.Fatalf("%s has %q %d times, and the mutant %s needs it once. Bring the mutant up to date", m.file, m.edits[i], n, m.name)
		}
		text = strings.Replace(text, m.edits[i], m.edits[i+1], 1)
	}
	return path, text
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// caught matches a failed check, and the seed that found it. A mutant that does not compile matches nothing.
var caught = regexp.MustCompile(`(?s)\n +((?:broken flow|foreign change|path without consent|unwanted change|\w+ differs from the \w+|left behind|no rest): [^\n]*).*?(-seed \d+)`)

// TestTheChecksCanFail plays histories on each mutant until a check fails. The quick slice only checks that the edits still apply.
func TestTheChecksCanFail(t *testing.T) {
	for _, m := range mutants {
		t.Run(m.name, func(t *testing.T) {
			path, text := m.mutate(t)
			if !*long {
				t.Skip("the mutant is run with -long")
			}
			copied, overlay := filepath.Join(t.TempDir(), "mutant.go"), filepath.Join(t.TempDir(), "overlay.json")
			replacements, err := json.Marshal(struct{ Replace map[string]string }{map[string]string{path: copied}})
			must(t, err)
			must(t, os.WriteFile(copied, []byte(text), 0o600))
			must(t, os.WriteFile(overlay, replacements, 0o600))
			const seeds = 2000
			output, _ := exec.CommandContext(t.Context(), "go", "test", "-vet=off", "-overlay", overlay, ".", // it is meant to fail
				"-run", "TestHistories", "-seeds", fmt.Sprint(seeds), "-failures", "1").CombinedOutput()
			found := caught.FindSubmatch(output)
			if found == nil {
				t.Fatalf("no check failed in %d histories:\n%s", seeds, output)
			}
			t.Logf("caught by %s: %s", found[2], found[1])
		})
	}
}

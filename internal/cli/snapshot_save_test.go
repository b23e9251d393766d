package cli

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/peerage/peerage/internal/cli/screen"
)

func TestSavingKeepsAnEditThatWasMadeMeanwhile(t *testing.T) {
	const original, edited = "vpcs: []\n", "vpcs: [] # edited\n"
	path := filepath.Join(t.TempDir(), "organization.yaml")
	write := func(text string) {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	write(original)
	a := &app{sandboxFile: path, save: true, out: screen.New(io.Discard), err: screen.New(io.Discard)}
	if _, err := a.open(t.Context(), reading); err != nil {
		t.Fatal(err)
	}
	write(edited)
	err := a.saveAfter(nil)
	if now, _ := os.ReadFile(path); err == nil || !strings.Contains(err.Error(), "something else wrote it") || string(now) != edited {
		t.Errorf("got the error %v, and the file %q", err, now)
	}
}

// Package rehearsal opens a sandbox file with its config and its ledger, and writes it back.
package rehearsal

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/ledger"
	"github.com/peerage/peerage/internal/orgfile"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/internal/strictyaml"
)

// Rehearsal is an open sandbox file.
type Rehearsal struct {
	Org    *sandbox.Org
	Config *config.Config
	// HasLedger says that the file came with a ledger, even an empty one.
	HasLedger bool

	loaded  *sandbox.Loaded
	heading string
	written bool
}

// ConfigError is a fault in a file's own config. Its line is that of the sandbox file.
type ConfigError struct{ Fault *config.Error }

func (e *ConfigError) Error() string { return e.Fault.Error() }

func configError(err error) error {
	if fault, ok := errors.AsType[*config.Error](err); ok {
		return &ConfigError{fault}
	}
	return err
}

// Open reads a sandbox file. It uses the file's own config unless it is given another. A fault in the file is a *strictyaml.Error.
func Open(data []byte, other *config.Config) (*Rehearsal, error) {
	loaded, err := sandbox.Parse(data)
	if err != nil {
		return nil, err
	}
	r := &Rehearsal{Org: loaded.Org, Config: other, HasLedger: loaded.Ledger != nil, loaded: loaded, heading: headingOf(data)}
	if other == nil {
		if r.Config, err = loaded.Config(); err != nil {
			return nil, configError(err)
		}
	}
	r.Org.After(r.noteWrite)
	loaded.Admit(r.Config)
	err = r.fillTable(loaded.Ledger)
	loaded.Ledger = nil // the table has it now, and it may be large
	return r, err
}

func (r *Rehearsal) noteWrite(c *sandbox.Call) error {
	r.written = r.written || c.ChangesState()
	return nil
}

// Changed reports whether a command has written to the network or the ledger.
func (r *Rehearsal) Changed() bool { return r.written }

func (r *Rehearsal) fillTable(items []orgfile.Item) error {
	db := r.Org.DynamoDB()
	if r.HasLedger {
		db.AddTable(r.Config.Table)
	}
	for _, item := range items {
		for _, stored := range ledger.ToTable(item) {
			if err := db.TrySetItem(r.Config.Table, stored); err != nil {
				return fmt.Errorf("the ledger's item %q %q cannot be stored: %w. Remove it", item.PK, item.SK, err)
			}
		}
	}
	return nil
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// headingOf returns the lines of comment at the top of a file.
func headingOf(data []byte) string {
	text, _ := strictyaml.UTF8(data) // the file has been parsed
	var heading strings.Builder
	for line := range strings.Lines(lineEnds.Replace(string(text))) {
		line = strings.TrimSpace(line)
		if line != "" && !strings.HasPrefix(line, "#") {
			break
		}
		heading.WriteString(line + "\n")
	}
	return heading.String()
}

// Saved is a sandbox file's new text.
type Saved struct {
	Text []byte
	// LostComments counts the lines of comment that it no longer has. Those at the top and inside `config` stay.
	LostComments int
}

// Save returns the file as it is after the commands that have run. It returns none that would not load.
func (r *Rehearsal) Save() (Saved, error) {
	file := r.loaded.File()
	var err error
	if file.Ledger, err = ledger.FromTable(r.Org.DynamoDB().Items(r.Config.Table)); err != nil {
		return Saved{}, err
	}
	text, err := file.Text(r.heading)
	if err != nil {
		return Saved{}, err
	}
	if _, err := sandbox.Parse(text); err != nil {
		return Saved{}, fmt.Errorf("the new file could not be opened again (%w)", err)
	}
	return Saved{Text: text, LostComments: countLost(r.loaded.Comments, string(text))}, nil
}

// countLost counts the comments that end no line of the text.
func countLost(comments []string, text string) int {
	kept := map[string]int{}
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		for i := strings.IndexByte(line, '#'); i >= 0; i = strings.IndexByte(line, '#') {
			kept[line[i:]]++
			line = line[i+1:]
		}
	}
	lost := slices.DeleteFunc(slices.Clone(comments), func(comment string) bool {
		kept[comment]--
		return kept[comment] >= 0
	})
	return len(lost)
}

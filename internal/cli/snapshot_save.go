package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/natefinch/atomic"

	"github.com/peerage/peerage/internal/cli/screen"
	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/internal/sandbox/rehearsal"
)

// openSandbox is the file that a command runs on.
type openSandbox struct {
	*rehearsal.Rehearsal
	// text is the file as it was read. It is kept only for --save.
	text []byte
}

func (b *backend) loadSandbox() error {
	a := b.app
	data, err := a.readSandbox()
	if err != nil {
		return err
	}
	var other *config.Config
	if a.configFile != "" {
		if other, err = loadConfig(a.configFile); err != nil {
			return err
		}
	}
	opened, err := rehearsal.Open(data, other)
	if fault, ok := errors.AsType[*rehearsal.ConfigError](err); ok {
		fault.Fault.File = a.sandboxFile
		return fault.Fault
	}
	if err != nil {
		return fmt.Errorf("%s: %w", a.sandboxFile, err)
	}
	a.opened = &openSandbox{Rehearsal: opened}
	if a.save {
		a.opened.text = data
	}
	b.sandbox = opened.Org
	b.config = opened.Config
	return nil
}

// readSandbox reads one byte more than a sandbox file may have.
func (a *app) readSandbox() ([]byte, error) {
	if info, err := os.Stat(a.sandboxFile); a.save && err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("--save cannot write to %s, which is not an ordinary file. Copy it to one, and name that", a.sandboxFile)
	}
	data, err := readAtMost(a.sandboxFile, sandbox.MaxFileSize+1)
	if err != nil {
		return nil, fmt.Errorf("cannot read the sandbox file: %w", err)
	}
	return data, nil
}

// announceSandbox says that the command runs on a simulation.
func (b *backend) announceSandbox() {
	kept := "nothing is kept"
	if b.app.save {
		kept = "what changes is saved in the file"
	}
	b.app.err.Linef("%s", screen.Dim.Of("Simulated organization: nothing here reaches AWS, and "+kept+"."))
}

// saveAfter carries out --save, given how the command ended, and returns how the process is to end.
// A command that could not run saves nothing, so that a slip leaves no half of its work behind.
func (a *app) saveAfter(outcome error) error {
	if !a.save || a.opened == nil {
		return outcome
	}
	_, hasResult := errors.AsType[exitStatus](outcome)
	ran := (outcome == nil || hasResult) && a.out.Err() == nil
	if !ran || !a.opened.Changed() {
		a.err.Linef("%s", screen.Dim.Of(a.sandboxFile+" is unchanged."))
		return outcome
	}
	if err := a.saveSandbox(); err != nil {
		return fmt.Errorf("the outcome was not saved, and %s is as it was: %w", a.sandboxFile, err)
	}
	return outcome
}

func (a *app) saveSandbox() error {
	saved, err := a.opened.Save()
	if err != nil {
		return err
	}
	path, err := filepath.EvalSymlinks(a.sandboxFile)
	if err != nil {
		return err
	}
	if err := checkReplaceable(path, a.opened.text); err != nil {
		return err
	}
	backup := ""
	if saved.LostComments > 0 {
		if backup, err = keepCopy(path, a.opened.text); err != nil {
			return err
		}
	}
	if err := atomic.WriteFile(path, bytes.NewReader(saved.Text)); err != nil {
		return err
	}
	a.err.Linef("Saved in %s.", a.sandboxFile)
	if backup != "" {
		a.err.Linef("%s Comments stay only at the top of the file and inside config, so it has lost %s. The file as it was is in %s",
			screen.Yellow.Of("Note:"), screen.Count(saved.LostComments, "comment"), backup)
	}
	if a.configFile != "" {
		a.err.Linef("%s The file keeps its own config. To go on with %s, give --config again", screen.Yellow.Of("Note:"), a.configFile)
	}
	return nil
}

// checkReplaceable refuses a file that is read-only, or that an editor or another command has written since it was read.
func checkReplaceable(path string, read []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return fmt.Errorf("%w. Make it writable, or work on a copy", err)
	}
	if err := file.Close(); err != nil {
		return err
	}
	now, err := readAtMost(path, sandbox.MaxFileSize+1)
	if err == nil && !bytes.Equal(now, read) {
		return errors.New("something else wrote it while the command ran. Run the command again")
	}
	return err
}

// keepCopy writes the text beside a file, under a name that nothing else has, and returns that name.
func keepCopy(path string, text []byte) (string, error) {
	for n := 1; ; n++ {
		name := path + ".orig"
		if n > 1 {
			name = fmt.Sprintf("%s.%d.orig", path, n)
		}
		file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if errors.Is(err, fs.ErrExist) {
			continue
		}
		if err != nil {
			return "", err
		}
		_, err = file.Write(text)
		return name, errors.Join(err, file.Sync(), file.Close())
	}
}

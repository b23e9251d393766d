package cli

import "github.com/peerage/peerage/internal/cli/screen"

// announceSandbox says that the command runs on a simulation.
func (b *backend) announceSandbox() {
	b.app.err.Linef("%s", screen.Dim.Of("Simulated organization: nothing here reaches AWS, and nothing is kept."))
}

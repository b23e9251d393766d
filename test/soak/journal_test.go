package soak

import (
	"fmt"
	"strings"
	"time"

	"github.com/peerage/peerage/internal/sandbox/simclock"
)

// journal is what happened in one history, up to the first thing that went wrong.
type journal struct {
	clock   *simclock.Clock
	trace   []line
	failure string
}

type line struct {
	at   time.Time
	text string
}

func (j *journal) log(format string, args ...any) {
	if j.failure == "" {
		j.trace = append(j.trace, line{j.clock.Now(), fmt.Sprintf(format, args...)})
	}
}

// fail keeps the first thing that went wrong.
func (j *journal) fail(format string, args ...any) {
	if j.failure == "" {
		j.failure = fmt.Sprintf(format, args...)
	}
}

// report returns the failure, after the last lines of the trace.
func (j *journal) report(lines int) string {
	var text strings.Builder
	for _, l := range j.trace[max(0, len(j.trace)-lines):] {
		fmt.Fprintf(&text, "%s %s\n", l.at.Format("15:04:05.000"), l.text)
	}
	return text.String() + j.failure
}

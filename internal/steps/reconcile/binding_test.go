package reconcile

import (
	"strings"
	"testing"
	"time"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/steps"
)

func TestWhatMakesAPassVoid(t *testing.T) {
	planned := steps.Pass{Changes: changes{addNarrow, removeWide}, Planned: now}
	lease := link.Lease{Config: "one", Pass: passDigest(planned, 0)}
	elsewhere := addNarrow
	elsewhere.Target = "pcx-2"
	for name, tc := range map[string]struct {
		task   steps.Task
		config string
		age    time.Duration
		says   string
	}{
		"as planned":       {task: steps.Task{Pass: planned}, config: "one", age: maxPassAge},
		"another target":   {task: steps.Task{Pass: steps.Pass{Changes: changes{elsewhere, removeWide}, Planned: now}}, config: "one", says: "not those"},
		"only the removal": {task: steps.Task{Pass: steps.Pass{Changes: changes{removeWide}, Planned: now}}, config: "one", says: "not those"},
		"a later time":     {task: steps.Task{Pass: steps.Pass{Changes: planned.Changes, Planned: now.Add(time.Hour)}}, config: "one", says: "not those"},
		"later orders":     {task: steps.Task{Pass: planned, OrdersSerial: 1}, config: "one", says: "not those"},
		"another config":   {task: steps.Task{Pass: planned}, config: "two", says: "another config"},
		"too old":          {task: steps.Task{Pass: planned}, config: "one", age: maxPassAge + time.Second, says: "too old"},
	} {
		why := whyVoid(tc.task, lease, tc.config, now.Add(tc.age))
		if !strings.Contains(why, tc.says) || (why == "") != (tc.says == "") {
			t.Errorf("%s: got %q", name, why)
		}
	}
}

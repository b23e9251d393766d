package cloud

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/peerage/peerage/internal/network"
)

func TestWhatCountsAsAnOutage(t *testing.T) {
	scope := func(n int) network.Scope {
		return network.Scope{Account: network.Account(fmt.Sprint(n)), Region: "eu-west-1"}
	}
	failing := func(n int, err error) []error { return slices.Repeat([]error{err}, n) }
	unavailable := answer("Unavailable", "")
	for name, tc := range map[string]struct {
		// reads are of one account after another.
		reads            []error
		firstDown, isOut bool
	}{
		"one timeout":            {reads: failing(1, context.DeadlineExceeded), firstDown: true},
		"too few in a row":       {reads: failing(Witnesses-1, unavailable)},
		"enough in a row":        {reads: failing(Witnesses, unavailable), firstDown: true, isOut: true},
		"an answer in between":   {reads: slices.Concat(failing(Witnesses-1, unavailable), failing(1, nil), failing(Witnesses-1, unavailable))},
		"a refusal is an answer": {reads: failing(Witnesses, answer("UnauthorizedOperation", ""))},
	} {
		var o Outages
		for i, err := range tc.reads {
			o.note(scope(i), err)
		}
		if (o.failure(scope(0)) != nil) != tc.firstDown || (o.failure(scope(99)) != nil) != tc.isOut {
			t.Errorf("%s: the first account has %v, and another %v", name, o.failure(scope(0)), o.failure(scope(99)))
		}
	}

	var o Outages
	for range Witnesses {
		o.note(scope(0), unavailable)
	}
	if down := o.Regions(); len(down) > 0 {
		t.Errorf("one account has taken %s down", down)
	}
}

package peering

import (
	"maps"
	"testing"

	"github.com/peerage/peerage/internal/network"
)

func TestWhichTagsAreOursToSet(t *testing.T) {
	asked := network.Tags{"Team": "net"}
	old := network.Tags{"Team": "old"}
	for _, c := range []struct {
		name             string
		present, setByUs network.Tags
		ownConnection    bool
		want             network.Tags
	}{
		{name: "a missing tag is set on any connection", want: asked},
		{name: "so is one that we set before", present: old, setByUs: old, want: asked},
		{name: "someone else's value stays on their connection", present: old},
		{name: "even if we had set that key", present: old, setByUs: asked},
		{name: "or if their value is empty", present: network.Tags{"Team": ""}},
		{name: "on our connection it is overwritten", present: old, ownConnection: true, want: asked},
		{name: "but the same value stays theirs", present: asked, ownConnection: true},
	} {
		if got := oursToSet(asked, c.present, c.setByUs, c.ownConnection); !maps.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", c.name, got, c.want)
		}
	}
}

func TestStillAsSetLeavesOutChangedAndRemovedTags(t *testing.T) {
	set := network.Tags{"kept": "a", "changed": "a", "removed": "a", "empty and kept": "", "empty and removed": ""}
	present := network.Tags{"kept": "a", "changed": "b", "theirs": "a", "empty and kept": ""}
	if got := stillAsSet(set, present); !maps.Equal(got, network.Tags{"kept": "a", "empty and kept": ""}) {
		t.Errorf("got %v", got)
	}
	if len(set) != 5 {
		t.Errorf("the claim's own tags were changed to %v", set)
	}
}

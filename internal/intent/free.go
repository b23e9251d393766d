package intent

import (
	"fmt"

	"github.com/peerage/peerage/internal/network"
)

// Setting a tag replaces its value. So advice must name a key that the resource does
// not have yet, or following it would withdraw the wish or consent that is there.

// FreeKey returns a key with this name that a resource does not have: the plain one, or else one with a label like the given one.
func FreeKey(tags network.Tags, name Name, label string) string {
	for key := range tags {
		if meant, found := resembles(key); found && meant == (spelling{name: name}) {
			return spelling{name: name, label: FreeLabel(tags, label)}.key()
		}
	}
	return spelling{name: name}.key()
}

// FreeLabel returns a label that none of a resource's keys has: the given one, or else that with a number.
func FreeLabel(tags network.Tags, label string) string {
	taken := map[string]bool{}
	for key := range tags {
		if meant, found := resembles(key); found {
			taken[network.Fold(meant.label)] = true
		}
	}
	free := label
	for n := 2; taken[network.Fold(free)]; n++ {
		free = fmt.Sprintf("%s-%d", label, n)
	}
	return free
}

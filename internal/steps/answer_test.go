package steps

import (
	"context"
	"strings"
	"testing"
)

type memoryShelf map[string][]byte

func (s memoryShelf) Shelve(_ context.Context, name string, data []byte) error {
	s[name] = data
	return nil
}

func (s memoryShelf) Unshelve(_ context.Context, name string) ([]byte, error) { return s[name], nil }

func TestAShelvedAnswerIsTheOneThatWasGiven(t *testing.T) {
	shelf := memoryShelf{}
	respond := func(letter string) Run {
		inv := &Invocation{Run: &Run{}, Loader: &Loader{Env: &Env{Shelf: shelf}}}
		if err := Respond(t.Context(), inv, strings.Repeat(letter, maxAnswer)); err != nil {
			t.Fatal(err)
		}
		return *inv.Run
	}
	mine, theirs := respond("a"), respond("b")
	if got, err := AnswerOf[string](t.Context(), mine, shelf); err != nil || got != strings.Repeat("a", maxAnswer) {
		t.Errorf("got %d characters, and %v", len(got), err)
	}
	for name, stored := range map[string][]byte{"replaced": shelf[theirs.Shelved], "expired": nil} {
		shelf[mine.Shelved] = stored
		if _, err := AnswerOf[string](t.Context(), mine, shelf); err == nil || !strings.Contains(err.Error(), "Run the command again") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestTheFirstReleasesShelvedAnswerIsRead(t *testing.T) {
	const name = "0123456789ab-1772614804000000000"
	if got, err := AnswerOf[string](t.Context(), Run{Shelved: name}, memoryShelf{name: []byte(`"plan"`)}); err != nil || got != "plan" {
		t.Errorf("got %q, %v", got, err)
	}
}

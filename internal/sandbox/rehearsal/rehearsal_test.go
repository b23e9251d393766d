package rehearsal

import (
	"strings"
	"testing"
)

func TestAFileIsSavedHoweverItWasTyped(t *testing.T) {
	const file = "# Kept.\n\ntime: 2027-01-02 10:00:00+0100\n# Lost.\nvpcs: [] # Kept.\n"
	for _, lineEnd := range []string{"\n", "\r\n", "\r"} {
		opened, err := Open([]byte("\ufeff"+strings.ReplaceAll(file, "\n", lineEnd)), nil)
		if err != nil {
			t.Fatal(err)
		}
		saved, err := opened.Save()
		if err != nil || !strings.HasPrefix(string(saved.Text), "# Kept.\n\ntime: \"2027-01-02T09:00:00Z\"\n") || saved.LostComments != 2 {
			t.Errorf("with %q: got %v, %d lost comments and:\n%s", lineEnd, err, saved.LostComments, saved.Text)
		}
	}
}

package config

import (
	"slices"
	"strings"
	"testing"
)

func TestViewerRole(t *testing.T) {
	const roles = "arn:aws:iam::111111111111:role/"
	long := strings.Repeat("n", 58)
	for role, want := range map[string]string{
		"PeerageMember":          "PeerageMemberViewer",
		"net/work/Net":           "net/work/NetViewer",
		long:                     long + "Viewer",
		"path/" + long + "abcde": "path/" + long + "Viewer",
	} {
		if got := ViewerRole(roles + role); got != roles+want {
			t.Errorf("%s gives %s, want %s", role, got, want)
		}
	}
}

func TestViewersShareNoRoleWithTheEngine(t *testing.T) {
	account := Account{Role: "role/Net", Via: []string{"role/Auth", "role/Hop"}, ExternalID: "x7"}
	got := account.ForViewers()
	if got.Role != "role/NetViewer" || !slices.Equal(got.Via, []string{"role/AuthViewer", "role/HopViewer"}) || got.ExternalID != "x7" {
		t.Errorf("got %+v", got)
	}
	if account.Via[0] != "role/Auth" {
		t.Errorf("the config's own way in has changed: %+v", account)
	}
}

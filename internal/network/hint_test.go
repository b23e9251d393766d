package network

import (
	"strings"
	"testing"
)

func TestASelectorThatLooksLikeASlipGetsAHint(t *testing.T) {
	for text, want := range map[string]string{
		"Name=db":                           "",
		"Name=shared db+Env=prod":           "",
		"Name=vpc-0abc1234":                 "",
		"aws:cloudformation:stack-name=net": "",
		"Owner=o'neil":                      "",
		"stage=a":                           "",
		"tag:Name=db":                       `alone: write "Name=db"`,
		"Env=prod+Tags.Tier=db":             `alone: write "Env=prod+Tier=db"`,
		"Name=tag:Env,Values=prod":          `write "Env=prod"`,
		"Key=Env,Value=prod":                `write "Env=prod"`,
		`Name="db"`:                         "take them out",
		`'Name=db'`:                         "take them out",
		"Name=“shared db”":                  "even where the value has a space",
		"Env=prod,Tier=db":                  `write "Env=prod+Tier=db"`,
		"Env=prod Tier=db":                  `write "Env=prod+Tier=db"`,
		"Env=prod AND Tier=db":              `write "Env=prod+Tier=db"`,
		"Name=db, Name=web":                 "holds one selector",
		"Name=db 333333333333/Env=prod":     "holds one selector",
		"Name=db vpc-0abc1234":              "holds one selector",
		"Name==db":                          `write "Name=db"`,
		"Name=db-*":                         "no wildcard",
		"Name=db,web":                       "no list",
		"name=db":                           "key is Name",
	} {
		selector, err := ParseSelector(text)
		if err != nil {
			t.Fatal(err)
		}
		if got := selector.Hint(); !strings.Contains(got, want) || (got == "") != (want == "") {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

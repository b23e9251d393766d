package intent

import (
	"encoding/json"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/network"
)

const (
	pairText = `"requester": "111111111111/vpc-0aaa1111", "accepter": {"vpc": "Name=db", "dns": false, "name": "\ud83d\ude00\/"}`
	linkText = `"link": "peering-0123456789ab"`
)

func TestParseInput(t *testing.T) {
	const link = "peering-0123456789ab"
	const entry = `{"accepter":{"dns":false,"name":"😀/","vpc":"Name=db"},"requester":"111111111111/vpc-0aaa1111"}`
	pair := &config.Peering{
		Requester: config.Side{VPC: network.Ref{Account: home.Account, ID: "vpc-0aaa1111"}},
		Accepter: config.Side{
			VPC:     network.Ref{Account: home.Account, Selector: network.Selector{{Key: "Name", Value: "db"}}},
			Options: config.Options{DNS: config.DNSOff, Name: "😀/"},
		},
	}
	for text, want := range map[string]Input{
		"\ufeff{}\r\n":                                                      {Action: ActionSweep},
		`{"Comment": "Insert your JSON here"}`:                              {Action: ActionSweep},
		`{"action": "sweep", "allowRemovals": 3}`:                           {Action: ActionSweep, AllowRemovals: 3},
		`{"allowRemovals": 3.0}`:                                            {Action: ActionSweep, AllowRemovals: 3},
		`{"action": "plan"}`:                                                {Action: ActionPlan},
		`{` + pairText + `}`:                                                {Action: ActionConnect, Peering: pair, Entry: entry},
		`{"action": "plan", ` + pairText + `}`:                              {Action: ActionPlan, Peering: pair, Entry: entry},
		`{"action": " Disconnect", ` + pairText + `, "by": "ops"}`:          {Action: ActionDisconnect, Peering: pair, Entry: entry, By: "ops"},
		`{"action": "approve", ` + linkText + `, "reason": "a\r\nb\u001b"}`: {Action: ActionApprove, Link: link, Reason: "a b\ufffd"},
		`{"action": "disconnect", ` + linkText + `}`:                        {Action: ActionDisconnect, Link: link},
		`{"action": "release", "link": " SHARE-0123456789AB"}`:              {Action: ActionRelease, Link: "share-0123456789ab"},
		`{"source": "aws.scheduler", "detail-type": "Scheduled Event"}`:     {Action: ActionSweep},
		`{"source": "aws.events", "detail-type": "Scheduled Event", "allowRemovals": 9, "action": "approve", ` + linkText + `}`: {Action: ActionSweep},
	} {
		if got, err := ParseInput(testConfig, []byte(text)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s\n got %+v, %v\nwant %+v", text, got, err, want)
		}
	}
}

func TestEventNeverCarriesAnAction(t *testing.T) {
	for file, want := range map[string]Action{"tag-added": ActionEvent, "instance-launched": ActionIgnore} {
		var sample struct{ Event json.RawMessage }
		if err := json.Unmarshal(must(os.ReadFile("../events/testdata/"+file+".json")), &sample); err != nil {
			t.Fatal(err)
		}
		event := string(sample.Event)
		got, err := ParseInput(testConfig, []byte(strings.Replace(event, "{", `{"action": "approve", `+linkText+`,`, 1)))
		if err != nil || got.Action != want || got.Link != "" || (got.Hint.Resources != nil) != (want == ActionEvent) {
			t.Errorf("%s gives %+v, %v", file, got, err)
		}
	}
}

func TestBadInputShowsAValidOne(t *testing.T) {
	for text, says := range map[string]string{
		``:                                   "line 1: not valid JSON",
		"{\n\n'a'}":                          "line 3: not valid JSON",
		`{} {}`:                              "not valid JSON",
		`null`:                               "not a JSON object",
		`[]`:                                 "not a JSON object",
		"{\n\"requestor\": 1}":               `line 2: unknown key "requestor": did you mean requester?`,
		`{"Action": "plan"}`:                 "did you mean action?",
		`{"action": null}`:                   "unknown action",
		`{"action": "event"}`:                "unknown action",
		`{"action": 1}`:                      "not text",
		"{\"by\": \"\",\n\"by\": \"\"}":      `line 2: duplicate key "by"`,
		`{"accepter": {"vpc": 1, "vpc": 2}}`: `duplicate key "vpc"`,
		`{"action": "disconnect"}`:           "either link, or requester and accepter",
		`{"action": "connect"}`:              "requester is missing",
		`{"action": "disconnect", "accepter": "vpc-0aaa1111", ` + linkText + `}`: "either link, or",
		`{"action": "disconnect", "link": "pcx-0aaa1111"}`:                       "not a link's id",
		`{"action": "plan", "requester": "vpc-0aaa1111"}`:                        "accepter is missing",
		`{"action": "pause"}`:                                                    "link is missing",
		`{"action": "pause", "link": "pcx-0aaa1111"}`:                            "not a link's id",
		`{` + linkText + `}`:                                                     "needs an action",
		`{"action": "sweep", ` + linkText + `}`:                                  "does not go with",
		`{"action": "sweep", "allowRemovals": -1}`:                               "not a count",
		`{"enabled": false, ` + pairText + `}`:                                   "disconnect",
		"{\"requester\": \"vpc-0aaa1111\",\n\"accepter\": {\"vpc\": \"vpc-1\"}}": `line 2: accepter.vpc: "vpc-1"`,
		`{"Comment": [[[[[[[[[]]]]]]]]]}`:                                        "8 levels",
		`{"reason": "` + strings.Repeat("x", 1025) + `"}`:                        "1024",
		`{"Comment": "` + strings.Repeat("x", maxInput) + `"}`:                   "256 KiB",
	} {
		_, err := ParseInput(testConfig, []byte(text))
		if err == nil || !strings.Contains(err.Error(), says) || !strings.HasSuffix(err.Error(), validInputs) {
			t.Errorf("%.80s\n got %v\nwant %s", text, err, says)
		}
	}
	for _, line := range strings.Split(validInputs, "\n")[1:] {
		if _, err := ParseInput(testConfig, []byte(line[:strings.LastIndex(line, "}")+1])); err != nil {
			t.Errorf("the example %s is not valid: %v", line, err)
		}
	}
}

func FuzzParseInput(f *testing.F) {
	f.Add(`{` + pairText + `}`)
	f.Add(`{"action": "approve", ` + linkText + `, "reason": "x"}`)
	f.Add(`{"source": "aws.tag", "detail-type": "Tag Change on Resource", "action": "sweep"}`)
	f.Fuzz(func(t *testing.T, text string) {
		in, err := ParseInput(testConfig, []byte(text))
		if err != nil && (in.Action != "" || strings.ContainsAny(err.Error(), "\x00\x1b\r")) {
			t.Fatalf("got %+v, %q", in, err)
		}
		if in.Peering == nil {
			return
		}
		if again, err := testConfig.ParsePeering([]byte(in.Entry)); err != nil || !reflect.DeepEqual(again, *in.Peering) {
			t.Fatalf("the entry %s reads back as %+v, %v", in.Entry, again, err)
		}
	})
}

package events

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/peerage/peerage/internal/network"
)

const (
	ownerARN = "arn:aws:sts::222222222222:assumed-role/Ops/ops"
	byOwner  = `"userIdentity": {"principalId": "AROAEXAMPLE:ops", "arn": "` + ownerARN + `"}`
	byUs     = `"userIdentity": {"principalId": "AROAEXAMPLE:peerage-hub", "arn": "arn:aws:sts::222222222222:assumed-role/PeerageMember/peerage-hub"}`

	zoneAndVPC = `{"hostedZoneId": "Z0ABC123", "vPC": {"vPCRegion": "eu-west-1", "vPCId": "vpc-0a1a1a1a"}}`
	pending    = `{"changeInfo": {"id": "/change/C0DEF456", "status": "PENDING"}}`
)

// zoneCall is a call to Route 53, with the ids that its hint must have.
type zoneCall struct {
	name, request, response string
	want                    []network.ID
}

// event takes the fields of the detail that say who called, and how it ended.
func (c zoneCall) event(more string) []byte {
	return fmt.Appendf(nil, `{"source": "aws.route53", "detail-type": "AWS API Call via CloudTrail", "account": "222222222222", "region": "us-east-1", "resources": [],
		"detail": {"eventSource": "route53.amazonaws.com", "eventName": %q, "requestParameters": %s, "responseElements": %s, %s}}`, c.name, c.request, c.response, more)
}

// The shape of ChangeTagsForResource is taken from the API's field names. The others follow AWS's guide and programs that read such events.
var zoneCalls = []zoneCall{
	{"ChangeTagsForResource", `{"resourceType": "hostedzone", "resourceId": "Z0ABC123", "addTags": [{"key": "peerage:allow", "value": "111111111111"}]}`, `null`, []network.ID{"Z0ABC123"}},
	{"ChangeTagsForResource", `{"resourceType": "hostedzone", "resourceId": "Z0ABC123", "removeTagKeys": ["peerage:allow"]}`, `null`, []network.ID{"Z0ABC123"}},
	{"ChangeTagsForResource", `null`, `null`, nil},
	{"AssociateVPCWithHostedZone", zoneAndVPC, pending, []network.ID{"Z0ABC123", "vpc-0a1a1a1a"}},
	{"DisassociateVPCFromHostedZone", zoneAndVPC, pending, []network.ID{"Z0ABC123", "vpc-0a1a1a1a"}},
	{"DisassociateVPCFromHostedZone", `{"hostedZoneId": "/hostedzone/Z0ABC123"}`, pending, []network.ID{"Z0ABC123"}},
	{
		"CreateHostedZone", `{"name": "db.internal", "callerReference": "2026-03-04", "vPC": {"vPCRegion": "eu-west-1", "vPCId": "vpc-0b2b2b2b"}}`,
		`{"hostedZone": {"id": "/hostedzone/Z0ABC123", "name": "db.internal."}, "location": "https://route53.amazonaws.com/2013-04-01/hostedzone/Z0ABC123"}`,
		[]network.ID{"Z0ABC123", "vpc-0b2b2b2b"},
	},
	{"DeleteHostedZone", `{"id": "Z0ABC123"}`, pending, []network.ID{"Z0ABC123"}},
}

func rulesThatFit(t *testing.T, event []byte) (names []string) {
	t.Helper()
	if !json.Valid(event) {
		t.Fatalf("not JSON: %s", event)
	}
	for _, rule := range Rules() {
		pattern, err := json.Marshal(rule.Pattern)
		if err != nil {
			t.Fatal(err)
		}
		if Matches(pattern, event) {
			names = append(names, rule.Name)
		}
	}
	return names
}

func expectIgnored(t *testing.T, event []byte) {
	t.Helper()
	_, concerns, err := Parse(event)
	if fit := rulesThatFit(t, event); len(fit) > 0 || concerns || err != nil {
		t.Errorf("fits %v, concerns %v, error %v: %s", fit, concerns, err, event)
	}
}

func TestAnOwnersChangeToAZoneIsAHintWithNoRegion(t *testing.T) {
	for _, c := range zoneCalls {
		event := c.event(byOwner)
		if fit := rulesThatFit(t, event); !slices.Equal(fit, []string{ZoneRule}) {
			t.Errorf("%s fits %v", c.name, fit)
		}
		got, concerns, err := Parse(event)
		want := Hint{Scope: network.Global("222222222222"), Resources: c.want, What: c.name, By: ownerARN}
		if diff := cmp.Diff(want, got); !concerns || err != nil || diff != "" {
			t.Errorf("%s: concerns %v, error %v\n%s", c.name, concerns, err, diff)
		}
	}
}

func TestFailedChangesToAZoneAndOurOwnAreNotForwarded(t *testing.T) {
	for _, c := range zoneCalls {
		expectIgnored(t, c.event(byUs))
		expectIgnored(t, c.event(byOwner+`, "errorCode": "AccessDenied"`))
	}
}

func TestOtherCallsToRoute53AreNotForwarded(t *testing.T) {
	for _, name := range []string{"ChangeResourceRecordSets", "CreateVPCAssociationAuthorization", "GetHostedZone", "CreateHealthCheck", "DeleteVpc"} {
		expectIgnored(t, zoneCall{name: name, request: zoneAndVPC, response: pending}.event(byOwner))
	}
}

func TestNoSampleFitsTwoRules(t *testing.T) {
	files, err := os.ReadDir("testdata")
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range files {
		if fit := rulesThatFit(t, readSample(t, file.Name()).Event); len(fit) > 1 {
			t.Errorf("%s fits %v", file.Name(), fit)
		}
	}
}

func TestTheZoneRuleIsNeededInOneRegionOfEachPartition(t *testing.T) {
	for region, want := range map[network.Region]bool{
		"us-east-1": true, "eu-west-1": false, "us-gov-west-1": true, "us-gov-east-1": false, "cn-northwest-1": true, "cn-north-1": false,
	} {
		if got := slices.ContainsFunc(NeededIn(region), func(r Rule) bool { return r.Name == ZoneRule }); got != want {
			t.Errorf("in %s: %v", region, got)
		}
	}
}

package atlas_test

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/peerage/peerage/internal/atlas"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/sandbox"
)

func expectValidInShell(t *testing.T, script string) {
	t.Helper()
	if out, err := exec.Command("sh", "-n", "-c", script).CombinedOutput(); err != nil || script == "" {
		t.Errorf("sh does not take %q: %v %s", script, err, out)
	}
}

func commandsOf(m atlas.Map) (commands []string) {
	for _, concern := range m.Concerns() {
		for _, c := range concern.Cases {
			for _, step := range c.Steps {
				commands = append(commands, step.Command)
			}
		}
	}
	return slices.DeleteFunc(commands, func(command string) bool { return command == "" })
}

func rowsOf(m atlas.Map) (rows []string) {
	for _, c := range m.Concerns() {
		rows = append(rows, fmt.Sprintf("%s %s %d", c.Urgency, c.Kind, len(c.Cases)))
	}
	return rows
}

func TestAReasonIsSplitAtItsCommands(t *testing.T) {
	const id, place = "peering-0123456789ab", "111111111111/us-east-1/vpc-0a000001"
	const route = "aws ec2 replace-route --region us-east-1 --route-table-id rtb-0a000001 --destination-ipv6-cidr-block 2600:1f18::/56 --transit-gateway-id tgw-0e000001"
	for reason, want := range map[string][]string{ // a text, its command, and so on
		`"a. B" overlaps. Remove one. Or both`: {`"a. B" overlaps.`, "", "Remove one. Or both", ""},
		"An operator can run: peerage approve " + id + " (ranges: 10.3.0.0/16, 10.6.0.0/16)": {
			"An operator can run (ranges: 10.3.0.0/16, 10.6.0.0/16):", "peerage approve " + id,
		},
		"remove the link with: peerage disconnect " + id + ", or give it up with: peerage release " + id: {
			"remove the link with:", "peerage disconnect " + id, "or give it up with:", "peerage release " + id,
		},
		"Check with: peerage doctor 222222222222; and 2 more":                             {"Check with:", "peerage doctor 222222222222", "and 2 more", ""},
		"See why with: peerage status --vpc vpc-0a000001.":                                {"See why with:", "peerage status --vpc vpc-0a000001"},
		"or with: peerage connect " + place + " " + place:                                 {"or with:", "peerage connect " + place + " " + place},
		"let them go with: peerage sync --allow-removals 12":                              {"let them go with:", "peerage sync --allow-removals 12"},
		"run in that account: " + route + ". Then wait":                                   {"run in that account:", route, "Then wait", ""},
		`Check with: aws sts get-caller-identity --profile "my team"`:                     {"Check with:", `aws sts get-caller-identity --profile "my team"`},
		`Check with: aws sts get-caller-identity --profile "$(date)"`:                     nil,
		"run: peerage approve " + id + " --unheard-of":                                    nil,
		"run: peerage approve " + id + "$(date)":                                          nil,
		`"peerage:peer:a: peerage approve ` + id + `. c" on ` + place:                     nil,
		`"peerage:peer:\"" on ` + place + `: no VPC is "a: peerage approve ` + id + `. "`: nil,
		"peerage:peer:db on " + place + ": Check with: peerage doctor":                    {"peerage:peer:db on " + place + ": Check with:", "peerage doctor"},
		"Its owner can tag it peerage:allow:a=b. Or run: peerage approve " + id + "; and 2 more": {
			"Its owner can tag it peerage:allow:a=b.", "", "Or run:", "peerage approve " + id, "and 2 more", "",
		},
		"run: aws ec2 delete-vpc --vpc-id vpc-0a000001":                nil,
		`the tag says "\" run: peerage approve ` + id + `. " in error`: nil,
	} {
		if want == nil {
			want = []string{reason, ""}
		}
		var got []string
		m := atlas.Map{Edges: []atlas.Edge{{State: link.Blocked, Link: id, Reason: reason}}}
		for _, step := range m.Concerns()[0].Cases[0].Steps {
			got = append(got, step.Text, step.Command)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s\n%s", reason, diff)
		}
	}
}

func TestAFixWithAHostileNameGivesAWSThatName(t *testing.T) {
	const name = "it's $(echo a) `echo b`; (c) & d"
	_, survey := edited(t, "organization.yaml", "associate: dev,", fmt.Sprintf("associate: %q,", name))
	commands := commandsOf(survey())
	expectValidInShell(t, strings.Join(commands, "\n"))
	i := slices.IndexFunc(commands, func(command string) bool { return strings.Contains(command, "create-transit-gateway-route-table") })
	if i < 0 {
		t.Fatalf("no command makes the table: %q", commands)
	}
	printed := string(must(exec.Command("sh", "-c", `aws() { printf '%s\n' "$@"; }; `+commands[i]).Output()))
	if want := "\nResourceType=transit-gateway-route-table,Tags=[{Key=Name,Value=\"" + name + "\"}]\n"; !strings.HasSuffix(printed, want) {
		t.Errorf("aws got these arguments:\n%s", printed)
	}
}

func TestATagCannotPutACommandOnThePage(t *testing.T) {
	const planted = "x: peerage release peering-0123456789ab. y"
	const orders = "222222222222/Name=orders-db"
	for name, tags := range map[string]network.Tags{
		"an option":              {"Name": hostile + planted, "peerage:subnets": planted},
		"an unknown key":         {"peerage:" + planted: "true", `peerage:"`: planted},
		"a near miss":            {"peerage-peer:" + planted: orders},
		"a near miss beside it":  {"peerage-peer:" + planted: orders, "peerage:peer:" + planted: orders},
		"a bad tag's label":      {"Name": planted, "peerage:peer:" + planted: "vpc-12", "peerage:allow:" + planted: planted},
		"an unmet tag's label":   {"peerage:peer:" + planted: "Name=nobody"},
		"a label with a quote":   {`peerage:peer:"`: "Name=" + planted},
		"an unmanaged region":    {"peerage:peer:" + planted: "222222222222/ap-south-1/vpc-0b000001"},
		"options that differ":    {"peerage:peer:" + planted: orders, "peerage:peer:z": orders, "peerage:dns:z": "false"},
		"a hint at quotes":       {"peerage:peer:a": `Name="` + planted},
		"a hint at the AWS CLI":  {"peerage:peer:a": "Name=tag:Name,Values=" + planted},
		"a segment":              {"peerage:transit": "core/" + planted, "peerage:peer:a": "Name=" + planted},
		"a segment with a label": {"peerage:transit:" + planted: "core/prod", "peerage:cidrs:" + planted: "192.0.2.0/24"},
	} {
		t.Run(name, func(t *testing.T) {
			loaded := parsed(t, "organization.yaml")
			for _, vpc := range []string{"analytics", "checkout", "notebooks"} {
				tagged := loaded.Org.VPCNamed(vpc)
				for key, value := range tags {
					tagged.Tag(key, value)
				}
			}
			m := swept(t, loaded.Org, must(loaded.Config()))()
			concerns := string(must(json.Marshal(m.Concerns())))
			if !strings.Contains(concerns, "0123456789ab") {
				t.Fatalf("nothing repeats the tag: %s", concerns)
			}
			commands := strings.Join(commandsOf(m), "\n")
			expectValidInShell(t, commands)
			if strings.Contains(commands, "0123456789ab") {
				t.Errorf("a tag's command is offered:\n%s\nfrom %s", commands, concerns)
			}
		})
	}
}

func TestOneCauseIsOneRowAndUrgentOnesComeFirst(t *testing.T) {
	m := troubled(t).Map
	want := []string{"urgent denied-path 1", "urgent bypass 1", "attention degraded 25", "attention needs-approval 5", "note unmanaged 1"}
	if diff := cmp.Diff(want, rowsOf(m)); diff != "" {
		t.Error(diff)
	}
	expectValidInShell(t, strings.Join(commandsOf(m), "\n"))
}

func TestTwoCausesAreTwoRows(t *testing.T) {
	var m atlas.Map
	for i, region := range []string{"us-east-1", "eu-west-1", "us-east-1"} {
		vpc := fmt.Sprintf("vpc-0000000%d", i)
		m.Nodes = append(m.Nodes, atlas.Node{ID: vpc, Kind: atlas.VPC})
		m.Edges = append(m.Edges, atlas.Edge{From: vpc, State: link.Degraded, Reason: "no route to " + vpc + ": no firewall VPC in " + region})
	}
	if diff := cmp.Diff([]string{"attention degraded 2", "attention degraded 1"}, rowsOf(m)); diff != "" {
		t.Error(diff)
	}
}

func TestAccountsThatCannotBeReadAreOneRowWithTheirLinks(t *testing.T) {
	org, _ := example(t)
	for _, account := range []network.Account{"111111111111", "333333333333"} {
		org.Fail(sandbox.Fault{Account: account, Action: "DescribeVpcs", Code: "UnauthorizedOperation"})
	}
	m := swept(t, org, must(parsed(t, "organization.yaml").Config()))()
	first := m.Concerns()[0]
	if first.Kind != "unread" || len(m.Problems) < 2 || len(first.Cases) <= len(m.Problems) || m.Concerns()[1].Kind == "unread" {
		t.Errorf("the rows are %q, for the problems %q", rowsOf(m), m.Problems)
	}
}

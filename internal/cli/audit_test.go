package cli

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
)

// newOrganization is AWS as its management account sees it before anything is deployed. One of its two members lacks the role.
type newOrganization struct {
	// denied is an action that the caller may not make.
	denied string
	mu     sync.Mutex
	calls  []string
}

var newOrganizationReplies = map[string]string{
	"GetCallerIdentity":    "<R><GetCallerIdentityResult><Account>123456789012</Account><Arn>arn:aws:iam::123456789012:user/ops</Arn></GetCallerIdentityResult></R>",
	"AssumeRole":           "<R><AssumeRoleResult><Credentials><AccessKeyId>test</AccessKeyId><SecretAccessKey>test</SecretAccessKey></Credentials></AssumeRoleResult></R>",
	"DescribeRegions":      "<R><regionInfo><item><regionName>us-east-1</regionName></item><item><regionName>eu-west-1</regionName></item></regionInfo></R>",
	"DescribeOrganization": `{"Organization": {"Id": "o-ab12cd34ef", "MasterAccountId": "123456789012"}}`,
	"ListRoots":            `{"Roots": [{"Id": "r-ab12"}]}`,
	"ListAccountsForParent": `{"Accounts": [{"Id": "123456789012", "State": "ACTIVE"}, {"Id": "111111111111", "State": "ACTIVE"},
		{"Id": "222222222222", "Name": "invited", "State": "ACTIVE"}]}`,
	"ListOrganizationalUnitsForParent": "{}",
	"DescribeVpcs":                     "<R/>",
	"DescribeTransitGateways":          "<R/>",
}

func (o *newOrganization) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	_, target, isJSON := strings.Cut(r.Header.Get("X-Amz-Target"), ".")
	action := cmp.Or(target, r.FormValue("Action"))
	o.mu.Lock()
	defer o.mu.Unlock()
	o.calls = append(o.calls, action)
	reply, known := newOrganizationReplies[action]
	lacksRole := action == "AssumeRole" && r.FormValue("RoleArn") != "arn:aws:iam::111111111111:role/OrganizationAccountAccessRole"
	switch {
	case lacksRole:
		reply = "<ErrorResponse><Error><Code>AccessDenied</Code></Error></ErrorResponse>"
	case action == o.denied && isJSON:
		reply = `{"__type": "AccessDeniedException"}`
	case action == o.denied:
		reply = "<Response><Errors><Error><Code>UnauthorizedOperation</Code></Error></Errors></Response>"
	case !known:
		reply = `{"__type": "ResourceNotFoundException"}`
	default:
		_, _ = io.WriteString(w, reply)
		return
	}
	w.WriteHeader(http.StatusBadRequest)
	_, _ = io.WriteString(w, reply)
}

func TestAFirstLookNeedsNoConfigAndNothingDeployed(t *testing.T) {
	for _, c := range []struct {
		denied string
		status int
		says   []string
	}{
		{"", 3, []string{"all of organization o-ab12cd34ef, in 2 regions", "cannot enter account invited (222222222222)", "Looked at 2 accounts in 2 regions"}},
		{"DescribeRegions", 3, []string{"Looked at 2 accounts in 1 region"}},
		{"ListRoots", 0, []string{"account 123456789012 alone", "No findings.", "Looked at 1 account in 2 regions"}},
	} {
		t.Run("denied "+c.denied, func(t *testing.T) {
			aws := &newOrganization{denied: c.denied}
			serve(t, aws)
			t.Setenv("PEERAGE_CONFIG", "")
			t.Chdir(t.TempDir())
			out := runExpecting(t, firstLookCommand, c.status, c.says...)
			writes := slices.ContainsFunc(aws.calls, func(action string) bool {
				return newOrganizationReplies[action] == "" && action != "GetItem" && action != "Query"
			})
			if files, _ := os.ReadDir("."); writes || len(files) > 0 || strings.Contains(out, "doctor") {
				t.Errorf("got calls %v, files %v and:\n%s", aws.calls, files, out)
			}

			// The config that it prints gives the same audit.
			if err := os.WriteFile("peerage.yaml", []byte(out[strings.Index(out, "version: 1"):]), 0o600); err != nil {
				t.Fatal(err)
			}
			runExpecting(t, firstLookCommand, c.status, c.says[len(c.says)-1])
		})
	}
}

func TestALocalAuditThatEntersNoAccountNamesTheOtherRole(t *testing.T) {
	serve(t, &newOrganization{})
	config := "version: 1\nhub: {account: 123456789012, region: us-east-1}\norganization: {id: o-ab12cd34ef}\n"
	if err := os.WriteFile(os.Getenv("PEERAGE_CONFIG"), []byte(config), 0o600); err != nil {
		t.Fatal(err)
	}
	runExpecting(t, "peerage audit --local", 3, "in 2 accounts", "The audit is incomplete", firstLookCommand)
}

func runExpecting(t *testing.T, command string, status int, says ...string) string {
	t.Helper()
	var out strings.Builder
	got := Run(t.Context(), strings.Fields(command)[1:], nil, &out, &out)
	missing := slices.ContainsFunc(says, func(text string) bool { return !strings.Contains(out.String(), text) })
	if got != status || missing {
		t.Fatalf("got status %d, want %d and %q in:\n%s", got, status, says, &out)
	}
	t.Log(out.String())
	return out.String()
}

func TestAShellReadsTheGlobalFlagsAsTheyWereGiven(t *testing.T) {
	const file = `it's "$HOME" *; ~.yaml`
	a := &app{local: true, configFile: file}
	out, err := exec.CommandContext(t.Context(), "sh", "-c", `printf '%s\n' `+a.globalFlags()).Output()
	if want := fmt.Sprintf("--local\n--config\n%s\n", file); err != nil || string(out) != want {
		t.Errorf("got %q and %v, want %q", out, err, want)
	}
}

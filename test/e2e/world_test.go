//go:build e2e

package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/eventbridge"
	eventtypes "github.com/aws/aws-sdk-go-v2/service/eventbridge/types"
	"github.com/aws/aws-sdk-go-v2/service/sfn"
	sfntypes "github.com/aws/aws-sdk-go-v2/service/sfn/types"
)

// vpc is a VPC with two route tables, as its owner sees it.
type vpc struct {
	account, region, id, block string
	ec2                        *ec2.Client
	events                     *eventbridge.Client
}

func (v vpc) ref() string { return v.account + "/" + v.region + "/" + v.id }

// pair makes two VPCs in different accounts and regions.
func (s *stack) pair(t *testing.T) (a, b vpc) { return s.newVPC(t, one, east), s.newVPC(t, two, west) }

func (s *stack) newVPC(t *testing.T, account, region string) vpc {
	s.vpcs++
	c := s.as(account, region)
	v := vpc{account: account, region: region, block: fmt.Sprintf("10.%d.0.0/16", s.vpcs), ec2: ec2.NewFromConfig(c), events: eventbridge.NewFromConfig(c)}
	made, err := v.ec2.CreateVpc(t.Context(), &ec2.CreateVpcInput{CidrBlock: &v.block})
	must(t, err)
	v.id = *made.Vpc.VpcId
	_, err = v.ec2.CreateRouteTable(t.Context(), &ec2.CreateRouteTableInput{VpcId: &v.id})
	must(t, err)
	return v
}

// tag sets a tag, or with no value deletes it, and sends no event.
func (v vpc) tag(t *testing.T, key, value string) {
	var err error
	if value == "" {
		_, err = v.ec2.DeleteTags(t.Context(), &ec2.DeleteTagsInput{Resources: []string{v.id}, Tags: []types.Tag{{Key: &key}}})
	} else {
		_, err = v.ec2.CreateTags(t.Context(), &ec2.CreateTagsInput{Resources: []string{v.id}, Tags: []types.Tag{{Key: &key, Value: &value}}})
	}
	must(t, err)
}

// announce puts on the account's own bus the event that AWS sends when a tag changes, which moto does not.
func (v vpc) announce(t *testing.T, key string) {
	_, err := v.events.PutEvents(t.Context(), &eventbridge.PutEventsInput{Entries: []eventtypes.PutEventsRequestEntry{{
		Source: new("aws.tag"), DetailType: new("Tag Change on Resource"),
		Resources: []string{fmt.Sprintf("arn:aws:ec2:%s:%s:vpc/%s", v.region, v.account, v.id)},
		Detail:    new(fmt.Sprintf(`{"changed-tag-keys": [%q], "service": "ec2", "resource-type": "vpc"}`, key)),
	}}})
	must(t, err)
}

// routesTo returns the target and state of each table's route to the peer, or "" where it has none.
func (v vpc) routesTo(t *testing.T, peer vpc) (targets []string) {
	out, err := v.ec2.DescribeRouteTables(t.Context(), &ec2.DescribeRouteTablesInput{Filters: []types.Filter{{Name: new("vpc-id"), Values: []string{v.id}}}})
	must(t, err)
	for _, table := range out.RouteTables {
		target := ""
		for _, r := range table.Routes {
			if aws.ToString(r.DestinationCidrBlock) == peer.block {
				target = aws.ToString(r.VpcPeeringConnectionId) + " " + string(r.State)
			}
		}
		targets = append(targets, target)
	}
	return targets
}

// expectJoined judges by EC2 alone: one active connection, and a route through it in all four tables. Or else none of that.
func expectJoined(t *testing.T, want bool, a, b vpc) {
	t.Helper()
	out, err := a.ec2.DescribeVpcPeeringConnections(t.Context(), &ec2.DescribeVpcPeeringConnectionsInput{})
	must(t, err)
	live := slices.DeleteFunc(out.VpcPeeringConnections, func(p types.VpcPeeringConnection) bool {
		ends := []string{aws.ToString(p.RequesterVpcInfo.VpcId), aws.ToString(p.AccepterVpcInfo.VpcId)}
		return !slices.Contains(ends, a.id) || !slices.Contains(ends, b.id) || p.Status.Code == "deleted" || p.Status.Code == "deleting"
	})
	route := ""
	switch {
	case want && len(live) == 1 && live[0].Status.Code == "active":
		route = *live[0].VpcPeeringConnectionId + " active"
	case want || len(live) > 0:
		t.Fatalf("%s and %s have %d live connections; want them joined: %t", a.id, b.id, len(live), want)
	}
	if got := append(a.routesTo(t, b), b.routesTo(t, a)...); !slices.Equal(got, slices.Repeat([]string{route}, 4)) {
		t.Fatalf("the routes between %s and %s are %q, and each should be %q", a.id, b.id, got, route)
	}
}

// executions waits until none is running, and returns those not returned before, oldest first.
func (s *stack) executions(t *testing.T) (fresh []sfntypes.ExecutionListItem) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); time.Sleep(200 * time.Millisecond) {
		out, err := s.sfn.ListExecutions(t.Context(), &sfn.ListExecutionsInput{StateMachineArn: &s.machine, MaxResults: 1000})
		must(t, err)
		all := out.Executions
		if !slices.ContainsFunc(all, func(e sfntypes.ExecutionListItem) bool { return e.Status == sfntypes.ExecutionStatusRunning }) {
			slices.SortFunc(all, func(a, b sfntypes.ExecutionListItem) int { return a.StartDate.Compare(*b.StartDate) })
			fresh, s.seen = all[s.seen:], len(all)
			return fresh
		}
	}
	t.Fatal("an execution is still running")
	return nil
}

// expectRuns waits for the executions since the last look, which must be that many and succeed.
func (s *stack) expectRuns(t *testing.T, want int) {
	t.Helper()
	fresh := s.executions(t)
	for _, e := range fresh {
		if e.Status != sfntypes.ExecutionStatusSucceeded {
			t.Fatalf("an execution ended as %s: %q", e.Status, s.history(t, e))
		}
	}
	if len(fresh) != want {
		t.Fatalf("%d executions ran, and %d should have", len(fresh), want)
	}
}

// peerage runs the CLI, which must exit with that status.
func (s *stack) peerage(t *testing.T, status int, args ...string) (stdout, stderr string) {
	t.Helper()
	var out, progress strings.Builder
	cmd := exec.CommandContext(t.Context(), s.cli, args...)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(cmd.Environ(), "PEERAGE_CONFIG="+configFile, "AWS_ENDPOINT_URL="+s.cliEndpoint), &out, &progress
	if err := cmd.Run(); !errors.As(err, new(*exec.ExitError)) {
		must(t, err)
	}
	if got := cmd.ProcessState.ExitCode(); got != status {
		t.Fatalf("peerage %q exited with %d, not %d:\n%s%s", args, got, status, &progress, &out)
	}
	return out.String(), progress.String()
}

// expectLink returns the id of a VPC's link, which `peerage status` must show in that state.
func (s *stack) expectLink(t *testing.T, status int, v vpc, state string) string {
	t.Helper()
	type end struct{ VPC string }
	var listing struct {
		Links []struct {
			ID, State string
			Ends      []end
		}
	}
	stdout, _ := s.peerage(t, status, "status", "--json", "--all")
	must(t, json.Unmarshal([]byte(stdout), &listing))
	for _, l := range listing.Links {
		if slices.Contains(l.Ends, end{v.id}) && l.State == state {
			return l.ID
		}
	}
	t.Fatalf("%s has no %s link:\n%s", v.id, state, stdout)
	return ""
}

// control sends one of strictaws's control calls.
func (s *stack) control(name, body string) error {
	_, err := post(s.endpoint+"/_control/"+name, []byte(body))
	return err
}

func expectText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

package recovery_test

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/plan/planner"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/internal/steps"
	"github.com/peerage/peerage/internal/steps/query"
	"github.com/peerage/peerage/internal/steps/recovery"
	"github.com/peerage/peerage/test/rig"
)

const (
	A, B, C = rig.A, rig.B, rig.C
	table   = "peerage"
)

// hub is a rig with an operator who loses, restores and recovers its ledger.
type hub struct{ *rig.Rig }

func newHub(t *testing.T) hub { return hub{rig.New(t)} }

func (h hub) backup() []sandbox.Item { return h.DynamoDB().Items(table) }

// restore leaves the table with just these items, an hour later.
func (h hub) restore(items []sandbox.Item) {
	h.Clock.Advance(time.Hour)
	for _, item := range h.backup() {
		_, err := h.DynamoDB().DeleteItem(h.T.Context(), &dynamodb.DeleteItemInput{TableName: new(table), Key: sandbox.Item{"PK": item["PK"], "SK": item["SK"]}})
		h.Must(err)
	}
	for _, item := range items {
		h.put(item)
	}
}

func (h hub) put(item sandbox.Item) {
	_, err := h.DynamoDB().PutItem(h.T.Context(), &dynamodb.PutItemInput{TableName: new(table), Item: item})
	h.Must(err)
}

func stringOf(item sandbox.Item, name string) string {
	return item[name].(*types.AttributeValueMemberS).Value
}

// damage cuts short each item whose partition key starts like this.
func (h hub) damage(prefix string) {
	for _, item := range h.backup() {
		if strings.HasPrefix(stringOf(item, "PK"), prefix) {
			item["data"] = &types.AttributeValueMemberS{Value: `{"key": `}
			h.put(item)
		}
	}
}

// preview runs the dry run, and checks that it writes nothing.
func (h hub) preview() recovery.Report {
	h.T.Helper()
	before, writes := h.backup(), h.Writes()
	answer, err := steps.AnswerOf[query.HandoverAnswer](h.T.Context(), h.Start(`{"action": "handover", "args": {"recover": {}}}`), h.Hub.Env.Shelf)
	h.Must(err)
	if h.Writes() > writes || !reflect.DeepEqual(before, h.backup()) {
		h.T.Fatal("the dry run wrote something")
	}
	return answer.Recovery
}

func (h hub) apply() recovery.Report {
	h.T.Helper()
	return h.applyWith(`{}`)
}

// applyWith recovers, and checks that this makes no call that changes EC2 or RAM.
func (h hub) applyWith(args string) recovery.Report {
	h.T.Helper()
	writes := h.Writes()
	report, err := steps.AnswerOf[recovery.Report](h.T.Context(), h.Start(`{"action": "recover", "args": `+args+`}`), h.Hub.Env.Shelf)
	h.Must(err)
	if h.Writes() > writes {
		h.T.Fatalf("the recovery changed the network: %q", h.Changes())
	}
	return report
}

// expect checks how many links a report claims, leaves to a person and notes, and that it says each text.
func (h hub) expect(report recovery.Report, links, unclaimed, notes int, says ...string) {
	h.T.Helper()
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", " ")
	h.Must(encoder.Encode(report))
	if len(report.Links) != links || len(report.Unclaimed) != unclaimed || len(report.Notes) != notes {
		h.T.Fatalf("want %d links, %d unclaimed and %d notes:\n%s\n%s", links, unclaimed, notes, &text, h.Status())
	}
	for _, part := range says {
		if !strings.Contains(text.String(), part) {
			h.T.Fatalf("no %q in:\n%s", part, &text)
		}
	}
}

// expectNothingToDo checks that a recovery finds nothing, and writes nothing.
func (h hub) expectNothingToDo() {
	h.T.Helper()
	before := h.backup()
	report := h.apply()
	h.expect(report, 0, 0, 0)
	if len(report.Damaged)+len(report.Problems) > 0 || !reflect.DeepEqual(before, h.backup()) {
		h.T.Fatalf("the recovery had work: %+v", report)
	}
}

// settle sweeps until AWS has finished whatever that starts.
func (h hub) settle() {
	h.T.Helper()
	for range 2 {
		h.Sweep()
		h.Clock.Advance(20 * time.Minute)
	}
}

// sweepChangesNothing sweeps, and checks that this touches at most the status tags.
func (h hub) sweepChangesNothing() {
	h.T.Helper()
	h.ResetCalls()
	h.Sweep()
	h.ExpectChanges()
}

func (h hub) record(key link.Key) *link.Record {
	record, err := h.Hub.Env.Ledger.Record(h.T.Context(), key.ID())
	h.Must(err)
	return record
}

// estate has one link of every kind that a single region has.
type estate struct {
	hub
	gateway                *sandbox.Gateway
	web, db, prod, service *sandbox.VPC
	dbGroup, serviceGroup  *sandbox.Group
	// empty is the network with no link.
	empty string
	// config is added to every config.
	config []string
}

// estateLinks counts the peering, two attachments, the subnet's share and the static routes.
const estateLinks = 5

func newEstate(t *testing.T, spec sandbox.GatewaySpec) *estate {
	e := &estate{hub: newHub(t)}
	spec.Account = C
	spec.Tables = []string{"prod", "shared"}
	e.gateway = e.AddGateway(spec)
	e.web = e.VPC(A, 1)
	e.db = e.VPCIn(B, rig.West, 2, "peerage:allow", string(A))
	e.prod = e.VPC(A, 3)
	e.service = e.VPC(C, 4)
	e.dbGroup = e.db.AddGroup("db")
	e.dbGroup.Tag("peerage:ingress", "tcp/5432 from "+string(e.web.ID))
	e.serviceGroup = e.service.AddGroup("api")
	e.serviceGroup.Tag("peerage:ingress", "tcp/443 from "+string(e.prod.ID))
	e.Must(e.prod.AddBlock("8.8.0.0/16")) // with a public block, the VPC gets static routes
	e.prod.Subnets[0].Tag("peerage:attach", "true")
	e.service.Subnets[0].Tag("peerage:attach", "true")
	e.web.Tag("peerage:name", "web to db")
	e.configure("")
	e.empty = e.Snapshot()
	return e
}

func (e *estate) configure(routes string) {
	e.Configure(append(e.config, fmt.Sprintf(`transit: {core: {gateways: [%s], destinations: [10.0.0.0/8], routes: [%s], segments: {
  prod: {propagate: [prod, shared], allow: ["111111111111"]}, shared: {propagate: [prod, shared], allow: ["333333333333"]}}}}`, e.gateway.Ref(), routes))...)
}

func (e *estate) staticRoutes() string {
	return fmt.Sprintf("{table: prod, destination: 172.16.0.0/12, via: %s}, {table: prod, destination: 10.99.0.0/16, blackhole: true}", e.service.Ref())
}

func (e *estate) connect() *estate {
	e.web.Tag("peerage:peer", e.db.Ref())
	e.prod.Tag("peerage:transit", "core/prod")
	e.service.Tag("peerage:transit", "core/shared")
	e.web.Subnets[1].Tag("peerage:share", string(B))
	e.configure(e.staticRoutes())
	e.settle()
	return e
}

// expectNothingLeft withdraws every wish, and checks that the network is then as it was without links.
func (e *estate) expectNothingLeft() {
	e.T.Helper()
	e.web.Untag("peerage:peer")
	e.prod.Untag("peerage:transit")
	e.service.Untag("peerage:transit")
	e.web.Subnets[1].Untag("peerage:share")
	e.configure("")
	e.settle()
	e.ExpectNetwork(e.empty)
	e.expectNothingToDo()
}

func (e *estate) claims() map[link.Resource]string {
	targets := map[link.Resource]string{}
	for _, record := range e.Records() {
		for _, c := range record.Claims {
			targets[c.Resource] = fmt.Sprint(record.Key.ID(), c.Stage, c.Target, c.Origin, c.Tags)
		}
	}
	return targets
}

// commandsOf returns the workflow's orders in a next step, as an operator would pick them out.
func commandsOf(left planner.Leftover) []string {
	var commands []string
	for _, part := range strings.Split(left.Fix, "peerage ")[1:] {
		command, _, _ := strings.Cut(part, ",")
		command, _, _ = strings.Cut(command, ". ")
		commands = append(commands, command)
	}
	return commands
}

// follow runs the commands of a next step, and returns the report of the recovery that ends them.
func (h hub) follow(left planner.Leftover) (last recovery.Report) {
	h.T.Helper()
	for _, command := range commandsOf(left) {
		switch words := strings.Fields(command); words[0] {
		case "sync":
			h.Sweep()
		case "connect":
			h.Start(fmt.Sprintf(`{"requester": %q, "accepter": %q}`, words[1], words[2]))
		case "recover":
			last = h.applyWith(fmt.Sprintf(`{"staticRoutes": %t}`, strings.Contains(command, "--static-routes")))
		default:
			h.Order(words[0], link.ID(network.Trim(words[1])))
		}
	}
	return last
}

package bench

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/peerage/peerage/internal/list"
)

// loopback is just enough of AWS, on real sockets, for a sweep of accounts that have one untagged VPC in each region.
// EC2, STS and DynamoDB each have a port of their own, since a connection pool counts by host.
type loopback struct {
	t  *testing.T
	mu sync.Mutex
	// items are the ledger's, by partition and sort key. No condition is checked, since nothing runs side by side.
	items map[string]map[string]json.RawMessage
	// listed has each account and region whose VPCs were listed.
	listed map[string]bool
}

// sockets counts the connections of one process.
type sockets struct {
	mu               sync.Mutex
	open, most, made int
}

func (s *sockets) count(_ net.Conn, state http.ConnState) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if state == http.StateNew {
		s.made++
		s.open++
		s.most = max(s.most, s.open)
	}
	if state == http.StateClosed {
		s.open--
	}
}

// endpoints starts servers for one process, and returns the environment that names them.
func (l *loopback) endpoints(s *sockets) []string {
	serve := func(handler http.HandlerFunc) string {
		server := httptest.NewUnstartedServer(handler)
		server.Config.ConnState = s.count
		server.Start()
		l.t.Cleanup(server.Close)
		return server.URL
	}
	return []string{
		"AWS_ENDPOINT_URL=" + serve(l.ec2), "AWS_ENDPOINT_URL_STS=" + serve(l.sts), "AWS_ENDPOINT_URL_DYNAMODB=" + serve(l.dynamoDB),
	}
}

// latency keeps as many calls in flight as the function allows.
const latency = 100 * time.Millisecond

// sts hands out the account's id as the access key.
func (l *loopback) sts(w http.ResponseWriter, r *http.Request) {
	time.Sleep(latency)
	account := strings.Split(r.FormValue("RoleArn"), ":")[4]
	_, _ = fmt.Fprintf(w, `<AssumeRoleResponse><AssumeRoleResult><Credentials><AccessKeyId>%s</AccessKeyId><SecretAccessKey>test</SecretAccessKey>`+
		`<SessionToken>test</SessionToken></Credentials></AssumeRoleResult></AssumeRoleResponse>`, account)
}

var signer = regexp.MustCompile(`Credential=(\d+)/\d+/([^/]+)/`)

func (l *loopback) ec2(w http.ResponseWriter, r *http.Request) {
	time.Sleep(latency)
	if r.FormValue("Action") != "DescribeVpcs" {
		_, _ = fmt.Fprint(w, "<Response/>")
		return
	}
	signed := signer.FindStringSubmatch(r.Header.Get("Authorization"))
	account, region := signed[1], signed[2]
	l.mu.Lock()
	l.listed[account+"/"+region] = true
	l.mu.Unlock()
	_, _ = fmt.Fprintf(w, `<DescribeVpcsResponse><vpcSet><item><vpcId>vpc-%s%05d</vpcId><ownerId>%[1]s</ownerId><state>available</state>`+
		`<cidrBlock>172.31.0.0/16</cidrBlock></item></vpcSet></DescribeVpcsResponse>`, account, slices.Index(list.Texts(allRegions), region))
}

type (
	text    struct{ S string }
	itemKey struct{ PK, SK text }
	// ledgerCall has the fields of every DynamoDB request that the ledger makes.
	ledgerCall struct {
		Key                       itemKey
		Item                      json.RawMessage
		ExpressionAttributeValues map[string]text
		TransactItems             []struct{ Put, Delete *ledgerCall }
	}
	ledgerReply struct {
		Item  json.RawMessage   `json:",omitempty"`
		Items []json.RawMessage `json:",omitempty"`
	}
)

func (l *loopback) dynamoDB(w http.ResponseWriter, r *http.Request) {
	var call ledgerCall
	if err := json.NewDecoder(r.Body).Decode(&call); err != nil {
		l.t.Error(err)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	var reply ledgerReply
	switch _, action, _ := strings.Cut(r.Header.Get("X-Amz-Target"), "."); action {
	case "GetItem":
		reply.Item = l.items[call.Key.PK.S][call.Key.SK.S]
	case "Query":
		partition := l.items[call.ExpressionAttributeValues[":pk"].S]
		for _, sk := range slices.Sorted(maps.Keys(partition)) {
			reply.Items = append(reply.Items, partition[sk])
		}
	case "TransactWriteItems":
		for _, write := range call.TransactItems {
			l.write(*cmp.Or(write.Put, write.Delete))
		}
	default:
		l.write(call)
	}
	_ = json.NewEncoder(w).Encode(reply) // the function reports a reply that is cut short
}

// write puts the call's item, or else deletes its key.
func (l *loopback) write(call ledgerCall) {
	if call.Item == nil {
		delete(l.items[call.Key.PK.S], call.Key.SK.S)
		return
	}
	var key itemKey
	if err := json.Unmarshal(call.Item, &key); err != nil {
		l.t.Error(err)
	}
	if l.items[key.PK.S] == nil {
		l.items[key.PK.S] = map[string]json.RawMessage{}
	}
	l.items[key.PK.S][key.SK.S] = call.Item
}

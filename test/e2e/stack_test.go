//go:build e2e

package e2e

import (
	"encoding/json"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	awsconfig "github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/eventbridge"
	eventtypes "github.com/aws/aws-sdk-go-v2/service/eventbridge/types"
	"github.com/aws/aws-sdk-go-v2/service/sfn"
	"github.com/aws/aws-sdk-go-v2/service/sns"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/peerage/peerage/infra/synthtest"
	"github.com/peerage/peerage/statemachine"
)

// The accounts and regions of testdata/peerage.yaml.
const (
	configFile    = "testdata/peerage.yaml"
	hub, one, two = "123456789012", "111111111111", "222222222222"
	east, west    = "us-east-1", "eu-west-1"
)

// stack is Peerage, deployed on the emulators.
type stack struct {
	cli, assembly, endpoint, machine string
	// cliEndpoint is where the CLI sends its calls.
	cliEndpoint string
	// product signs as the hub, and its calls can be faulted. Those of `as` cannot.
	product aws.Config
	lambda  *lambda
	sfn     *sfn.Client
	// trap, if set, sees each step's name before it runs, under either engine.
	trap atomic.Pointer[func(step string)]
	// vpcs and hubs count those made, and seen the executions that a test has looked at.
	vpcs, hubs, seen int

	mu       sync.Mutex
	messages []message
}

// message is an SNS notification.
type message struct{ Type, Subject, Message string }

func deploy(t *testing.T) *stack {
	if os.Getenv("PEERAGE_E2E_EMULATOR") == "" {
		t.Fatal("run this with: make e2e")
	}
	s := &stack{cli: filepath.Join(t.TempDir(), "peerage")}
	s.build(t)
	s.lambda = &lambda{t: t, assembly: s.assembly, functions: map[string]synthtest.Function{}, idle: map[string][]string{}, before: s.beforeStep}
	routes := http.NewServeMux()
	routes.Handle("POST /2015-03-31/functions/{function}/invocations", s.lambda)
	routes.HandleFunc("POST /messages", s.receive)
	router := httptest.NewServer(routes)
	t.Cleanup(router.Close)

	s.startAWS(t, router.URL)
	s.createHub(t, router.URL+"/messages")
	s.createRules(t)
	return s
}

func (s *stack) build(t *testing.T) {
	lambdas := t.TempDir()
	must(t, synthtest.Build("cmd/peerage", s.cli))
	for _, name := range synthtest.Functions {
		must(t, synthtest.Build("functions/"+name, filepath.Join(lambdas, name, "bootstrap")))
	}
	config, err := os.ReadFile(configFile)
	must(t, err)
	folders, err := synthtest.Synthesise(t.TempDir(), lambdas, string(config))
	must(t, err)
	s.assembly = folders[0]
}

func (s *stack) startAWS(t *testing.T, lambdaEndpoint string) {
	addresses, err := freeAddresses(1)
	must(t, err)
	_, port, err := net.SplitHostPort(addresses[0])
	must(t, err)
	log := &output{}
	cmd := exec.Command(os.Getenv("PEERAGE_E2E_PYTHON"), "server.py", port)
	cmd.Env, cmd.Stderr = append(os.Environ(), "LAMBDA_ENDPOINT="+lambdaEndpoint), log
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("the server printed:\n%s", log)
		}
	})
	must(t, serve(t, cmd, addresses[0]))
	s.endpoint = "http://" + addresses[0]
	s.cliEndpoint = s.endpoint
	t.Setenv("AWS_ENDPOINT_URL", s.endpoint)
	s.product, err = awsconfig.LoadDefaultConfig(t.Context(), awsconfig.WithRegion(east))
	must(t, err)
	s.sfn = sfn.NewFromConfig(s.as(hub, east))
}

// as returns the configuration of an account's owner.
func (s *stack) as(account, region string) aws.Config {
	c := s.product.Copy()
	c.Region, c.APIOptions = region, []func(*middleware.Stack) error{smithyhttp.SetHeaderValue("X-Test-Actor", "1")}
	if account != hub {
		c.Credentials = aws.NewCredentialsCache(stscreds.NewAssumeRoleProvider(sts.NewFromConfig(c), "arn:aws:iam::"+account+":role/Owner"))
	}
	return c
}

func only[T any](t *testing.T, s *stack, kind string) T {
	properties, err := synthtest.Only[T](filepath.Join(s.assembly, synthtest.Hub), kind)
	must(t, err)
	return properties
}

func every[T any](t *testing.T, s *stack, kind string) map[string]T {
	properties, err := synthtest.Resources[T](filepath.Join(s.assembly, synthtest.Hub), kind)
	must(t, err)
	return properties
}

// createHub does CloudFormation's work. Where a resource's properties have the API's names, they are passed as they are.
func (s *stack) createHub(t *testing.T, subscriber string) {
	ctx, c := t.Context(), s.as(hub, east)
	for _, f := range every[synthtest.Function](t, s, "AWS::Lambda::Function") {
		s.lambda.functions[f.FunctionName] = f
	}
	for _, table := range every[*dynamodb.CreateTableInput](t, s, "AWS::DynamoDB::Table") {
		_, err := dynamodb.NewFromConfig(c).CreateTable(ctx, table)
		must(t, err)
	}

	topic, err := sns.NewFromConfig(c).CreateTopic(ctx, &sns.CreateTopicInput{Name: only[struct{ TopicName *string }](t, s, "AWS::SNS::Topic").TopicName})
	must(t, err)
	_, err = sns.NewFromConfig(c).Subscribe(ctx, &sns.SubscribeInput{TopicArn: topic.TopicArn, Protocol: new("http"), Endpoint: &subscriber})
	must(t, err)

	for _, m := range every[struct{ StateMachineName, DefinitionString *string }](t, s, "AWS::StepFunctions::StateMachine") {
		machine, err := s.sfn.CreateStateMachine(ctx, &sfn.CreateStateMachineInput{
			Name: m.StateMachineName, Definition: m.DefinitionString, RoleArn: new("arn:aws:iam::" + hub + ":role/Workflow"),
		})
		must(t, err)
		if *m.StateMachineName == statemachine.Name {
			s.machine = *machine.StateMachineArn
		}
	}
}

// createRules makes the hub's bus and its rules, and the forwarding rules in each member's regions.
func (s *stack) createRules(t *testing.T) {
	bus := only[struct{ Name *string }](t, s, "AWS::Events::EventBus").Name
	_, err := eventbridge.NewFromConfig(s.as(hub, east)).CreateEventBus(t.Context(), &eventbridge.CreateEventBusInput{Name: bus})
	must(t, err)
	s.putRules(t, s.as(hub, east), synthtest.Hub, bus)
	for _, account := range []string{one, two} {
		for _, region := range []string{east, west} {
			s.putRules(t, s.as(account, region), "templates/member-forwarding.json", nil)
		}
	}
}

func (s *stack) putRules(t *testing.T, c aws.Config, template string, bus *string) {
	rules, err := synthtest.Resources[struct {
		Name                       *string
		EventBusName, EventPattern json.RawMessage
		Targets                    [1]struct{ Arn json.RawMessage }
	}](filepath.Join(s.assembly, template), "AWS::Events::Rule")
	must(t, err)
	client := eventbridge.NewFromConfig(c)
	for _, rule := range rules {
		if bus != nil && rule.EventBusName == nil {
			continue // moto has neither schedules nor CloudFormation's events
		}
		target := s.machine // the hub's rules have a Ref to it
		if bus == nil {
			must(t, json.Unmarshal(rule.Targets[0].Arn, &target))
		}
		_, err = client.PutRule(t.Context(), &eventbridge.PutRuleInput{Name: rule.Name, EventBusName: bus, EventPattern: new(string(rule.EventPattern))})
		must(t, err)
		_, err = client.PutTargets(t.Context(), &eventbridge.PutTargetsInput{Rule: rule.Name, EventBusName: bus, Targets: []eventtypes.Target{{Id: new("peerage"), Arn: &target}}})
		must(t, err)
	}
}

func (s *stack) receive(_ http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var m message
	if json.NewDecoder(r.Body).Decode(&m) == nil && m.Type == "Notification" {
		s.messages = append(s.messages, m)
	}
}

// takeMessages returns what has been published since the last call.
func (s *stack) takeMessages() (messages []message) {
	s.mu.Lock()
	defer s.mu.Unlock()
	messages, s.messages = s.messages, nil
	return messages
}

func (s *stack) beforeStep(payload []byte) {
	var call struct{ Step string }
	if trap := s.trap.Load(); trap != nil && json.Unmarshal(payload, &call) == nil {
		(*trap)(call.Step)
	}
}

package doctor_test

import (
	"context"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2"

	"github.com/peerage/peerage/internal/cloud"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/sandbox"
)

// The policy denies that deletion on purpose, so trying it would report a healthy role as broken.
func TestAConnectionWithoutOurTagIsNotUsedToTryADeletion(t *testing.T) {
	org := sandbox.New(sandbox.Options{})
	app := org.AddVPC(sandbox.VPCSpec{Account: "111111111111", CIDR: "10.1.0.0/16"})
	if _, err := app.Peer(org.AddVPC(sandbox.VPCSpec{Account: "222222222222", CIDR: "10.2.0.0/16"})); err != nil {
		t.Fatal(err)
	}
	text := check(t, newHub(t, org, ""), "111111111111").String()
	if org.Count("", "DeleteVpcPeeringConnection") > 0 || !strings.Contains(text, "6 allowed; no connection of Peerage's to try a DryRun on (DeleteVpcPeeringConnection)") {
		t.Error(text)
	}
}

// careless is an endpoint that carries out a DryRun.
type careless struct{ *sandbox.Org }

type carelessEC2 struct{ cloud.EC2 }

func (c careless) EC2(who cloud.Identity, region network.Region) cloud.EC2 {
	return carelessEC2{c.Org.EC2(who, region)}
}

func (c carelessEC2) DeleteTags(ctx context.Context, in *ec2.DeleteTagsInput, _ ...func(*ec2.Options)) (*ec2.DeleteTagsOutput, error) {
	return c.EC2.DeleteTags(ctx, &ec2.DeleteTagsInput{Resources: in.Resources, Tags: in.Tags})
}

func TestNothingMoreIsTriedOnAnEndpointThatIgnoresDryRun(t *testing.T) {
	org, hub := inUse(t)
	hub.Env.Cloud.Dialer = careless{org}
	text := check(t, hub, "111111111111").String()
	if org.Count("", "CreateTags")+org.Count("", "CreateRoute") > 0 || !strings.Contains(text, "the endpoint ignores DryRun") {
		t.Error(text)
	}
}

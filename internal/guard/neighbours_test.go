package guard

import (
	"testing"

	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/reach"
	"github.com/peerage/peerage/internal/world"
)

func TestAGatewayInAnotherRegionFeedsOnlyOneThatItIsPeeredWith(t *testing.T) {
	east, west := network.Scope{Account: "111111111111", Region: "us-east-1"}, network.Scope{Account: "111111111111", Region: "eu-west-1"}
	// AWS lists the far gateway of a peering with no region.
	peering := &reach.Attachment{ID: "tgw-attach-1", Resource: network.Scope{Account: west.Account}.At("tgw-2")}
	gateway := &reach.Gateway{Place: east.At("tgw-1"), Attachments: []*reach.Attachment{peering}}
	for other, want := range map[network.ID]bool{"tgw-2": true, "tgw-3": false} {
		if got := (&guard{World: world.World{Config: &config.Config{}}}).feeds(west.At(other), gateway); got != want {
			t.Errorf("%s feeds tgw-1: got %t, want %t", other, got, want)
		}
	}
}

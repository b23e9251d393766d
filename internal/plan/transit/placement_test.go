package transit

import (
	"reflect"
	"testing"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/plan"
)

var (
	home = network.Scope{Account: "111111111111", Region: "us-east-1"}
	web  = home.At("vpc-0bbb2222")
	db   = home.At("vpc-0ccc3333")
)

func TestOccupantsOfAGateway(t *testing.T) {
	tables := []network.GatewayTable{
		{ID: "prod", Propagations: ids{"attach-db", "attach-web"}, Routes: []network.Route{
			{Destination: to("10.3.0.0/16"), Target: "attach-db", Propagated: true},
			{Destination: to("10.2.0.0/16"), Target: "attach-db", Propagated: true},
			{Destination: to("10.1.0.0/16"), Target: "attach-web", Propagated: true},
			{Destination: to("0.0.0.0/0"), Target: "attach-db"},
		}},
		{ID: "shared", Propagations: ids{"attach-db"}, Routes: []network.Route{{Destination: to("10.2.0.0/16"), Target: "attach-db", Propagated: true}}},
		{ID: "test", Propagations: ids{"attach-web"}},
	}
	shown := link.Placement{Associate: "prod", Propagate: ids{"prod", "shared"}, Blocks: ranges("10.2.0.0/16 10.3.0.0/16")}
	reserved := &link.Placement{Segment: "core/test", Associate: "test"}
	const available = network.AttachmentAvailable
	for _, c := range []struct {
		name     string
		state    network.AttachmentState // of db's attachment, if it has one
		reserved *link.Placement
		want     []occupant
	}{
		{"the asking VPC is never one", "", nil, nil},
		{"the tables show an attachment's placement, without its static routes", available, nil, []occupant{{shown, db, "attach-db", true}}},
		{"a link's placement wins over the tables", available, reserved, []occupant{{*reserved, db, "attach-db", true}}},
		{"it counts before the attachment exists", "", reserved, []occupant{{*reserved, db, "", false}}},
		{"a pending attachment counts, as unavailable", network.AttachmentPendingAcceptance, nil, []occupant{{shown, db, "attach-db", false}}},
		{"one that is being deleted does not", network.AttachmentDeleting, nil, nil},
	} {
		g := plan.Gateway{Tables: tables, Spokes: []network.Spoke{{Attachment: "attach-web", Resource: web, State: available}}}
		if c.state != "" {
			g.Spokes = append(g.Spokes, network.Spoke{Attachment: "attach-db", Resource: db, State: c.state, Table: "prod"})
		}
		links := []link.Entry{{Key: link.Attach(db, home.At("tgw-0aaa1111")), Uses: link.Uses{Placement: c.reserved}}}
		if got := occupantsOf(g, links, web); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %+v, want %+v", c.name, got, c.want)
		}
	}
}

func TestAnAttachmentReachesThoseThatPropagateToItsTable(t *testing.T) {
	prod := link.Placement{Associate: "prod", Propagate: ids{"prod"}}
	shared := link.Placement{Associate: "shared", Propagate: ids{"prod", "shared"}}
	isolated := link.Placement{Associate: "prod"}
	for _, c := range []struct {
		name     string
		from, to link.Placement
		want     bool
	}{
		{"the other propagates to its table", prod, shared, true},
		{"that gives no way back", shared, prod, false},
		{"sharing a table is not enough", isolated, isolated, false},
	} {
		if got := reaches(c.from, c.to); got != c.want {
			t.Errorf("%s: got %t", c.name, got)
		}
	}
}

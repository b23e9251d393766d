package scenario

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/sandbox"
	"github.com/peerage/peerage/test/rig"
)

// wan is the network "core" with a gateway in each of two regions, in two accounts. Prod and dev each reach shared.
type wan struct {
	*rig.Rig
	east, west *sandbox.Gateway
	// others are the config's keys outside `transit`.
	others []string
}

func newWAN(t *testing.T, keys ...string) *wan {
	r := rig.New(t)
	w := &wan{Rig: r, east: r.Gateway(C, rig.East), west: r.Gateway(B, rig.West)}
	w.use(keys...)
	return w
}

// use deploys the network with these keys. One that starts with "prod/" is that segment's.
func (w *wan) use(keys ...string) {
	w.T.Helper()
	var segments []string
	for _, s := range [][2]string{{"prod", "prod, shared"}, {"dev", "dev, shared"}, {"shared", "prod, dev, shared"}, {"out", ""}, {"firewall", ""}} {
		own := []string{fmt.Sprintf(`propagate: [%s], allow: ["%s", "%s", "%s"]`, s[1], A, B, C)}
		for _, key := range keys {
			if rest, found := strings.CutPrefix(key, s[0]+"/"); found {
				own = append(own, rest)
				keys = list.Except(keys, []string{key})
			}
		}
		segments = append(segments, fmt.Sprintf("%s: {%s}", s[0], list.Text(own)))
	}
	if !slices.ContainsFunc(keys, func(key string) bool { return strings.HasPrefix(key, "destinations:") }) {
		keys = append(keys, "destinations: [10.0.0.0/8]")
	}
	transit := fmt.Sprintf("transit: {core: {gateways: [%s, %s], %s, segments: {%s}}}", w.east.Ref(), w.west.Ref(), list.Text(keys), list.Text(segments))
	w.Configure(append(slices.Clone(w.others), transit)...)
}

func (w *wan) crossing() link.ID { return link.GatewayPair(w.east.Place, w.west.Place).ID() }

func (w *wan) recordOf(id link.ID) *link.Record {
	w.T.Helper()
	record, found := list.Find(w.Records(), func(r *link.Record) bool { return r.Key.ID() == id })
	if !found {
		w.T.Fatalf("there is no link %s among:\n%s", id, w.Status())
	}
	return record
}

// expectLink is Expect for a link that has no VPC.
func (w *wan) expectLink(id link.ID, state link.State, says ...string) {
	w.T.Helper()
	record := w.recordOf(id)
	if record.State != state || slices.ContainsFunc(says, func(text string) bool { return !strings.Contains(record.Reason, text) }) {
		w.T.Fatalf("%s should be %s and say %q:\n%s", id, state, says, w.Status())
	}
}

// keepWay checks after every call that packets go between two VPCs, both ways.
func keepWay(r *rig.Rig, a, b *sandbox.VPC) {
	keepTrue(r, "the wanted packets flow", func() bool { return rig.Send(a, b).OK && rig.Send(b, a).OK })
}

// keepApart checks after every call that no packet goes between two VPCs.
func keepApart(r *rig.Rig, a, b *sandbox.VPC) {
	keepTrue(r, "the two VPCs are apart", func() bool { return !rig.Send(a, b).OK && !rig.Send(b, a).OK })
}

// expectTable checks all of a gateway table's routes. Each is a range, after "static " or "blackhole " unless it is propagated.
func expectTable(r *rig.Rig, table *sandbox.GatewayTable, want ...string) {
	r.T.Helper()
	var got []string
	for _, route := range table.Routes() {
		switch to := route.Destination.String(); {
		case route.Blackhole:
			got = append(got, "blackhole "+to)
		case route.Propagated:
			got = append(got, to)
		default:
			got = append(got, "static "+to)
		}
	}
	if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		r.T.Fatalf("table %s has %q, and should have %q\n%s", table.Tags()["Name"], got, want, r.Status())
	}
}

func targetOf(table *sandbox.Table, destination string) network.ID {
	route, _ := table.Route(destination)
	return route.Target
}

// Package demo tells Peerage's story on a simulated organization. The real workflow
// runs on the events that the owners' tags cause, and every claim is checked as it is printed.
package demo

import (
	"context"
	_ "embed"
	"slices"

	"github.com/peerage/peerage/internal/cli/screen"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/sandbox"
)

//go:embed story.yaml
var story []byte

//go:embed network.yaml
var grownNetwork []byte

const (
	peerTag    = "peerage:peer"
	transitTag = "peerage:transit"
	port       = 5432
)

// Run plays every scene. It stops with an error at the first claim that is not true.
func Run(ctx context.Context, out *screen.Screen) error { return play(ctx, out, story, grownNetwork) }

func play(ctx context.Context, out *screen.Screen, first, last []byte) error {
	s := &stage{ctx: ctx, out: out}
	if err := s.set(first); err != nil {
		return err
	}
	out.Linef("%s", screen.Bold.Of("Peerage: the real workflow on a simulated AWS organization. All times are simulated."))
	before := s.org.Snapshot()
	s.apart()
	s.connect()
	s.refuse()
	s.disconnect(before)
	s.transit()
	if err := s.set(last); err != nil {
		return err
	}
	s.network()
	if s.err == nil {
		out.Linef("\nNext: peerage --sandbox examples/sandbox/peering.yaml plan, or peerage init")
	}
	return s.err
}

func (s *stage) apart() {
	app, db := s.org.VPCNamed("app"), s.org.VPCNamed("db")
	s.scene("An app and its database are in two accounts")
	s.line("app  %s  %s", app.Ref(), app.Blocks()[0])
	s.line("db   %s  %s  tagged %s", db.Ref(), db.Blocks()[0], tag("peerage:allow", db.Tags()["peerage:allow"]))
	s.line("db's security group is tagged %s", tag("peerage:ingress", db.Group("postgres").Tags()["peerage:ingress"]))
	s.query(false)
}

func (s *stage) connect() {
	app, db := s.org.VPCNamed("app"), s.org.VPCNamed("db")
	s.scene("The app's owner adds one tag")
	s.tag(app, peerTag, string(db.Account)+"/"+string(db.ID))
	s.watch(s.deliver)
	s.expect(link.Pair(app.Place, db.Place), link.Connected)
	s.query(true)
}

func (s *stage) refuse() {
	lab, db := s.org.VPCNamed("lab"), s.org.VPCNamed("db")
	s.scene("A third account asks too, without the database's consent")
	s.tag(lab, peerTag, db.Ref())
	s.deliver()
	s.expect(link.Pair(lab.Place, db.Place), link.NeedsApproval)
	s.claim(len(lab.Peerings()) == 0 && len(lab.Routes()) == 0, "no peering was requested for lab, and no route made")
}

func (s *stage) disconnect(before string) {
	app, db := s.org.VPCNamed("app"), s.org.VPCNamed("db")
	s.scene("The tags are removed")
	app.Untag(peerTag)
	s.org.VPCNamed("lab").Untag(peerTag)
	s.deliver()
	s.expect(link.Pair(app.Place, db.Place), link.Removing)
	s.query(true)
	grace := s.hub.Env.Config.Timing.Grace
	s.line("%.0f minutes of grace pass, and a sweep runs", grace.Minutes())
	s.org.Clock.Advance(grace)
	s.watch(func() { s.run([]byte("{}")) })
	s.query(false)
	s.claim(s.org.Snapshot() == before, "the network is exactly as it was before the first tag")
}

func (s *stage) transit() {
	prod, dev, services := s.org.VPCNamed("prod"), s.org.VPCNamed("dev"), s.org.VPCNamed("services")
	s.scene("A Transit Gateway works the same way, and keeps its segments apart")
	s.tag(prod, transitTag, "core/prod")
	s.watch(s.deliver)
	s.tag(dev, transitTag, "core/dev")
	s.deliver()
	s.packet("prod -> services", true, sandbox.Flows(prod.Subnets[0], services.Subnets[0]))
	s.packet("dev -> services", true, sandbox.Flows(dev.Subnets[0], services.Subnets[0]))
	s.packet("dev -> prod", false, sandbox.Flows(dev.Subnets[0], prod.Subnets[0]))
}

func (s *stage) network() {
	us, eu, dev := s.org.VPCNamed("eks-us"), s.org.VPCNamed("eks-eu"), s.org.VPCNamed("dev")
	s.scene("Four keys add a second region, a reused pod range, a firewall and central egress")
	s.line("the config has %s", screen.Cyan.Of("peer: true, unrouted: [100.64.0.0/10], inspect: firewall and egress: out"))
	began := s.org.Clock.Now()
	s.run([]byte("{}"))
	s.line("one sweep builds it all in %.0f minutes", s.org.Clock.Now().Sub(began).Minutes())
	s.claim(us.Blocks()[1] == eu.Blocks()[1], "eks-us and eks-eu both have "+us.Blocks()[1].String())
	s.packet("eks-us -> eks-eu", true, sandbox.Flows(us.Subnets[0], eu.Subnets[0]))
	s.claim(passesBothFirewalls(us, eu) && passesBothFirewalls(eu, us), "it passes both regions' firewalls, there and back")
	s.packet("dev -> the internet", true, sandbox.FlowsOut(dev.Subnets[0]))
	s.packet("dev -> eks-eu", false, sandbox.Flows(dev.Subnets[0], eu.Subnets[0]))
}

func passesBothFirewalls(from, to *sandbox.VPC) bool {
	target := to.Subnets[0]
	via := sandbox.OneWay(from.Subnets[0], target, target.Blocks[0].Addr().Next()).Via
	return slices.Contains(via, "eni-0a000001") && slices.Contains(via, "eni-0b000002")
}

// query opens a connection from the app to the database, through routes, network ACLs and security groups.
func (s *stage) query(want bool) {
	web, postgres := s.org.VPCNamed("app").Interface("web"), s.org.VPCNamed("db").Interface("postgres")
	s.packet("app -> db:5432", want, sandbox.Reaches(web, postgres, port))
}

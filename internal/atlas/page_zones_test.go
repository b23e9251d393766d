package atlas_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/peerage/peerage/internal/atlas"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/test/rig"
)

const (
	pathLines     = ".wire:not(.names)"
	zoneLinkLines = ".wire.names"
)

func (b tab) panelSays(text string) {
	b.t.Helper()
	b.expect(fmt.Sprintf(`byId("panel").textContent.includes(%q)`, text), "true")
}

func TestPageShowsZonesApartFromConnections(t *testing.T) {
	b := newTab(t)
	_, survey := withZones(t)
	b.open(survey(), atlas.Origin{Made: made})
	b.shoot("zones")
	b.text("#count", "11 VPCs, 11 connections, 2 hosted zones")
	b.texts(pills, "blocked|needs approval|one-way|blackhole|zone: degraded|zone: needs approval|zone: waiting|unmanaged")
	b.texts(`[data-id="zones"] .node bdi`, "db.internal|pay.internal")
	b.text(key("vpc-0a000001")+" .pill", "zone: needs approval")
	b.text(key("vpc-0f000001")+" .pill", "one-way") // and not the state of its zone link
	b.text(key("Z0DB"), "db.internal2 zone links1 degraded")
	b.visible(pathLines, 8)
	b.visible(zoneLinkLines, 3)
	b.expectClearDrawing()

	b.click(`#legend [data-state="degraded"]`)
	b.visible(zoneLinkLines, 2)
	b.click(`#legend [data-state="zones"]`)
	b.visible(zoneLinkLines, 0)
	b.visible(pathLines, 8)

	b.click(key("by-account"))
	b.texts(`[data-id="account:222222222222"] .zone bdi`, "db.internal|pay.internal")
	b.click(key("vpc-0a000001"))
	b.texts("#panel h3", "To look at|1 connection|2 zone links")
	b.click(key("Z0DB"))
	b.texts("#panel h3", "To look at|2 zone links")
	b.panelSays("gives names and no path")
	b.shoot("zones-accounts")
	b.click("#panel > .row:last-child")
	b.text(title, "storefront · names from db.internal")
	b.panelSays("gives names and no path")

	b.click(key("view-reach"))
	b.expect(`byId("reach").textContent.includes("it counts in no cell")`, "true")
}

func TestPageFindsAZone(t *testing.T) {
	b := newTab(t)
	_, survey := withZones(t)
	m := survey()
	b.open(m, atlas.Origin{Made: made})
	for query, want := range map[string]string{
		"DB.internal":                       "db.internal",
		"db.internal.":                      "db.internal",
		".internal":                         "db.internal|pay.internal",
		"hosted zone":                       "db.internal|pay.internal|Hosted zones",
		"Z0PAY":                             "pay.internal",
		"z0p":                               "pay.internal",
		"222222222222/Z0DB":                 "db.internal",
		"222222222222/Z0D":                  "db.internal",
		"222222222222/db.internal":          "db.internal",
		"111111111111/db.internal":          "",
		"/hostedzone/Z0DB":                  "db.internal",
		"arn:aws:route53:::hostedzone/Z0DB": "db.internal",
		edgeIn(m, link.Degraded).ID():       "staging · names from db.internal",
	} {
		b.paste(query)
		b.expect(`all("#panel .row").map(e => e.innerText.split("\n")[0]).join("|") + " for " + searchField.value`, want+" for "+query)
	}
}

func TestPageKeepsTheNetworkInSightAmongManyZoneLinks(t *testing.T) {
	for _, c := range []struct {
		vpcs, zones  int
		count, links string
	}{
		{vpcs: 300, zones: 1, count: "310 VPCs, 11 connections, 1 hosted zone", links: "300"},
		{vpcs: 50, zones: 20, count: "60 VPCs, 11 connections, 20 hosted zones", links: "1,000"},
	} {
		name := fmt.Sprintf("zones-%dx%d", c.zones, c.vpcs)
		t.Run(name, func(t *testing.T) {
			b := newTab(t)
			b.open(crowd(t, c.vpcs, c.zones), atlas.Origin{Made: made})
			b.shoot(name)
			b.text("#count", c.count)
			b.texts(pills, "blocked|needs approval|one-way|blackhole|zone: degraded|unmanaged")
			b.visible(pathLines, 8)
			b.visible(zoneLinkLines, 0)
			b.visible("#crowded", 0)
			b.text("#zone-lines", c.links+" zone links have no line. Choose a zone or a VPC to see its own.")
			b.visible(".node", 14+c.zones) // the example's, and the VPC whose zone links are degraded
			b.expectClearDrawing()

			b.click(key("vpc-0a000002")) // its peering comes before its zones
			b.visible(pathLines+".near", 1)
			b.visible(zoneLinkLines, min(c.zones, 7))
			b.shoot(name + "-vpc")

			b.search("z0.internal" + kb.Enter)
			b.text(title, "z0.internal")
			b.panelSays(fmt.Sprintf("8 of %d lines are drawn", c.vpcs))
			b.visible(zoneLinkLines+".near", 8)
			b.expectClearDrawing()
			b.shoot(name + "-zone")
		})
	}
}

func TestPageFoldsAnAccountsZonesApartFromItsVPCs(t *testing.T) {
	m := atlas.Map{Edges: []atlas.Edge{}}
	for i := range 12 {
		m.Nodes = append(m.Nodes, atlas.Node{ID: fmt.Sprintf("vpc-%08d", i), Kind: atlas.VPC, Account: rig.A})
	}
	for i, vpc := range slices.Repeat(m.Nodes[:1], 40) {
		zone := fmt.Sprint("Z0", i)
		m.Nodes = append(m.Nodes, atlas.Node{ID: zone, Kind: atlas.Zone, Account: rig.A})
		m.Edges = append(m.Edges, atlas.Edge{Link: link.ID("zone-" + zone), From: vpc.ID, To: zone, State: link.Connected, NamesOnly: true})
	}
	b := newTab(t)
	b.open(m, atlas.Origin{Made: made})
	b.visible(".node.vpc", 12) // nothing is connected, so none is folded away
	b.visible("#idle", 0)
	b.visible(".node.zone", 10)
	b.click(key("fold:account:111111111111"))
	b.visible(".node.zone", 40)
}

func TestPageWithAHostileZoneName(t *testing.T) {
	b := newTab(t)
	m, name := withHostileZone(t)
	b.open(m, atlas.Origin{Made: made})
	b.text(".node.zone bdi", name)
	b.click(".node.zone")
	b.text(title, name)
	b.expect(`[document.title, document.images.length, document.scripts.length]`, "Peerage map,0,2")
}

package atlas_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/peerage/peerage/internal/atlas"
	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/sandbox"
)

const (
	title = "#panel h2"
	pills = "#panel .concern .pill"
)

func edgeIn(m atlas.Map, state link.State) atlas.Edge {
	e, _ := list.Find(m.Edges, func(e atlas.Edge) bool { return e.State == state })
	return e
}

// openSmall opens the example of 11 VPCs.
func openSmall(t *testing.T, origin atlas.Origin) (tab, atlas.Map) {
	b := newTab(t)
	org, survey := example(t)
	if err := org.VPCNamed("checkout").AddBlock("2600:1f18:aa:100::/56"); err != nil {
		t.Fatal(err)
	}
	m := survey()
	b.open(m, origin)
	return b, m
}

func TestPageShowsASmallNetworkWhole(t *testing.T) {
	b, m := openSmall(t, atlas.Origin{Made: made})
	b.shoot("small")
	b.text("#count", "11 VPCs, 11 connections")
	b.expect(`/^Made 4 Mar 2020, 09:30 UTC, [\d,]+ days ago$/.test(byId("origin").textContent)`, "true")
	b.expect(`document.head.appendChild(Object.assign(document.createElement("script"), {text: "document.title = 'ran'"})) && document.title`, "Peerage map")
	b.texts(pills, "blocked|needs approval|one-way|blackhole|unmanaged")
	b.expect(`all("#panel .named").slice(0, 3).map(e => e.dataset.name)`, "warehouse,notebooks,orders-db")
	b.texts(".card h2 bdi", "Transit Gateways|core/dev|core/prod|core/shared|In no segment|Shared with")
	b.visible(".wire", 8) // and three attachments, which are no lines
	b.expectClearDrawing()

	b.click(key("by-account"))
	b.text(key("account:222222222222"), "data222222222222")
	b.expectClearDrawing()
	b.shoot("small-accounts")

	b.click(`#legend [data-state="connected"]`)
	b.visible(".wire", 4)
	b.click(fmt.Sprintf(".badge[data-id=%q] text", edgeIn(m, link.Blocked).Link))
	b.text(title, "warehouse ↔ notebooks")

	// A chosen link is drawn, though its state is hidden and it is an attachment.
	attachment, _ := list.Find(m.Edges, func(e atlas.Edge) bool { return e.Segment == "core/prod" })
	b.search(string(attachment.Connection) + kb.Enter)
	b.text(title, "storefront ↔ core")
	b.expect(`all(".wire.near").map(e => e.dataset.id)`, attachment.ID())

	b.resize(390, 800)
	b.click(key("by-segment"))
	b.search(kb.Backspace)
	b.visible(".node", 13)
	b.expectClearDrawing()
}

func TestPageCopiesAFixByKeyboard(t *testing.T) {
	b, m := openSmall(t, atlas.Origin{Made: made, Simulated: true, Flags: `--sandbox 'it'\''s (mine).yaml'`})
	b.text("#simulated", "Simulated, not AWS")
	want := `peerage --sandbox 'it'\''s (mine).yaml' approve ` + edgeIn(m, link.NeedsApproval).ID()
	b.press(strings.Repeat(kb.Tab, 7)) // past the header's four controls and two rows
	b.focused("copy:" + want)
	b.press(kb.Enter)
	b.expect("document.activeElement.textContent", "Copied")
	if got := b.pasted(); got != want {
		t.Errorf("the clipboard has %q, want %q", got, want)
	}
	b.search(kb.Backspace)
	expectValidInShell(t, b.value(`all(".command code").map(e => e.textContent).join("\n")`))

	b.expect(`Object.defineProperty(navigator, "clipboard", {value: undefined}).clipboard`, "undefined") // as over plain HTTP
	b.click(`.note .copy`)
	if got := b.pasted(); !strings.Contains(got, "' adopt ") {
		t.Errorf("without the clipboard API, the clipboard has %q", got)
	}
}

func TestPageKeepsItsPlaceInTheHistory(t *testing.T) {
	b, m := openSmall(t, atlas.Origin{Made: made})
	entries := b.value("history.length")
	b.search("10.4.200.9")
	b.expect("location.hash", "#q=10.4.200.9")
	b.expect("history.length - 1", entries)
	b.visible(".node", 3) // warehouse and its two peers
	b.press(kb.Enter)
	b.text(title, "warehouse")
	b.expect("location.hash", "#q=10.4.200.9&chosen=vpc-0b000002")

	blocked := "row:" + edgeIn(m, link.Blocked).ID()
	b.click(key(blocked))
	b.text(title, "warehouse ↔ notebooks")
	b.do(chromedp.Reload())
	b.text(title, "warehouse ↔ notebooks")
	b.expect("searchField.value", "10.4.200.9")
	b.press(kb.Escape)
	b.text(title, "warehouse")
	b.focused(blocked)
	b.value("history.forward()")
	b.text(title, "warehouse ↔ notebooks")
	b.value("history.go(-2)")
	b.text(title, "1 match")
	b.focused("search")
	b.press(kb.Escape)
	b.visible(".node", 13)

	// Escape leaves a run of choices on the drawing at once, and pressing it again does not leave the page.
	b.click(key("vpc-0b000001"))
	b.click(key("vpc-0a000002"))
	b.text(title, "checkout")
	b.value(`[leave(), leave(), leave()]`)
	b.text(title, "4 things to look at")
	b.focused("vpc-0b000001")
	b.press(kb.Enter)
	b.text(title, "orders-db")
	b.focused("panel")

	b.value(`location.hash = "by=nonsense&view=%zz&chosen=<b>gone"`)
	b.text("#panel .warning", "This map does not have <b>gone. It may have gone since the address was made.")
	b.visible(".node", 13)
}

func TestPageSearch(t *testing.T) {
	b, m := openSmall(t, atlas.Origin{Made: made})
	blocked, unmanaged := edgeIn(m, link.Blocked), edgeIn(m, atlas.Unmanaged)
	legacy, _ := list.Find(m.Nodes, func(n atlas.Node) bool { return n.Name == "legacy" })
	for query, want := range map[string]string{
		"10.4.0.0/14":                          "services|warehouse|notebooks|analytics|staging",
		"10.4.200.0/24":                        "warehouse",
		"10.1.0.0/16":                          "storefront",
		"10.1.0.0/33":                          "",
		"2600:1F18:aa:1ff::1":                  "checkout",
		"2600:1f18:aa:200::/56":                "",
		"222222222222/us-east-1/vpc-0b000001":  "orders-db",
		"222222222222/vpc-0b000001":            "orders-db",
		"111111111111/vpc-0b000001":            "",
		"111111111111/Name=storefront":         "storefront",
		"111111111111/eu-west-1/Name=checkout": "",
		"123456789012/us-east-1/tgw-0e000001":  "core",
		"research eu-west-1":                   "notebooks",
		"core/prod":                            "storefront|core/prod",
		"subnet-0c000002":                      "services → tooling",
		" " + string(legacy.Tables[0]) + " ":   "legacy",
		string(m.Segments[0].Tables[0]):        "core/dev|core",
		string(blocked.Link):                   "warehouse ↔ notebooks",
		string(unmanaged.Connection):           "vpc-09000001 ↔ analytics",
	} {
		b.paste(query)
		b.expect(`all("#panel .row").map(e => e.innerText.split("\n")[0]).join("|") + " for " + searchField.value`, want+" for "+query)
	}
	b.paste("nothing like this")
	b.visible("#empty", 1)
}

func TestPageWith60VPCsAndADeniedPeering(t *testing.T) {
	b, company := newTab(t), troubled(t)
	b.open(company.Map, atlas.Origin{Made: time.Now(), Simulated: true})
	b.shoot("company")
	b.texts(pills, "denied path|bypass|degraded|needs approval|unmanaged")
	b.visible(".wire", 5) // three between gateways, the VPN, and the peering
	b.expect(`all(".wire.urgent").map(e => e.dataset.id)`, string(company.denied))
	b.expectClearDrawing()

	b.text("#idle", "Show 1 VPC with no connection")
	b.visible(".node", 67)
	b.click("#idle")
	b.visible(".node", 68)
	b.click("#idle")

	// Escape scrolls back to where the user was.
	b.value(`byId("stage").scrollTop = 40`)
	b.click(".concern.urgent:nth-of-type(1) .head")
	b.expect(`byId("stage").scrollTop > 40`, "true")
	b.text("#panel .command + .soft", "This acts on real AWS, and not on the simulation.")
	b.shoot("company-denied")
	b.press(kb.Escape)
	b.expect(`byId("stage").scrollTop`, "40")

	b.click(key("by-unit"))
	b.text(key("unit:ou-ab12-22222222"), "Productionou-ab12-22222222")
	b.expectClearDrawing()
	b.click(key("by-account"))
	b.expectClearDrawing()
	b.shoot("company-accounts")

	b.click(key("view-reach"))
	b.text(key("segment:core/dev>core/dev"), "all")
	b.visible(".cell.marked", 4)
	b.click(key("segment:core/prod>core/dev"))
	b.text(".cell.chosen", "some1 of 672denied path")
	b.texts(pills, "denied path|bypass")
	b.shoot("company-reach")

	b.resize(390, 800)
	b.expect(`byId("stage").scrollWidth <= innerWidth`, "true")
	b.shoot("narrow-reach")
	b.click(key("view-map"))
	b.click(key("by-segment"))
	b.expectClearDrawing()
	b.click(".concern.urgent:nth-of-type(1) .head")
	b.shoot("narrow")
}

func TestPageWith500VPCsAndAHostileName(t *testing.T) {
	b := newTab(t)
	b.open(large(t), atlas.Origin{Made: made})
	b.shoot("large")
	b.text("#count", "500 VPCs, 449 connections")
	b.text(title, "1 thing to look at")
	b.text("#idle", "Show 50 VPCs with no connection")
	b.text(key("segment:blue"), "blue100 VPCs · reaches itself")
	b.visible(".node", 31)
	b.click(key("fold:segment:blue"))
	b.visible(".node", 121)
	b.focused("fold:segment:blue")

	b.click(key("vpc-00000240")) // it has 33 peerings
	b.text(title, "team24-0")
	b.visible(".wire", 8)
	b.expectClearDrawing()
	b.shoot("large-hub")
	b.click(key("fold:edges:vpc-00000240"))
	b.click("#panel .row:nth-last-child(2)") // one that had no line, to a VPC that was folded away
	b.visible(".wire.near", 1)
	b.visible(".node.near", 2)

	b.click(key("by-account"))
	b.visible(".node", 451)
	b.expect(`all(".node.near").every(e => e.getBoundingClientRect().bottom < innerHeight)`, "true") // the choice stays in sight
	b.shoot("large-accounts")
	b.search("team49-9") // it has no connection
	b.visible(".node.match", 1)

	b.search("<IMG src")
	b.text("#count", "1 match")
	b.visible(".wire", 1)
	b.text(".match bdi", hostile)
	b.click(".match")
	b.text(title, hostile)
	b.shoot("hostile")
	b.expect(`[document.title, document.images.length, document.scripts.length]`, "Peerage map,0,2")
}

func TestPageListsWhatIsUnintended(t *testing.T) {
	b := newTab(t)
	org, survey := example(t)
	peerByHand(org, "storefront", "staging")
	b.open(survey(), atlas.Origin{Made: made})
	b.text(title, "5 things to look at")
	b.click(key("row:segment:core/dev>core/prod"))
	b.text(".cell.chosen", "allunintended")
	b.texts("#panel code", "peerage why 444444444444/us-east-1/vpc-0f000001 111111111111/us-east-1/vpc-0a000001")
	b.shoot("unintended")
}

func TestPageDoubtsItsMatrixAfterAFailedRead(t *testing.T) {
	b := newTab(t)
	org, survey := example(t)
	org.Fail(sandbox.Fault{Account: "444444444444", Action: "DescribeRouteTables", Code: "UnauthorizedOperation"})
	b.open(survey(), atlas.Origin{Made: made})
	b.text(pills, "unread")
	b.click(key("view-reach"))
	b.visible("#reach .warning", 1)
	b.text(key("segment:core/dev>core/prod"), "none seen")
}

func TestPageOfAnOlderStackSaysWhatItLacks(t *testing.T) {
	b := newTab(t)
	var m atlas.Map
	if err := json.Unmarshal([]byte(`{"nodes": [{"id": "vpc-0a000001", "kind": "vpc", "account": "111111111111", "region": "us-east-1"}], "edges": []}`), &m); err != nil {
		t.Fatal(err)
	}
	b.open(m, atlas.Origin{Made: made})
	b.visible(".node", 1)
	b.text(title, "1 thing to look at")
	b.text("#panel .concern p:last-child", "Deploy this release, or add --local.")
}

func TestPageWithNothingOnItAsAFile(t *testing.T) {
	b := newTab(t)
	c := must(config.Parse([]byte(`{version: 1, hub: {account: "123456789012", region: us-east-1}, accounts: ["123456789012"]}`)))
	file := must(os.Create(filepath.Join(t.TempDir(), "map.html")))
	m := swept(t, sandbox.New(sandbox.Options{}), c)()
	if err := errors.Join(m.HTML(file, atlas.Origin{Made: made}), file.Close()); err != nil {
		t.Fatal(err)
	}
	b.do(chromedp.Navigate("file://" + file.Name()))
	b.text("#count", "0 VPCs, 0 connections")
	b.visible("#empty", 1)
	b.click(key("view-reach"))
	b.expect("location.hash", "#view=reach")
	b.text("#reach", "This network has no segments and no OUs to compare.")
}

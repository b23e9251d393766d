package atlas_test

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/peerage/peerage/internal/atlas"
	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/sandbox"
)

// tab is a map, open in headless Chromium.
type tab struct {
	t   *testing.T
	ctx context.Context
}

func chromium(t *testing.T) string {
	for _, name := range []string{"chromium", "chromium-browser"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	if os.Getenv("PEERAGE_BROWSER") == "1" {
		t.Fatal("PEERAGE_BROWSER=1 requires chromium, which is not on PATH")
	}
	t.Skip("chromium is not on PATH, so the page was not tried in a browser. PEERAGE_BROWSER=1 makes that a failure")
	return ""
}

func open(t *testing.T, browser string, m atlas.Map) tab {
	var page bytes.Buffer
	if err := m.HTML(&page); err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/" && r.URL.Path != "/favicon.ico" {
			t.Errorf("the page fetched %s", r.URL)
		}
		http.ServeContent(w, r, "map.html", time.Time{}, bytes.NewReader(page.Bytes()))
	}))
	t.Cleanup(server.Close)
	options := []chromedp.ExecAllocatorOption{chromedp.ExecPath(browser), chromedp.Flag("no-sandbox", os.Geteuid() == 0)}
	for _, flag := range strings.Fields("headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update disable-sync hide-scrollbars") {
		options = append(options, chromedp.Flag(flag, true))
	}
	ctx, stop := context.WithTimeout(context.Background(), time.Minute)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewContext(ctx)
	t.Cleanup(stop)
	b := tab{t, ctx}
	b.do(chromedp.EmulateViewport(1440, 640), chromedp.Navigate(server.URL))
	return b
}

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.t.Fatal(err)
	}
}

func (b tab) click(selector string) { b.t.Helper(); b.do(chromedp.Click(chromedp.CSS(selector))) }
func (b tab) press(keys string)     { b.t.Helper(); b.do(chromedp.KeyEvent(keys)) }

// search presses the shortcut as one key event, as a keyboard does, and types the text.
func (b tab) search(text string) {
	must(chromedp.Call(b.ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: "keyDown", Key: "/", Text: "/"}))
	b.press(text)
}

func (b tab) expect(expression, want string) {
	b.t.Helper()
	if got, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")")); err != nil || got != want {
		b.t.Errorf("%s is %q (%v), want %q", expression, got, err, want)
	}
}

func (b tab) text(selector, want string) {
	b.t.Helper()
	b.expect(fmt.Sprintf("document.querySelector(%q).textContent", selector), want)
}

func (b tab) visible(selector string, want int) {
	b.t.Helper()
	b.expect(fmt.Sprintf("[...document.querySelectorAll(%q)].filter(e => e.getBoundingClientRect().width > 0).length", selector), fmt.Sprint(want))
}

// shoot saves a screenshot, if PEERAGE_SCREENSHOTS names a directory.
func (b tab) shoot(name string) {
	if dir := os.Getenv("PEERAGE_SCREENSHOTS"); dir != "" {
		if err := os.WriteFile(filepath.Join(dir, name+".png"), must(chromedp.Run(b.ctx, chromedp.CaptureScreenshot())), 0o644); err != nil {
			b.t.Fatal(err)
		}
	}
}

func TestPageByMouseAndKeyboard(t *testing.T) {
	browser := chromium(t)
	_, survey := example(t)
	b := open(t, browser, survey())
	b.shoot("map")
	b.text("#count", "11 VPCs, 11 links")
	b.visible(".wire", 11)
	b.expect("getComputedStyle(document.body).display", "grid") // the policy admits the page's own style
	b.expect(`document.head.appendChild(Object.assign(document.createElement("script"), {text: "document.title = 'ran'"})) && document.title`, "Peerage map")

	b.click(`[data-id="vpc-0b000001"]`)
	b.text("aside h2", "orders-db")
	b.visible("aside .row", 3)
	b.shoot("vpc")
	b.click("aside .row:last-child")
	b.text("aside h2", "orders-db ↔ analytics")
	b.expect(`/needs-approval.*peerage approve/.test(panel.textContent)`, "true")
	b.press(kb.Escape)
	b.click(`.badge.troubled rect[fill="#991b1b"]`)
	b.expect(`panel.textContent.includes("no table of vpc-0f000001 routes back")`, "true")
	b.shoot("link")

	b.press(kb.Escape)
	b.search("10.4.200.9")
	b.text("#count", "1 match")
	b.visible(".node", 3) // warehouse and its two neighbours
	b.press(kb.Enter)
	b.text("aside h2", "warehouse")
	b.press(kb.Tab + kb.Tab + kb.Enter)
	b.text("aside h2", "warehouse ↔ analytics")
	b.press(kb.Escape + kb.Escape)
	b.visible(".node", 13)
	b.press(kb.Enter) // the focus is back on the box
	b.text("aside h2", "warehouse")

	b.click(`#legend [data-state="connected"]`)
	b.visible(".wire", 4)
	b.search("nothing like this")
	b.visible("#empty", 1)
}

// large has 500 VPCs in 50 accounts. In each account, nine peer with the first; some ask another account in vain.
func large(t *testing.T) atlas.Map {
	org := sandbox.New(sandbox.Options{})
	var accounts []string
	for i := range 500 {
		account, name := fmt.Sprintf("1000000000%02d", i/10), fmt.Sprintf("team%02d-%d", i/10, i%10)
		tags := network.Tags{"peerage:peer": fmt.Sprintf("Name=team%02d-0", i/10)}
		if i%10 == 0 {
			accounts, tags = append(accounts, `"`+account+`"`), network.Tags{"peerage:allow": account}
		} else if i%50 == 1 {
			tags["peerage:peer:far"] = "100000000049/Name=team49-0"
		}
		if i == 437 {
			name = hostile
		}
		org.AddVPC(sandbox.VPCSpec{
			Account: network.Account(account), Region: []network.Region{"us-east-1", "eu-west-1"}[i%10/7], ID: network.ID(fmt.Sprintf("vpc-%08d", i)),
			CIDR: fmt.Sprintf("10.%d.%d.0/20", i/16, i%16*16), Name: name, Tags: tags, Bare: true,
		})
	}
	c := must(config.Parse([]byte(`{version: 1, hub: {account: "123456789012", region: us-east-1}, regions: [us-east-1, eu-west-1], accounts: [` + strings.Join(accounts, ",") + "]}")))
	return swept(t, org, c)()
}

func TestPageWith500VPCsAndAHostileName(t *testing.T) {
	b := open(t, chromium(t), large(t))
	b.shoot("large")
	b.text("#count", "500 VPCs, 460 links")
	b.visible(".node", 500)
	b.text("aside h2", "10 to look at")

	b.click(`[data-id="vpc-00000490"]`) // far down the page
	b.text("aside h2", "team49-0")
	b.visible("aside .row", 19)

	b.search("<IMG src")
	b.text("#count", "1 match")
	b.visible(".node", 2)
	b.visible(".wire", 1)
	b.text(".match bdi", hostile)
	b.click(".match")
	b.text("aside h2", hostile)
	b.shoot("hostile")
	b.expect(`[document.title, document.images.length, document.scripts.length]`, "Peerage map,0,3")
}

func TestPageWithNothingOnIt(t *testing.T) {
	c := must(config.Parse([]byte(`{version: 1, hub: {account: "123456789012", region: us-east-1}, accounts: ["123456789012"]}`)))
	b := open(t, chromium(t), swept(t, sandbox.New(sandbox.Options{}), c)())
	b.text("#count", "0 VPCs, 0 links")
	b.visible("#empty", 1)
}

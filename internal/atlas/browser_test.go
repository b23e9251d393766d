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
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/peerage/peerage/internal/atlas"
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

// made is when each page says that it was made.
var made = time.Date(2020, time.March, 4, 9, 30, 0, 0, time.UTC)

// newTab starts Chromium. The test fails if a page throws an error.
func newTab(t *testing.T) tab {
	options := []chromedp.ExecAllocatorOption{chromedp.ExecPath(chromium(t)), chromedp.Flag("no-sandbox", os.Geteuid() == 0)}
	for _, flag := range strings.Fields("headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update disable-sync hide-scrollbars") {
		options = append(options, chromedp.Flag(flag, true))
	}
	ctx, stop := context.WithTimeout(context.Background(), 3*time.Minute)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewContext(ctx)
	t.Cleanup(stop)
	b := tab{t, ctx}
	b.resize(1440, 900)
	const watch = `window.errors = []; addEventListener("error", e => errors.push(e.message)); addEventListener("unhandledrejection", e => errors.push(e.reason))`
	must(chromedp.Call(ctx, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: watch}))
	t.Cleanup(func() { b.expect("errors", "") })
	return b
}

// serve returns the address of a map's page, which may fetch nothing else.
func serve(t *testing.T, m atlas.Map, origin atlas.Origin) string {
	var html bytes.Buffer
	if err := m.HTML(&html, origin); err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/" && r.URL.Path != "/favicon.ico" {
			t.Errorf("the page fetched %s", r.URL)
		}
		http.ServeContent(w, r, "map.html", time.Time{}, bytes.NewReader(html.Bytes()))
	}))
	t.Cleanup(server.Close)
	return server.URL + "/"
}

func (b tab) open(m atlas.Map, origin atlas.Origin) {
	b.t.Helper()
	b.do(chromedp.Navigate(serve(b.t, m, origin)))
}

func (b tab) resize(width, height int64) { b.t.Helper(); b.do(chromedp.EmulateViewport(width, height)) }

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.t.Fatal(err)
	}
}

func (b tab) click(selector string) {
	b.t.Helper()
	b.visible(selector, 1)
	if b.t.Failed() {
		b.t.FailNow() // a click would wait for the element until the deadline
	}
	b.do(chromedp.Click(chromedp.CSS(selector)))
}
func (b tab) press(keys string) { b.t.Helper(); b.do(chromedp.KeyEvent(keys)) }

// search presses the shortcut as one key event, as a keyboard does, and types the text.
func (b tab) search(text string) {
	b.value("document.activeElement.blur()") // in the field itself, a slash is part of the query
	must(chromedp.Call(b.ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: "keyDown", Key: "/", Text: "/"}))
	b.press(text)
}

func (b tab) value(expression string) string {
	b.t.Helper()
	got, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	if err != nil {
		return err.Error()
	}
	return got
}

// expect tries for a while, because a move in the history and a copy finish later than the key that starts them.
func (b tab) expect(expression, want string) {
	b.t.Helper()
	for range 100 {
		if b.value(expression) == want {
			return
		}
		time.Sleep(20 * time.Millisecond)
	}
	b.t.Errorf("%s is %q, want %q", expression, b.value(expression), want)
}

// key is the selector of a box, a cell or a control.
func key(name string) string { return fmt.Sprintf("[data-key=%q]", name) }

func (b tab) focused(name string) { b.t.Helper(); b.expect("document.activeElement.dataset.key", name) }

// texts expects what all these elements say, joined by "|".
func (b tab) texts(selector, want string) {
	b.t.Helper()
	b.expect(fmt.Sprintf(`all(%q).map(e => e.textContent).join("|")`, selector), want)
}

// pasted returns what is on the clipboard, by pasting it into the search field.
func (b tab) pasted() string {
	b.t.Helper()
	b.search("")
	must(chromedp.Call(b.ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: "keyDown", Commands: []string{"paste"}}))
	return b.value("searchField.value")
}

// expectClearDrawing checks that a click can reach each box and each line, that no line runs over a box, and that nothing sticks out at the side.
func (b tab) expectClearDrawing() {
	b.t.Helper()
	b.expect(`(() => {
		const faults = [], stage = byId("stage"), scrolled = stage.scrollTop;
		const at = (x, y) => {
			stage.scrollTop += byId("board").getBoundingClientRect().y + y - stage.getBoundingClientRect().y - stage.clientHeight / 2;
			const board = byId("board").getBoundingClientRect();
			return document.elementsFromPoint(board.x + x, board.y + y);
		};
		for (const box of all(".node")) {
			if (!box.contains(at(box.offsetLeft + 70, box.offsetTop + 30)[0])) faults.push(box.dataset.key + " is covered");
		}
		for (const line of all(".wire .hit")) {
			const id = line.parentNode.dataset.id, found = [];
			for (let d = 4; d < line.getTotalLength() - 4; d += 12) found.push(at(line.getPointAtLength(d).x, line.getPointAtLength(d).y));
			if (!found.some(([top]) => top?.parentNode.dataset?.id === id)) faults.push(id + " cannot be clicked");
			if (found.flat().some(e => e.matches(".node"))) faults.push(id + " runs over a box");
		}
		if (stage.scrollWidth > stage.clientWidth || document.documentElement.scrollWidth > innerWidth) faults.push("the page is too wide");
		stage.scrollTop = scrolled;
		return faults;
	})()`, "")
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

// paste puts a whole text in the search field at once.
func (b tab) paste(text string) {
	b.search("")
	must(chromedp.Call(b.ctx, input.InsertText, input.InsertTextParams{Text: text}))
}

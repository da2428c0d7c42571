//go:build browser

package monitor

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/launcher"
	"github.com/go-rod/rod/lib/proto"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// tab is a page of a Chromium of its own. What does not come to pass within patience fails the test.
type tab struct {
	*rod.Page
	t *testing.T
}

func openBrowser(t *testing.T) tab {
	chromium, err := exec.LookPath("chromium")
	require.NoError(t, err, "the browser tests need Chromium on PATH")
	launch := launcher.New().Bin(chromium).Leakless(false).NoSandbox(os.Geteuid() == 0).
		Set("disable-gpu").Set("disable-quic").Set("no-first-run").Set("disable-background-networking").
		Set("disable-component-update").Set("disable-sync").
		Delete("disable-site-isolation-trials").Delete("disable-features") // as in a user's browser
	address, err := launch.Launch()
	require.NoError(t, err)
	t.Cleanup(func() { launch.Kill(); launch.Cleanup() })
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	browser := rod.New().ControlURL(address).Context(ctx).WithPanic(func(v any) {
		t.Fatalf("%v\n%s", v, debug.Stack())
	}).MustConnect()
	return tab{browser.MustPage().MustSetViewport(1440, 860, 1, false), t}
}

// logIn opens the monitor. From then on an exception, or anything that the page's policy has to block, fails the test.
func logIn(f *fixture) tab {
	p := openBrowser(f.T)
	go p.EachEvent(
		func(e *proto.RuntimeExceptionThrown) {
			f.Errorf("the page threw %s", e.ExceptionDetails.Exception.Description)
		},
		func(e *proto.LogEntryAdded) {
			if e.Entry.Source == proto.LogLogEntrySourceSecurity {
				f.Errorf("the browser says: %s", e.Entry.Text)
			}
		})()
	p.MustNavigate(f.URL())
	p.MustElement("#login-user").MustInput("tutti")
	p.MustElement("#login-password").MustInput("wrong").MustType(input.Enter)
	p.MustElementR(".problem", "password authentication failed")
	p.MustElement("#login-password").MustSelectAllText().MustInput(password).MustType(input.Enter)
	p.MustElement("#history > *")
	return p
}

// awaitText waits until an element has a text. Unlike MustElementR it looks into SVG.
func (p tab) awaitText(selector, text string) {
	p.MustWait(`(selector, text) => [...document.querySelectorAll(selector)].some(e => e.textContent.includes(text))`,
		selector, text)
}

// rowsAbove waits until the first link shows more rows than so many, and returns them.
func (p tab) rowsAbove(rows int) int {
	const shown = `Number(document.querySelector(".link .rows")?.textContent.replaceAll(",", ""))`
	return p.MustWait(`rows => `+shown+` > rows`, rows).MustEval(`() => ` + shown).Int()
}

func TestBrowserWatchesAndCancelsAJob(t *testing.T) {
	f := start(t, Options{})
	p := logIn(f)
	id, ended := f.begin("tutti", endless)
	p.MustElementR("#running a", "pg_sleep").MustClick()
	rows := p.rowsAbove(p.rowsAbove(p.rowsAbove(0)))
	p.awaitText(".link.flowing", "/s")
	p.MustElement(".stage.slowest")

	p.MustElement("#cancel").MustClick()
	p.MustElement(".job-summary .state.canceled")
	assert.ErrorContains(t, <-ended, "57014")

	p.MustElement("#to-jobs").MustClick()
	p.MustElementR("#running", "No job is running")
	p.MustElement(`#history tr[data-key="` + id + `"]:has(.canceled) a`).MustClick()
	p.MustElementR(".problem", "canceling statement due to user request")
	p.rowsAbove(rows - 1)
	assert.False(t, p.MustElement("#cancel").MustVisible())

	p.MustReload().MustElement(".stage")
	f.run("ALTER ROLE tutti PASSWORD 'another'")
	p.MustElement("#to-jobs").MustClick()
	p.MustElement("#login-user")
}

func TestBrowserKeepsMarkupAsText(t *testing.T) {
	const markup = `<img src=x onerror=alert(1)><i id=made></i>`
	f := start(t, Options{})
	f.run(strings.ReplaceAll(`CREATE TABLE "@" ("@" text PRIMARY KEY); INSERT INTO "@" VALUES ('@')`, "@", markup))
	f.run(fmt.Sprintf(`CREATE USER "%s" SUPERUSER PASSWORD 'secret'`, markup))
	_, err := f.connect(markup).Exec(t.Context(),
		strings.ReplaceAll(`SET application_name = '@'; SELECT "@"::int FROM "@"`, "@", markup)).ReadAll()
	require.Error(t, err)

	p := logIn(f)
	asText := func(selectors ...string) {
		t.Helper()
		for _, selector := range selectors {
			p.awaitText(selector, markup)
		}
		assert.False(t, p.MustHas("main img, #made"))
	}
	asText("#history .statement", "#history .name:not(.optional)", "#history .name.optional")
	p.MustElement("#history a").MustClick()
	p.MustElement(".stage.source").MustClick()
	asText(".stage title", "#stage h2", "#statement", "#reasons", ".problem", ".job-summary")
	p.MustElement("#to-data-sets").MustClick()
	asText("#data-sets b", "#data-sets code")
}

func TestBrowserLetsNoOtherSiteCancel(t *testing.T) {
	f := start(t, Options{})
	p := logIn(f)
	id, _ := f.begin("tutti", endless)
	cancel := f.URL() + "/api/jobs/" + id + "/cancel"
	// The other site is even told the key.
	key := p.MustEval(`() => localStorage.getItem("tutti-key")`).Str()
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprintf(w, `<!doctype html><form method="post" action="%s"><button>Win a prize</button></form>`,
			cancel)
	}))
	defer site.Close()

	other := p.Browser().MustPage()
	// On another port it is the same site to cookies, and under another name it is not.
	for _, address := range []string{site.URL, strings.Replace(site.URL, "127.0.0.1", "localhost", 1)} {
		outcomes := other.MustNavigate(address).MustWaitLoad().MustEval(`async (url, key) => {
			const send = (options) => fetch(url, { method: "POST", credentials: "include", ...options })
				.then(r => r.type, () => "blocked");
			return [await send({ mode: "no-cors" }), await send({ headers: { "Tutti-Key": key } })].join();
		}`, cancel, key).Str()
		assert.Equal(t, "blocked,blocked", outcomes)
		other.MustElement("button").MustClick()
		other.MustElementR("body", "cross-origin request")
		assert.Equal(t, "running", f.state(id))
	}

	p.MustActivate().MustElementR("#running a", "pg_sleep").MustClick()
	p.MustElement("#cancel").MustWaitVisible().MustClick()
	p.MustElement(".job-summary .state.canceled")
}

func TestBrowserShowsALongJobByKeyboard(t *testing.T) {
	f := start(t, Options{})
	query := "SELECT n FROM generate_series(1, 10) n"
	for range 12 {
		query = "SELECT n FROM (" + query + " ORDER BY -n LIMIT 9) JOIN t USING (n)"
	}
	f.run("CREATE TABLE t AS SELECT generate_series(1, 10) n;" + query)
	p := logIn(f)
	p.MustElement("#history a").MustClick()
	const boxes = `[...document.querySelectorAll(".stage .box")].map(e => e.getBoundingClientRect())`
	const allInSight = `() => {
		const frame = document.querySelector(".canvas svg").getBoundingClientRect();
		return ` + boxes +
		`.every(b => b.left >= frame.left && b.right <= frame.right && b.top >= frame.top && b.bottom <= frame.bottom);
	}`
	first := p.MustElement(".stage .box")
	p.MustWait(allInSight)
	assert.False(t, p.MustEval(`() => `+boxes+`.some((a, i, all) =>
		all.slice(0, i).some(b => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom))`).
		Bool(), "stages overlap")
	fitted := first.MustShape().Box()
	assert.Greater(t, fitted.Width, 80.0, "too small to read")

	p.MustElement(".canvas svg").MustType(input.Equal, input.Equal)
	assert.False(t, p.MustEval(allInSight).Bool())
	p.Keyboard.MustType(input.Digit0, input.ArrowLeft)
	assert.Greater(t, first.MustShape().Box().X, fitted.X)
	p.Keyboard.MustType(input.Tab)
	p.MustWait(`() => document.activeElement.matches(".stage.chosen") &&
		document.activeElement.ariaLabel.includes(document.querySelector("#stage h2").firstChild.textContent)`)
	p.MustElement("#fit").MustClick()
	p.MustWait(allInSight)
}

func TestBrowserMarksSkew(t *testing.T) {
	f := start(t, Options{})
	f.run(
		"SET apt_force_parallel = on; SELECT max(r) FROM (SELECT rank() OVER (PARTITION BY n / 1000000 " +
			"ORDER BY n % 10) r FROM generate_series(1, 300000) n)")
	p := logIn(f)
	p.MustElement("#history a").MustClick()
	p.awaitText(".stage.skewed", "skew 2.0×")
}

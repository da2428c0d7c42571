package monitor

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/physical/explain"
	"github.com/tutti-sql/tutti/session"
)

// client does what the page does.
type client struct {
	*fixture
	http http.Client
	key  string
}

func (f *fixture) newClient() *client {
	jar, err := cookiejar.New(nil)
	require.NoError(f, err)
	return &client{fixture: f, http: http.Client{Jar: jar, Transport: &http.Transport{DisableKeepAlives: true}}}
}

type answer struct {
	status int
	header http.Header
	body   string
}

// send takes a request such as "GET /healthz", and the names and values of its headers.
func (c *client) send(line, body string, headers ...string) answer {
	method, path, _ := strings.Cut(line, " ")
	request, err := http.NewRequest(method, c.URL()+path, strings.NewReader(body))
	require.NoError(c, err)
	request.Header.Set(keyHeader, c.key)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := c.http.Do(request)
	require.NoError(c, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(c, err)
	return answer{response.StatusCode, response.Header, string(text)}
}

func (c *client) status(line string, headers ...string) int {
	return c.send(line, "", headers...).status
}

func (c *client) tryLogIn(user, password string) answer {
	a := c.send("POST /api/login", fmt.Sprintf(`{"user": %q, "password": %q}`, user, password))
	c.key = decode[struct{ Key string }](c, a).Key
	return a
}

func (f *fixture) as(user string) *client {
	c := f.newClient()
	require.Equal(f, http.StatusOK, c.tryLogIn(user, password).status, user)
	return c
}

func decode[T any](t require.TestingT, a answer) (value T) {
	require.NoError(t, json.Unmarshal([]byte(a.body), &value), a.body)
	return value
}

func TestLogIn(t *testing.T) {
	f := start(t, Options{})
	f.run(
		`CREATE ROLE nologin PASSWORD 'secret'; CREATE USER expired PASSWORD 'secret' VALID UNTIL '2001-01-01';
			CREATE USER nopassword;
		CREATE USER nowhere PASSWORD 'secret'; CREATE USER barred PASSWORD 'secret' CONNECTION LIMIT 0;
		CREATE USER costly PASSWORD 'SCRAM-SHA-256$999999999:c2FsdA==$` + strings.Repeat("A",
			43) + "=:" + strings.Repeat("A", 43) + `=';
		REVOKE CONNECT ON DATABASE tutti FROM PUBLIC;
		GRANT CONNECT ON DATABASE tutti TO nologin, expired, nopassword, barred, costly`)
	c := f.newClient()
	for _, line := range []string{
		"GET /api/role", "GET /api/jobs", "GET /api/jobs/1", "POST /api/jobs/1/cancel", "GET /api/data-sets",
	} {
		assert.Equal(t, http.StatusUnauthorized, c.status(line), line)
	}
	for _, user := range []string{"nologin", "expired", "nopassword", "nowhere", "barred", "costly"} {
		assert.Equal(t, http.StatusUnauthorized, c.tryLogIn(user, password).status, user)
	}
	assert.Equal(t, strings.Replace(c.tryLogIn("nobody", "wrong").body, "nobody", "tutti", 1),
		c.tryLogIn("tutti", "wrong").body)
	assert.Equal(t, http.StatusBadRequest,
		c.send("POST /api/login", `{"user": "`+strings.Repeat("x", maxLoginBytes)+`"}`).status)

	cookie := c.tryLogIn("tutti", password).header.Get("Set-Cookie")
	assert.Contains(t, cookie, "HttpOnly; SameSite=Strict")
	assert.JSONEq(t, `{"user": "tutti", "databases": ["tutti"]}`, c.send("GET /api/role", "").body)
	assert.Equal(t, http.StatusUnauthorized, c.status("GET /api/role", keyHeader, ""), "the cookie alone")
	assert.Equal(t, http.StatusUnauthorized, f.newClient().status("GET /api/role", keyHeader, c.key), "the key alone")
	c.status("POST /api/logout")
	assert.Equal(t, http.StatusUnauthorized, c.status("GET /api/role", "Cookie", strings.Split(cookie, ";")[0]))
}

func TestWhatEndsALogIn(t *testing.T) {
	f := start(t, Options{})
	for _, change := range []string{
		"DROP ROLE ann", "DROP ROLE ann; CREATE USER ann PASSWORD 'secret'", "ALTER ROLE ann PASSWORD 'new'",
		"ALTER ROLE ann PASSWORD NULL",
		"ALTER ROLE ann NOLOGIN", "ALTER ROLE ann VALID UNTIL '2001-01-01'",
	} {
		f.run("DROP ROLE IF EXISTS ann; CREATE USER ann PASSWORD 'secret'")
		ann := f.as("ann")
		require.Equal(t, http.StatusOK, ann.status("GET /api/jobs"))
		f.run(change)
		assert.Equal(t, http.StatusUnauthorized, ann.status("GET /api/jobs"), change)
	}

	oldest, second := f.as("tutti"), f.as("tutti")
	for range loginsPerUser - 1 {
		f.logins.start(httptest.NewRecorder(), "tutti", nil)
	}
	assert.Equal(t, http.StatusUnauthorized, oldest.status("GET /api/jobs"))
	assert.Equal(t, http.StatusOK, second.status("GET /api/jobs"))
	f.logins.mu.Lock()
	f.logins.open[0].expires = time.Now()
	f.logins.mu.Unlock()
	assert.Equal(t, http.StatusUnauthorized, second.status("GET /api/jobs"))
}

func TestFailedLogInsAreLimited(t *testing.T) {
	a, now := newAttempts(), time.Now()
	allowed := func(remote string, at time.Time) bool { _, ok := a.begin(remote, at); return ok }
	for range 2 * attemptBurst {
		succeeded, ok := a.begin("192.0.2.1:1", now)
		require.True(t, ok)
		succeeded()
	}
	for _, remote := range []string{"192.0.2.1:%d", "[2001:db8::%d]:1", "127.0.0.%d:1"} {
		for i := range attemptBurst + 1 {
			assert.Equal(t, i < attemptBurst, allowed(fmt.Sprintf(remote, i+1), now), remote)
		}
	}
	assert.True(t, allowed("192.0.2.1:1", now.Add(attemptInterval+time.Millisecond)))
	assert.False(t, allowed("192.0.2.1:1", now.Add(attemptInterval+time.Millisecond)))

	f := start(t, Options{})
	for range attemptBurst {
		f.attempts.begin("127.0.0.1:1", now.Add(time.Hour))
	}
	assert.Equal(t, http.StatusTooManyRequests, f.newClient().tryLogIn("tutti", password).status)
}

func TestWhoSeesAndCancels(t *testing.T) {
	f := start(t, Options{})
	f.run(
		`CREATE USER ann PASSWORD 'secret'; CREATE USER bob PASSWORD 'secret';
			CREATE USER member PASSWORD 'secret' IN ROLE ann;
		CREATE USER reader PASSWORD 'secret' IN ROLE pg_monitor;
		CREATE USER keeper PASSWORD 'secret' IN ROLE pg_monitor, pg_signal_backend`)
	for _, c := range []struct {
		owner, visitor string
		readsSettings  bool
		cancel         int
	}{
		{"ann", "ann", true, http.StatusOK},
		{"ann", "member", true, http.StatusOK},
		{"ann", "tutti", true, http.StatusOK},
		{"ann", "keeper", false, http.StatusOK},
		{"ann", "reader", false, http.StatusForbidden},
		{"tutti", "keeper", false, http.StatusForbidden},
		{"ann", "bob", false, http.StatusNotFound},
		{"member", "ann", false, http.StatusNotFound},
	} {
		id, ended := f.begin(c.owner, endless)
		visitor, sees := f.as(c.visitor), c.cancel != http.StatusNotFound
		listed := decode[struct{ Running []session.Job }](t, visitor.send("GET /api/jobs?find=PG_SLEEP", "")).Running
		shown := visitor.send("GET /api/jobs/"+id, "")
		assert.Equal(t, sees, len(listed) == 1, c)
		assert.Equal(t, sees, shown.status == http.StatusOK, c)
		assert.Equal(t, c.readsSettings, strings.Contains(shown.body, `"settings"`), c)
		assert.Equal(t, c.cancel == http.StatusOK, decode[session.Job](t, shown).MayCancel, c)
		require.Equal(t, c.cancel, visitor.status("POST /api/jobs/"+id+"/cancel"), c)
		if c.cancel != http.StatusOK {
			assert.Equal(t, "running", f.state(id), c)
			visitor = f.as("tutti")
			require.Equal(t, http.StatusOK, visitor.status("POST /api/jobs/"+id+"/cancel"))
		}
		assert.ErrorContains(t, <-ended, "57014", c)
		assert.Equal(t, http.StatusConflict, visitor.status("POST /api/jobs/"+id+"/cancel"), c)
	}
}

func TestGraph(t *testing.T) {
	f := start(t, Options{})
	f.run("CREATE TABLE t AS SELECT n FROM generate_series(1, 10000) n")
	c := f.as("tutti")
	graphOf := func(script string) *explain.Graph {
		f.run(script)
		return decode[struct{ Graph *explain.Graph }](t,
			c.send("GET /api/jobs/"+f.run("SELECT max(id) FROM apt.jobs"), "")).Graph
	}
	graph := graphOf(
		"SET apt_force_spill = on; WITH a AS MATERIALIZED (SELECT DISTINCT n % 6000 AS n FROM t) " +
			"SELECT n FROM a UNION ALL SELECT -n FROM a ORDER BY 1")
	rowsFrom, spilled := map[string][]int64{}, int64(0)
	for _, link := range graph.Links {
		from := graph.Stages[link.From]
		rowsFrom[from.Kind], spilled = append(rowsFrom[from.Kind], link.Rows), spilled+from.Actual.SpilledBytes
	}
	assert.Equal(t, []int64{6000, 6000}, rowsFrom[new(physical.Copy).Kind()])
	assert.Equal(t, []int64{12000}, rowsFrom[new(physical.Sort).Kind()])
	assert.Positive(t, spilled)
	assert.NotEmpty(t, graph.Decisions)
	assert.Nil(t, graphOf("SET apt_no_jobmon = on; TABLE t"))
	assert.Equal(t, http.StatusNotFound, c.status("GET /api/jobs/none"))
}

func TestDataSets(t *testing.T) {
	f := start(t, Options{})
	f.run(`CREATE USER ann PASSWORD 'secret'; CREATE TABLE hidden (n int); CREATE TABLE shown (k int PRIMARY KEY);
		INSERT INTO shown SELECT generate_series(1, 5); GRANT SELECT ON shown TO ann`)
	f.run("CREATE DATABASE closed")
	f.run("REVOKE CONNECT ON DATABASE closed FROM PUBLIC")
	ann := f.as("ann")
	sets := decode[[]session.DataSet](t, ann.send("GET /api/data-sets?database=tutti", ""))
	require.Len(t, sets, 1)
	assert.Equal(t,
		f.run(
			"SELECT concat_ws(' ', table_name, partition_by, sort_by, rows, bytes) FROM apt.data_sets "+
				"WHERE table_name = 'shown'"),
		fmt.Sprintf("shown range(k) k 5 %d", sets[0].Bytes))
	assert.Equal(t, session.DataSet{
		Schema: "public", Name: "shown", PartitionBy: "range(k)", SortBy: "k", Sorted: sets[0].Sorted,
		Segments: sets[0].Segments, Rows: 5, Bytes: sets[0].Bytes,
	}, sets[0])
	assert.Equal(t, http.StatusNotFound, ann.status("GET /api/data-sets?database=closed"))
}

func TestGuard(t *testing.T) {
	f := start(t, Options{Names: []string{"tutti.internal"}})
	c := f.as("tutti")
	for host, want := range map[string]int{
		"localhost:1": http.StatusOK, "[::1]:1": http.StatusOK, "Tutti.Internal": http.StatusOK,
		"rebound.example": http.StatusMisdirectedRequest, "localhost.example:1": http.StatusMisdirectedRequest,
	} {
		assert.Equal(t, want, c.status("GET /metrics", "Host", host), host)
	}
	for _, line := range []string{"POST /api/jobs/1/cancel", "POST /api/login", "POST /api/logout"} {
		assert.Equal(t, http.StatusForbidden, c.status(line, "Sec-Fetch-Site", "same-site"), line)
		assert.Equal(t, http.StatusForbidden, c.status(line, "Origin", "http://127.0.0.1:1"), line)
	}
	page := c.send("GET /", "")
	assert.Contains(t, page.body, "<title>Tutti</title>")
	assert.Contains(t, page.header.Get("Content-Security-Policy"), "default-src 'none'")
}

func TestTLS(t *testing.T) {
	lender := httptest.NewTLSServer(nil) // of a certificate for example.com, and a client that trusts it
	lender.Close()
	certificate := lender.TLS.Certificates[0]
	certificate.Leaf = lender.Certificate()
	c := start(t, Options{Certificate: &certificate}).newClient()
	c.http.Transport = lender.Client().Transport
	assert.Contains(t, c.tryLogIn("tutti", password).header.Get("Set-Cookie"), "Secure")
	assert.Equal(t, http.StatusOK, c.status("GET /healthz", "Host", "example.com"))
	assert.Equal(t, http.StatusMisdirectedRequest, c.status("GET /healthz", "Host", "example.org"))
}

func TestMetricsAndHealth(t *testing.T) {
	f := start(t, Options{})
	f.run("CREATE TABLE confidential AS SELECT generate_series(1, 7)")
	_, err := f.connect("tutti").Exec(t.Context(), "SELECT 1 / (generate_series - 7) FROM confidential").ReadAll()
	require.Error(t, err)
	c := f.newClient()
	metrics := c.send("GET /metrics", "").body
	for _, line := range []string{
		`tutti_jobs_total{outcome="finished"} 1`, `tutti_jobs_total{outcome="failed"} 1`,
		`tutti_jobs_total{outcome="canceled"} 0`,
		"tutti_job_rows_total 7", "tutti_job_duration_seconds_count 2", "tutti_jobs_running 0",
	} {
		assert.Contains(t, metrics, "\n"+line+"\n")
	}
	assert.NotContains(t, metrics, "confidential")
	assert.Equal(t, "ok\n", c.send("GET /healthz", "").body)
}

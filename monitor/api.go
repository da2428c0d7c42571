package monitor

import (
	"encoding/json"
	"log/slog"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/physical/explain"
	"github.com/tutti-sql/tutti/session"
)

const (
	maxLoginBytes = 8 << 10
	// A list has at most listedJobs that have ended, and listedBytes of each statement.
	listedJobs  = 200
	listedBytes = 300
)

// statuses are those of the errors that a request can bring on itself.
var statuses = map[sqlerr.Code]int{
	sqlerr.InsufficientPrivilege:        http.StatusForbidden,
	sqlerr.UndefinedObject:              http.StatusNotFound,
	sqlerr.InvalidCatalogName:           http.StatusNotFound,
	sqlerr.ObjectNotInPrerequisiteState: http.StatusConflict,
}

func reply(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the client may have gone
}

func refuse(w http.ResponseWriter, status int, message string) {
	reply(w, status, map[string]string{"error": message})
}

func (m *Monitor) logIn(w http.ResponseWriter, r *http.Request) {
	var given struct{ User, Password string }
	if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxLoginBytes)).Decode(&given); err != nil {
		refuse(w, http.StatusBadRequest, "a log-in is a JSON object with a user and a password")
		return
	}
	succeeded, ok := m.attempts.begin(r.RemoteAddr, time.Now())
	if !ok {
		w.Header().Set("Retry-After", strconv.Itoa(int(attemptInterval.Seconds())))
		refuse(w, http.StatusTooManyRequests, "too many failed log-ins; wait a few seconds")
		return
	}
	visitor, err := m.engine.Visit(given.User, given.Password)
	if err == nil {
		_, err = visitor.View()
	}
	if err != nil {
		slog.Info("monitor log-in failed", "client", r.RemoteAddr, "error", err)
		refuse(w, http.StatusUnauthorized, sqlerr.From(err).Message)
		return
	}
	succeeded()
	reply(w, http.StatusOK, map[string]string{"key": m.logins.start(w, given.User, visitor)})
}

func (m *Monitor) logOut(w http.ResponseWriter, r *http.Request) {
	m.logins.end(w, r)
	reply(w, http.StatusOK, struct{}{})
}

// private answers with what a function returns for the role that is logged in.
func (m *Monitor) private(answer func(*session.View, *http.Request) (any, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		visitor := m.logins.visitor(r)
		if visitor == nil {
			refuse(w, http.StatusUnauthorized, "not logged in")
			return
		}
		view, err := visitor.View()
		if err != nil {
			m.logins.end(w, r)
			refuse(w, http.StatusUnauthorized, sqlerr.From(err).Message)
			return
		}
		body, err := answer(view, r)
		if err == nil {
			reply(w, http.StatusOK, body)
		} else if failure := sqlerr.From(err); statuses[failure.Code] != 0 {
			refuse(w, statuses[failure.Code], failure.Message)
		} else {
			slog.Error("monitor request failed", "path", r.URL.Path, "error", err)
			refuse(w, http.StatusInternalServerError, "internal error; see the server's log")
		}
	}
}

func role(view *session.View, _ *http.Request) (any, error) {
	return map[string]any{"user": view.User, "databases": view.Databases}, nil
}

// jobs lists those whose statement, user or application has the text in the parameter "find".
func jobs(view *session.View, r *http.Request) (any, error) {
	find := strings.ToLower(r.URL.Query().Get("find"))
	has := func(text string) bool { return find == "" || strings.Contains(strings.ToLower(text), find) }
	running, ended := []session.Job{}, []session.Job{}
	for _, j := range view.Jobs() {
		if !slices.ContainsFunc([]string{j.Statement, j.User, j.Application}, has) {
			continue
		}
		j.Statement = strings.ToValidUTF8(j.Statement[:min(len(j.Statement), listedBytes)], "")
		if j.State == "running" {
			running = append(running, j)
		} else if len(ended) < listedJobs {
			ended = append(ended, j)
		}
	}
	return map[string][]session.Job{"running": running, "ended": ended}, nil
}

func job(view *session.View, r *http.Request) (any, error) {
	found, graph, err := view.Job(jobID(r))
	return struct {
		session.Job
		Graph *explain.Graph `json:"graph"`
	}{found, graph}, err
}

func cancel(view *session.View, r *http.Request) (any, error) {
	err := view.Cancel(jobID(r))
	if err == nil {
		slog.Info("job canceled from the monitor", "job", jobID(r), "user", view.User)
	}
	return struct{}{}, err
}

// jobID is 0, which no job has, if the path has no number.
func jobID(r *http.Request) int64 {
	id, _ := strconv.ParseInt(r.PathValue("id"), 10, 64)
	return id
}

func dataSets(view *session.View, r *http.Request) (any, error) {
	return view.DataSets(r.URL.Query().Get("database"))
}

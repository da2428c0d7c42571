package monitor

import (
	"encoding/json"
	"log/slog"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/physical/explain"
	"github.com/tutti-sql/tutti/session"
)

// A list has at most listedJobs that have ended, and listedBytes of each statement.
const listedJobs, listedBytes = 200, 300

func reply(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the client may have gone
}

func refuse(w http.ResponseWriter, status int, message string) {
	reply(w, status, map[string]string{"error": message})
}

func describeRole(view *session.View, _ *http.Request) (any, error) {
	return map[string]any{"user": view.User, "databases": view.Databases}, nil
}

// listJobs lists those whose statement, user or application has the text in the parameter "find".
func listJobs(view *session.View, r *http.Request) (any, error) {
	find := strings.ToLower(r.URL.Query().Get("find"))
	has := func(text string) bool { return find == "" || strings.Contains(strings.ToLower(text), find) }
	running, ended := []session.Job{}, []session.Job{}
	for _, j := range view.Jobs() {
		if !slices.ContainsFunc([]string{j.Statement, j.User, j.Application}, has) {
			continue
		}
		j.Statement = format.Clip(j.Statement, listedBytes)
		if j.State == "running" {
			running = append(running, j)
		} else if len(ended) < listedJobs {
			ended = append(ended, j)
		}
	}
	return map[string][]session.Job{"running": running, "ended": ended}, nil
}

func describeJob(view *session.View, r *http.Request) (any, error) {
	found, graph, err := view.Job(jobID(r))
	return struct {
		session.Job
		Graph *explain.Graph `json:"graph"`
	}{found, graph}, err
}

func cancelJob(view *session.View, r *http.Request) (any, error) {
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

func listDataSets(view *session.View, r *http.Request) (any, error) {
	return view.DataSets(r.URL.Query().Get("database"))
}

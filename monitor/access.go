package monitor

import (
	"encoding/json"
	"log/slog"
	"net/http"
	"strconv"
	"time"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/session"
)

const maxLoginBytes = 8 << 10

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

// statuses are those of the errors that a request can bring on itself.
var statuses = map[sqlerr.Code]int{
	sqlerr.InsufficientPrivilege:        http.StatusForbidden,
	sqlerr.UndefinedObject:              http.StatusNotFound,
	sqlerr.InvalidCatalogName:           http.StatusNotFound,
	sqlerr.ObjectNotInPrerequisiteState: http.StatusConflict,
}

package monitor

import (
	"crypto/rand"
	"crypto/sha256"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/tutti-sql/tutti/session"
)

const (
	loginLifetime = 12 * time.Hour
	// loginsPerUser is how many browsers may be logged in under one name. One more ends the oldest.
	loginsPerUser = 32
	keyHeader     = "Tutti-Key"
)

// logins are the browsers that have logged in. Each proves it with two secrets: a cookie, which
// scripts cannot read, and a key in a header, which other ports of the host are not sent.
type logins struct {
	cookie string
	secure bool

	mu   sync.Mutex
	open []login // oldest first
}

type login struct {
	proof   proof
	user    string
	visitor *session.Visitor
	expires time.Time
}

// proof is a hash of both secrets, so that the time a comparison takes tells nothing of them.
type proof [sha256.Size]byte

func proofOf(token, key string) proof { return sha256.Sum256([]byte(token + " " + key)) }

func newLogins(cookie string, secure bool) *logins { return &logins{cookie: cookie, secure: secure} }

// start sets the cookie and returns the key.
func (l *logins) start(w http.ResponseWriter, user string, visitor *session.Visitor) (key string) {
	token, key, now := rand.Text(), rand.Text(), time.Now()
	l.setCookie(w, token, int(loginLifetime.Seconds()))
	l.mu.Lock()
	defer l.mu.Unlock()
	l.open = append(l.open, login{proofOf(token, key), user, visitor, now.Add(loginLifetime)})
	newer := 0
	for i, old := range slices.Backward(l.open) {
		if old.user == user {
			newer++
		}
		if old.user == user && newer > loginsPerUser || now.After(old.expires) {
			l.open = slices.Delete(l.open, i, i+1)
		}
	}
	return key
}

// visitor returns nil unless the request comes from a browser that is logged in.
func (l *logins) visitor(r *http.Request) *session.Visitor {
	l.mu.Lock()
	defer l.mu.Unlock()
	if i := slices.IndexFunc(l.open, l.provedBy(r)); i >= 0 && time.Now().Before(l.open[i].expires) {
		return l.open[i].visitor
	}
	return nil
}

func (l *logins) end(w http.ResponseWriter, r *http.Request) {
	l.setCookie(w, "", -1)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.open = slices.DeleteFunc(l.open, l.provedBy(r))
}

func (l *logins) provedBy(r *http.Request) func(login) bool {
	var token string
	if cookie, err := r.Cookie(l.cookie); err == nil {
		token = cookie.Value
	}
	given := proofOf(token, r.Header.Get(keyHeader))
	return func(open login) bool { return open.proof == given }
}

func (l *logins) setCookie(w http.ResponseWriter, token string, maxAge int) {
	http.SetCookie(w, &http.Cookie{
		Name: l.cookie, Value: token, Path: "/", MaxAge: maxAge, HttpOnly: true, Secure: l.secure,
		SameSite: http.SameSiteStrictMode,
	})
}

package session

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"regexp"
	"strconv"
	"time"

	"github.com/xdg-go/scram"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// These are PostgreSQL's choices.
const (
	scramIterations = 4096
	saltBytes       = 16
)

// The forms in which clients send a password that they have hashed themselves.
var (
	scramVerifier = regexp.MustCompile(`^SCRAM-SHA-256\$(\d{1,9}):([^$]+)\$([^:]+):(.+)$`)
	md5Verifier   = regexp.MustCompile(`^md5[0-9a-f]{32}$`)
)

// verifier is what is stored of a password: enough to check it, not to log in.
type verifier struct {
	Iterations                 int
	Salt, StoredKey, ServerKey []byte
}

func newVerifier(password string) (verifier, error) {
	salt := make([]byte, saltBytes)
	_, _ = rand.Read(salt) // never fails
	return saltedVerifier(password, salt, scramIterations)
}

func saltedVerifier(password string, salt []byte, iterations int) (verifier, error) {
	client, err := scram.SHA256.NewClient("", password, "")
	if err != nil {
		// Clients use a password as it is if SASLprep refuses it.
		client, err = scram.SHA256.NewClientUnprepped("", password, "")
	}
	var keys scram.StoredCredentials
	if err == nil {
		keys, err = client.GetStoredCredentialsWithError(scram.KeyFactors{Salt: string(salt), Iters: iterations})
	}
	if err != nil {
		return verifier{}, errors.New("could not hash the password") // the library's error may quote it
	}
	return verifier{iterations, salt, keys.StoredKey, keys.ServerKey}, nil
}

// parseVerifier reports false if the text is not a verifier, and so is a password.
func parseVerifier(text string) (v verifier, ok bool) {
	parts := scramVerifier.FindStringSubmatch(text)
	if parts == nil {
		return v, false
	}
	v.Iterations, _ = strconv.Atoi(parts[1]) // it has only a few digits
	for i, field := range []*[]byte{&v.Salt, &v.StoredKey, &v.ServerKey} {
		var err error
		if *field, err = base64.StdEncoding.DecodeString(parts[i+2]); err != nil {
			return v, false
		}
	}
	return v, v.Iterations > 0 && len(v.StoredKey) == sha256.Size && len(v.ServerKey) == sha256.Size
}

// setPassword removes the role's password if the new one is empty.
func (r *roleSet) setPassword(role catalog.ID, password string) (err error) {
	switch v, hashed := parseVerifier(password); {
	case password == "":
		delete(r.Verifiers, role)
	case md5Verifier.MatchString(password):
		return sqlerr.Unsupported("an MD5 password")
	case hashed:
		r.Verifiers[role] = v
	default:
		r.Verifiers[role], err = newVerifier(password)
	}
	return err
}

// verifierOf reports false if there is no such user, or it has no password that is still valid.
func (r *roleSet) verifierOf(user string) (verifier, bool) {
	role := r.Named(user)
	if role == nil || !role.ValidUntil.IsZero() && time.Now().After(role.ValidUntil) {
		return verifier{}, false
	}
	v, found := r.Verifiers[role.ID]
	return v, found
}

// HasPassword reports whether the user has a password that is valid.
func (e *Engine) HasPassword(user string) bool {
	_, found := e.roles.latest.Load().verifierOf(user)
	return found
}

// SetPassword stores a SCRAM-SHA-256 verifier of the user's password, which does not expire.
func (e *Engine) SetPassword(user, password string) (err error) {
	changed := e.roles.latest.Load().clone()
	role := changed.Named(user)
	if role == nil || password == "" {
		return errors.New("a password needs a user, and may not be empty")
	}
	role.ValidUntil = time.Time{}
	if changed.Verifiers[role.ID], err = newVerifier(password); err != nil {
		return err
	}
	return e.roles.commit(e.store.Begin(), changed, func() error { return nil })
}

// Credentials returns what checks a user's password. For an unknown user they match
// no password but have a steady salt, so that a client cannot tell the two apart.
func (e *Engine) Credentials(user string) scram.StoredCredentials {
	v := e.roles.latest.Load().verifierOrDecoy(user)
	return scram.StoredCredentials{
		KeyFactors: scram.KeyFactors{Salt: string(v.Salt), Iters: v.Iterations},
		StoredKey:  v.StoredKey, ServerKey: v.ServerKey,
	}
}

func (r *roleSet) verifierOrDecoy(user string) verifier {
	if v, found := r.verifierOf(user); found {
		return v
	}
	mac := hmac.New(sha256.New, r.Verifiers[catalog.FirstRole].StoredKey)
	mac.Write([]byte(user))
	key := make([]byte, sha256.Size)
	_, _ = rand.Read(key) // never fails
	return verifier{scramIterations, mac.Sum(nil)[:saltBytes], key, key}
}

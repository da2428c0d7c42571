package session

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/xdg-go/scram"
)

// These are PostgreSQL's choices.
const (
	scramIterations = 4096
	saltBytes       = 16
)

// verifier is what is stored of a password: enough to check it, not to log in.
type verifier struct {
	Iterations                 int
	Salt, StoredKey, ServerKey []byte
}

func verifierKey(user string) string { return "verifier/" + user }

// HasPassword reports whether the user can log in.
func (e *Engine) HasPassword(user string) bool {
	txn := e.store.Begin()
	defer txn.Rollback()
	return txn.Meta(verifierKey(user)) != nil
}

// SetPassword stores a SCRAM-SHA-256 verifier of the user's password.
func (e *Engine) SetPassword(user, password string) error {
	if password == "" {
		return errors.New("the password is empty")
	}
	client, err := scram.SHA256.NewClient("", password, "")
	if err != nil {
		// Clients use a password as it is if SASLprep refuses it.
		if client, err = scram.SHA256.NewClientUnprepped("", password, ""); err != nil {
			return err
		}
	}
	salt := make([]byte, saltBytes)
	_, _ = rand.Read(salt) // never fails
	keys, err := client.GetStoredCredentialsWithError(scram.KeyFactors{Salt: string(salt), Iters: scramIterations})
	if err != nil {
		return err
	}
	stored, err := json.Marshal(verifier{scramIterations, salt, keys.StoredKey, keys.ServerKey})
	if err != nil {
		return err
	}
	txn := e.store.Begin()
	if err := txn.SetMeta(verifierKey(user), stored); err != nil {
		txn.Rollback()
		return err
	}
	return txn.Commit()
}

// Credentials returns what checks a user's password. For an unknown user they match
// no password but have a steady salt, so that a client cannot tell the two apart.
func (e *Engine) Credentials(user string) (scram.StoredCredentials, error) {
	txn := e.store.Begin()
	defer txn.Rollback()
	var v verifier
	if stored := txn.Meta(verifierKey(user)); stored == nil {
		v = decoy(txn.Meta(verifierKey(Superuser)), user)
	} else if err := json.Unmarshal(stored, &v); err != nil {
		return scram.StoredCredentials{}, fmt.Errorf("stored password: %w", err)
	}
	return scram.StoredCredentials{
		KeyFactors: scram.KeyFactors{Salt: string(v.Salt), Iters: v.Iterations},
		StoredKey:  v.StoredKey, ServerKey: v.ServerKey,
	}, nil
}

func decoy(secret []byte, user string) verifier {
	mac := hmac.New(sha256.New, secret)
	mac.Write([]byte(user))
	key := make([]byte, sha256.Size)
	_, _ = rand.Read(key) // never fails
	return verifier{scramIterations, mac.Sum(nil)[:saltBytes], key, key}
}

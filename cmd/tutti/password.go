package main

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/tutti-sql/tutti/session"
)

const (
	passwordVariable = "TUTTI_PASSWORD"
	// passwordFile holds a generated password, in the form that psql reads.
	passwordFile = "pgpass"
)

// preparePassword sees that the superuser has a password. It returns what to put
// before a psql command so that psql finds the password, which is never printed.
func preparePassword(engine *session.Engine, dataFolder string) (string, error) {
	path, err := filepath.Abs(filepath.Join(dataFolder, passwordFile))
	if err != nil {
		return "", err
	}
	if password := os.Getenv(passwordVariable); password != "" {
		if err := engine.SetPassword(session.Superuser, password); err != nil {
			return "", err
		}
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", err
		}
		return `PGPASSWORD="$` + passwordVariable + `" `, nil
	}
	if !engine.HasPassword(session.Superuser) {
		// The file comes first, so that a crash cannot leave a password that nobody knows.
		password := rand.Text()
		if err := writePasswordFile(path, password); err != nil {
			return "", err
		}
		if err := engine.SetPassword(session.Superuser, password); err != nil {
			return "", err
		}
	}
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return "", nil // psql will ask
	}
	return "PGPASSFILE=" + shellQuote(path) + " ", nil
}

func writePasswordFile(path, password string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(file, "*:*:%s:%s:%s\n", session.Database, session.Superuser, password)
	return errors.Join(err, file.Sync(), file.Close())
}

var shellWord = regexp.MustCompile(`^[\w./-]+$`)

func shellQuote(word string) string {
	if shellWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

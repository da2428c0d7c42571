// Package migrate brings the records of an older stored format up to the current one.
//
// A migration works on a copy of the records in memory. The store then writes every changed record
// and the new version in one batch, so a crash leaves all of the old format or all of the new.
//
// Nothing outside this package knows an old format's records. They are read into frozen copies of
// that release's structs, which must never change.
package migrate

import (
	"fmt"

	"github.com/tutti-sql/tutti/storage/secret"
)

// Run changes a store's records, which are given by key, in place. It is storage's Options.Migrate.
func Run(records map[string][]byte, from int, key *secret.Key) error {
	if from != 1 {
		return fmt.Errorf("there is no migration from format %d", from)
	}
	old, err := takeFormat1(records)
	if err != nil {
		return err
	}
	return toFormat2(old, records, key)
}

// Package migrate brings the catalog records of an older stored format up to the current one.
//
// A migration works on a copy in memory. The store then writes every changed record and the new
// version in one batch, so a crash leaves all of the old format or all of the new. Each step spells
// out the keys and fields of the format that it reads, and does not follow today's types.
package migrate

import "github.com/tutti-sql/tutti/storage/secret"

// Records are a store's catalog records, by key.
type Records map[string][]byte

// steps[i] turns format i+1 into format i+2.
var steps = [...]func(Records, *secret.Key) error{toFormat2}

// Current is the format that Run leaves.
const Current = len(steps) + 1

// Run changes records of an older format in place. It writes nothing to disk.
func Run(records Records, from int, key *secret.Key) error {
	for _, step := range steps[from-1:] {
		if err := step(records, key); err != nil {
			return err
		}
	}
	return nil
}

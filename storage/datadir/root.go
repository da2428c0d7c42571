package datadir

import (
	"crypto/rand"
	"strings"
)

// Root is a store's record of itself. It is written at start-up.
type Root struct {
	// Name keeps apart the stores that share a resource disk.
	Name string
	// Disks has the path of each resource disk that was ever listed, from disk 1 on.
	Disks []string
	// Starts has, for each disk, the tokens that its control record may hold if no other copy
	// of the store has used it. Tokens are those for the bucket.
	Starts map[int][]string `json:",omitzero"`
	Tokens []string         `json:",omitzero"`
	// Format is that of the records. The first format did not record it.
	Format int `json:",omitzero"`
	// Purge says that Pebble's files may still hold records from before a migration.
	Purge bool `json:",omitzero"`
	// Keyless says that some passwords may lack their key, as after a restore.
	Keyless bool `json:",omitzero"`
	// Lost lists the row groups that were missing when the store was salvaged.
	Lost []uint64 `json:",omitzero"`
}

// NewStoreName returns a Name that no other store has.
func NewStoreName() string { return "tutti-" + strings.ToLower(rand.Text()[:12]) }

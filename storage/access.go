package storage

import (
	"encoding/json"

	"github.com/tutti-sql/tutti/storage/catalog"
)

const defaultACLsKey = "default-privileges"

// DefaultACLs lists what ALTER DEFAULT PRIVILEGES has set. Some may be for schemas that are gone.
func (t *Txn) DefaultACLs() (defaults []catalog.DefaultACL, err error) {
	if stored := t.Meta(defaultACLsKey); stored != nil {
		err = json.Unmarshal(stored, &defaults)
	}
	return defaults, err
}

// SetDefaultACLs replaces the list.
func (t *Txn) SetDefaultACLs(defaults []catalog.DefaultACL) error {
	stored, err := json.Marshal(defaults)
	if err != nil {
		return err
	}
	return t.SetMeta(defaultACLsKey, stored)
}

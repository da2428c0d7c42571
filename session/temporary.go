package session

import (
	"context"
	"log/slog"
	"slices"
	"strings"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/session/system"
	"github.com/tutti-sql/tutti/storage"
)

// Temporary relations are ordinary ones in a schema that only their session sees. The
// session drops it as it closes, and start-up drops any that a crash left.

// prepareSchema checks that a new relation may go in its schema, and makes that if it is the temporary one.
func (c *command) prepareSchema(name catalog.Name) error {
	if !name.IsTemporary() {
		return checkUserSchema(name)
	}
	c.usedTemporary = true
	if c.txn.Catalog.HasSchema(name.Schema) {
		return nil
	}
	return c.txn.Catalog.Put(&catalog.Schema{ID: c.txn.Catalog.NewID(), Name: name.Schema})
}

// beforeCommit makes the deferred checks, and then does what ON COMMIT asks of temporary tables.
func (s *Session) beforeCommit() error {
	if s.txn == nil || len(s.txn.deferrals.waiting) == 0 && !s.usedTemporary {
		return nil
	}
	c := command{Session: s, text: "COMMIT"}
	if err := c.verifyWaiting(context.Background(), always); err != nil {
		return err
	}
	var dropped []catalog.ID
	for _, table := range s.txn.Catalog.TablesIn(s.temporarySchema) {
		switch {
		case table.OnCommit == catalog.DropTable:
			dropped = append(dropped, table.ID)
		case table.OnCommit == catalog.DeleteRows && table.Contents.Rows > 0:
			if err := s.txn.Catalog.Truncate(table.ID); err != nil {
				return err
			}
		}
	}
	if dropped == nil {
		return nil
	}
	return s.txn.Catalog.Discard(dropped...)
}

func (c *command) discardTemporary() error {
	if !c.txn.Catalog.HasSchema(c.temporarySchema) {
		return nil
	}
	c.txn.writes++
	return c.txn.Catalog.Discard(c.txn.Catalog.SchemaID(c.temporarySchema))
}

// dropTemporary drops the temporary schemas whose names are given, or else all.
func dropTemporary(store *storage.Store, names ...string) error {
	txn := store.Begin()
	defer txn.Rollback()
	for _, name := range txn.Catalog.Schemas() {
		if strings.HasPrefix(name, catalog.TemporaryPrefix) && (names == nil || slices.Contains(names, name)) {
			if err := txn.Catalog.Discard(txn.Catalog.SchemaID(name)); err != nil {
				return err
			}
		}
	}
	return txn.Commit()
}

func (s *Session) closeTemporary() {
	if !s.usedTemporary {
		return
	}
	if err := dropTemporary(s.store, s.temporarySchema); err != nil {
		slog.Warn("could not drop temporary tables; the next start will", "error", err)
	}
}

func checkUserSchema(name catalog.Name) error {
	if name.Schema != systemSchema && !system.IsSchema(name.Schema) {
		return nil
	}
	return sqlerr.New(sqlerr.InsufficientPrivilege, `permission denied to create "%s.%s"`, name.Schema, name.Name).
		WithDetail("System catalog modifications are currently disallowed.")
}

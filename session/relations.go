package session

import (
	"strings"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/session/system"
	"github.com/tutti-sql/tutti/sql/bind"
	"github.com/tutti-sql/tutti/storage/txn"
)

// relations is the binder's catalog: a transaction's tables and views, and the system's.
type relations struct {
	engine *Engine
	txn    *txn.Txn
	// temporary is the one schema of temporary relations that is seen.
	temporary string
	rights    *catalog.Rights
	system    *statementSystem
}

func (s *Session) relations(scope *bind.Context) relations {
	return relations{s.engine, s.txn.Txn, s.temporarySchema, scope.Rights, &statementSystem{session: s, scope: scope}}
}

func (r relations) hides(schema string) bool {
	return strings.HasPrefix(schema, catalog.TemporaryPrefix) && schema != r.temporary
}

func (r relations) HasSchema(name string) bool {
	return name == systemSchema || system.IsSchema(name) || r.txn.Catalog.HasSchema(name) && !r.hides(name)
}

func (r relations) Relation(schema, name string) (bind.Relation, bool) {
	var found bind.Relation
	if full := (catalog.Name{Schema: schema, Name: name}); system.HasRelation(full) {
		return r.system.catalog().Relation(full), true
	} else if schema == systemSchema {
		found.Virtual = r.systemView(name)
	} else if !r.hides(schema) {
		found.Table, found.View = r.txn.Catalog.Table(full), r.txn.Catalog.View(full)
		found.Sequence = r.txn.Catalog.Sequence(full)
		found.Indexed, found.Index = r.txn.Catalog.Index(full)
	}
	return found, found != bind.Relation{}
}

func (r relations) Enum(name catalog.Name) (column.Type, bool) { return r.txn.Catalog.Enum(name) }

package bind

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tutti-sql/tutti/catalog"
)

// checkedDefinitions are the commands whose every step checks the role as it is applied.
var checkedDefinitions = strings.Split("CREATE INDEX,CREATE SEQUENCE,CREATE MATERIALIZED VIEW,REFRESH MATERIALIZED VIEW,COMMENT,SECURITY LABEL,"+
	"ALTER TABLE,ALTER VIEW,ALTER MATERIALIZED VIEW,ALTER SEQUENCE,ALTER INDEX,ALTER SCHEMA,ALTER FUNCTION,ALTER TYPE,ALTER DATABASE,"+
	"CREATE ROLE,ALTER ROLE,DROP ROLE,GRANT ROLE,REVOKE ROLE,GRANT,REVOKE,ALTER DEFAULT PRIVILEGES,REASSIGN OWNED,DROP OWNED", ",")

// authorize has the last word on a bound statement. A kind that has no rule here is for superusers.
func (b *binder) authorize(statement Statement) (err error) {
	if b.ctx.Rights.Superuser || b.ctx.Describe {
		return nil
	}
	switch st := statement.(type) {
	case *Select, *Change, *DeclareCursor, *CreateTable, *CreateTableAs, *CreateEnum, *SetFunctions:
		return nil // their names have been checked
	case *Set, *Show, *Transaction, *SetConstraints, *Discard, *Unlisten, *Prepare, *Deallocate, *Fetch, *CloseCursor:
		return nil // they touch only the session
	case *Analyze:
		return nil // it skips the tables that the role may not maintain
	case *Define:
		if slices.Contains(checkedDefinitions, st.Command) || slices.Contains(foreignDefinitions, st.Command) {
			return nil
		}
	case *Explain:
		return b.authorize(st.Statement)
	case *CopyFrom:
		return cmp.Or(b.needFiles(st.File, "from", catalog.ReadServerFiles), b.need(catalog.Insert, tableObject(st.Table)))
	case *CopyTo:
		return b.needFiles(st.File, "to", catalog.WriteServerFiles)
	case *CreateSchema:
		return cmp.Or(b.need(catalog.Create, b.databaseObject(b.ctx.Database)), b.needToBecome(st.Owner))
	case *CreateView:
		if old, exists := b.ctx.Relation(st.View.Schema, st.View.Name.Name); exists && st.Replace {
			return b.needToOwn(old.object())
		}
		return nil
	case *AlterEnum:
		return b.needToOwn(b.typeObject(catalog.Name{Schema: st.Schema, Name: st.Old.Enumeration().Name}))
	case *DropEnums:
		for _, name := range st.Names {
			err = cmp.Or(err, b.needToDrop(b.typeObject(name)))
		}
		return err
	case *Drop:
		return b.authorizeDrop(st)
	case *Truncate:
		return b.authorizeTruncate(st)
	case *LockTables:
		return b.authorizeLock(st)
	case *Database:
		return b.authorizeDatabase(st)
	}
	return denied("must be superuser to run this statement")
}

func (b *binder) needFiles(file, direction string, role catalog.ID) error {
	if file == "" || b.ctx.Rights.Has(role) {
		return nil
	}
	return denied("permission denied to COPY %s a file", direction).
		WithDetail(`Only roles with privileges of the "%s" role may COPY %s a file.`, b.ctx.Access.RoleName(role), direction).
		WithHint(`Anyone can COPY to stdout or from stdin. psql's \copy command also works for anyone.`)
}

func (b *binder) authorizeDrop(st *Drop) (err error) {
	for _, o := range st.Objects {
		if st.Kind == catalog.SchemaKind {
			err = cmp.Or(err, b.needToOwn(b.schemaObject(o.Schema)))
		} else {
			found, _ := b.ctx.Relation(o.Schema, o.Name.Name)
			err = cmp.Or(err, b.needToDrop(found.object()))
		}
	}
	return err
}

func (b *binder) authorizeTruncate(st *Truncate) error {
	tables := slices.Clone(st.Tables)
	for i := 0; i < len(tables); i++ {
		o := tableObject(tables[i])
		if err := b.need(catalog.Truncate, o); err != nil {
			return err
		}
		for position := range tables[i].Columns {
			if q := b.ctx.Sequences.Owned(o.ID, position); q != nil && st.RestartIdentity && !b.ctx.Rights.Has(q.Owner) {
				return b.needToOwn(Relation{Sequence: q}.object())
			}
		}
		for _, child := range b.ctx.Changes.Children(o.ID) {
			if st.Cascade && !slices.ContainsFunc(tables, func(t *catalog.Table) bool { return t.ID == child.ID }) {
				tables = append(tables, child)
			}
		}
	}
	return nil
}

func (b *binder) authorizeLock(st *LockTables) (err error) {
	const accessShare, rowExclusive = 1, 3
	enough := catalog.Maintain | catalog.Update | catalog.Delete | catalog.Truncate
	if st.Mode <= rowExclusive {
		enough |= catalog.Insert
	}
	if st.Mode == accessShare {
		enough |= catalog.Select
	}
	for _, table := range st.Tables {
		err = cmp.Or(err, b.need(enough, tableObject(table)))
	}
	return err
}

func (b *binder) authorizeDatabase(st *Database) error {
	if st.Drop {
		return nil // the session knows whether it exists, and so checks its owner
	}
	if !b.currentRole().CreateDB {
		return denied("permission denied to create database")
	}
	return b.needToBecome(st.Owner)
}

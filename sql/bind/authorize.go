package bind

import (
	"cmp"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// authorize has the last word on a bound statement. A kind that has no rule here is for superusers.
func (b commandBinder) authorize(statement Statement) (err error) {
	if b.ctx.Rights.Superuser || b.ctx.Describe {
		return nil
	}
	switch st := statement.(type) {
	case *Select, *Change, *DeclareCursor:
		return nil // their names have been checked
	case *Set, *Show, *Transaction, *SetConstraints, *Discard, *Unlisten, *Prepare, *Deallocate, *Fetch, *CloseCursor:
		return nil // they touch only the session
	case *Analyze:
		return nil // it skips the tables that the role may not maintain
	case *Definition:
		return nil // each step checks the role as it runs
	case *Explain:
		return b.authorize(st.Statement)
	case *CopyFrom:
		return cmp.Or(b.needFiles(st.File, "from", catalog.ReadServerFiles), b.Need(catalog.Insert, st.Table.Object()))
	case *CopyTo:
		return b.needFiles(st.File, "to", catalog.WriteServerFiles)
	case *LockTables:
		return b.authorizeLock(st)
	}
	return sqlerr.Denied("must be superuser to run this statement")
}

func (b commandBinder) needFiles(file, direction string, role catalog.ID) error {
	if file == "" || b.ctx.Rights.Has(role) {
		return nil
	}
	return sqlerr.Denied("permission denied to COPY %s a file", direction).
		WithDetail(`Only roles with privileges of the "%s" role may COPY %s a file.`, b.ctx.Access.RoleName(role),
			direction).
		WithHint(`Anyone can COPY to stdout or from stdin. psql's \copy command also works for anyone.`)
}

func (b commandBinder) authorizeLock(st *LockTables) (err error) {
	const accessShare, rowExclusive = 1, 3
	enough := catalog.Maintain | catalog.Update | catalog.Delete | catalog.Truncate
	if st.Mode <= rowExclusive {
		enough |= catalog.Insert
	}
	if st.Mode == accessShare {
		enough |= catalog.Select
	}
	for _, table := range st.Tables {
		err = cmp.Or(err, b.Need(enough, table.Object()))
	}
	return err
}

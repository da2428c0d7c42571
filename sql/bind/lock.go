package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/storage/catalog"
)

// LockTables is LOCK TABLE.
type LockTables struct {
	Tables []*catalog.Table
	// Mode is PostgreSQL's number: 1 for ACCESS SHARE, up to 8 for ACCESS EXCLUSIVE.
	Mode   int
	NoWait bool
}

// Backup is CALL tutti.backup().
type Backup struct{}

func (*LockTables) statement() {}
func (*Backup) statement()     {}

func (b *binder) lockTables(n *pg.LockStmt) (Statement, error) {
	lock := &LockTables{Mode: int(n.Mode), NoWait: n.Nowait}
	for _, node := range n.Relations {
		found, err := b.commandTarget(node.GetRangeVar())
		switch {
		case err != nil:
			return nil, err
		case found.View != nil:
			return nil, sqlerr.Unsupported("LOCK TABLE on a view")
		case found.Table != nil:
			lock.Tables = append(lock.Tables, found.Table)
		}
	}
	return lock, nil
}

// callProcedure binds CALL, of which there is one use.
func callProcedure(n *pg.CallStmt) (Statement, error) {
	if !slices.Equal(identifiers(n.Funccall.Funcname), []string{"tutti", "backup"}) || len(n.Funccall.Args) > 0 {
		return nil, sqlerr.Unsupported("CALL")
	}
	return &Backup{}, nil
}

package bind

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/parse"
)

// commandBinder binds the statements that are neither queries nor changes of rows.
type commandBinder struct{ *binder }

func (b *binder) commands() commandBinder { return commandBinder{b} }

var (
	analyzeOptions = []string{"buffer_usage_limit", "skip_locked", "verbose"}
	vacuumOptions  = strings.Fields(`analyze disable_page_skipping freeze full index_cleanup only_database_stats
		parallel process_main process_toast skip_database_stats truncate`)
)

// analyze only checks its options, as none of them bears on a result. It skips views.
func (b commandBinder) analyze(n *pg.VacuumStmt) (Statement, error) {
	command := "ANALYZE"
	if n.IsVacuumcmd {
		command = "VACUUM"
	}
	for _, o := range parse.OptionList(n.Options) {
		if !slices.Contains(analyzeOptions, o.Name) && (!n.IsVacuumcmd || !slices.Contains(vacuumOptions, o.Name)) {
			return nil, b.errorAt(o.At, sqlerr.SyntaxError, `unrecognized %s option "%s"`, command, o.Name)
		}
	}
	analyze := &Analyze{Vacuum: n.IsVacuumcmd}
	for _, node := range n.Rels {
		item := node.GetVacuumRelation()
		found, err := b.CommandTarget(item.Relation)
		if err != nil {
			return nil, err
		}
		if found.Table == nil {
			continue
		}
		var listed []int
		for _, name := range parse.Identifiers(item.VaCols) {
			if listed, err = appendColumn(listed, found.Table, name); err != nil {
				return nil, err
			}
		}
		analyze.Tables = append(analyze.Tables, found.Table)
	}
	return analyze, nil
}

func (b commandBinder) lockTables(n *pg.LockStmt) (Statement, error) {
	lock := &LockTables{Mode: int(n.Mode), NoWait: n.Nowait}
	for _, node := range n.Relations {
		found, err := b.CommandTarget(node.GetRangeVar())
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
	if !slices.Equal(parse.Identifiers(n.Funccall.Funcname), []string{"tutti", "backup"}) || len(n.Funccall.Args) > 0 {
		return nil, sqlerr.Unsupported("CALL")
	}
	return &Backup{}, nil
}

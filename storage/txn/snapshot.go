package txn

import (
	"strconv"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/catalog/immutable"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/storage/changelog"
	"github.com/tutti-sql/tutti/storage/secret"
	"github.com/tutti-sql/tutti/storage/segment"
)

// snapshot is a whole database at one moment. Once shared it never changes.
type snapshot struct {
	// version counts the commits and compactions since the store was opened.
	version uint64
	// commit is the last one that it includes.
	commit      changelog.Number
	definitions *catalog.Snapshot
	// tables has the rows of each table of definitions.
	tables immutable.Map[catalog.ID, *segment.DataSet]
	meta   immutable.Map[string, string]
}

func newSnapshot() *snapshot { return &snapshot{definitions: new(catalog.Snapshot)} }

// with returns the snapshot with a new version of a table's rows.
func (s *snapshot) with(d *segment.DataSet) *snapshot {
	next := *s
	next.tables = s.tables.With(d.Table().ID, d)
	return &next
}

// withDefinitions returns the snapshot with other definitions. Each table keeps its rows, or has none if it is new.
func (s *snapshot) withDefinitions(store *Manager, definitions *catalog.Snapshot) *snapshot {
	next := *s
	next.definitions = definitions
	for _, c := range definitions.Differences(s.definitions) {
		table, isTable := c.New.(*catalog.Table)
		switch old := s.tables.Get(c.ID); {
		case !isTable:
			next.tables = next.tables.Without(c.ID)
		case old == nil || len(old.Table().Columns) != len(table.Columns):
			// A table's columns change only along with its rows, which the caller puts in next.
			next.tables = next.tables.With(c.ID, segment.NewDataSet(store.groups, table))
		default:
			next.tables = next.tables.With(c.ID, old.WithDefinition(table))
		}
	}
	return &next
}

func (s *snapshot) dataSet(id catalog.ID) (*segment.DataSet, error) {
	if d := s.tables.Get(id); d != nil {
		return d, nil
	}
	return nil, sqlerr.New(sqlerr.UndefinedTable, "relation with OID %d does not exist", id)
}

// nameOf names an object for a message.
func (s *snapshot) nameOf(id catalog.ID) string {
	if definition := s.definitions.Get(id); definition != nil {
		return definition.Object().Name.Name
	}
	return strconv.Itoa(int(id))
}

// frozenSource lets a catalog.Reader read one snapshot.
type frozenSource struct {
	snapshot *snapshot
	key      *secret.Key
}

func (f frozenSource) Definitions() *catalog.Snapshot { return f.snapshot.definitions }

func (f frozenSource) TableByID(id catalog.ID) *catalog.Table {
	if d := f.snapshot.tables.Get(id); d != nil {
		return d.Table()
	}
	return nil
}

func (f frozenSource) Unseal(sealed string) (string, bool) { return f.key.Unseal(sealed) }

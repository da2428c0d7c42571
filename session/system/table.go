package system

import (
	"sync"

	"github.com/tutti-sql/tutti/column"
)

// storedTables depend on the catalog and the roles alone, so sessions share their rows.
// A table that is in neither map, and is not a view in SQL, lists what Tutti lacks, and is empty.
var storedTables = map[string]func(*snapshot) table{
	"pg_namespace": namespaceTable, "pg_class": classTable, "pg_attribute": attributeTable, "pg_attrdef": defaultTable,
	"pg_index": indexTable, "pg_sequence": sequenceTable, "pg_rewrite": ruleTable, "pg_constraint": constraintTable,
	"pg_type": typeTable, "pg_enum": enumTable, "pg_collation": collationTable,
	"pg_proc": routineTable, "pg_operator": operatorTable, "pg_cast": castTable, "pg_language": languageTable,
	"pg_depend": dependencyTable, "pg_description": descriptionTable, "pg_am": methodTable,
	"pg_tablespace": tablespaceTable,
	"pg_authid":     roleTable, "pg_auth_members": membershipTable, "pg_db_role_setting": roleSettingTable,
	"pg_default_acl": defaultACLTable, "pg_init_privs": initialACLTable,
	"pg_extension": extensionTable, "pg_available_extensions": availableExtensionTable,
	"pg_foreign_data_wrapper": wrapperTable,
	"pg_foreign_server":       serverTable, "pg_foreign_table": foreignTable,
}

// liveTables are computed for each statement. One that is also stored has only some columns here.
var liveTables = map[string]func(*Catalog) table{
	"pg_class": classSizes, "pg_database": databaseTable, "pg_shdescription": sharedDescriptionTable,
	"pg_settings": settingTable, "pg_stat_activity": activityTable, "pg_prepared_statements": preparedTable,
	"pg_user_mapping": mappingTable, "pg_user_mappings": mappingTable,
	"pg_stat_progress_copy": copyProgressTable,
}

// table is a number of rows, and the way to compute each column that is not blank.
type table struct {
	count   int
	columns map[string]func(row int) column.Value
}

// fields computes columns, by name, from the item that a row describes.
type fields[T any] map[string]func(*T) column.Value

func tableOf[T any](items []T, columns fields[T]) table {
	t := table{len(items), make(map[string]func(int) column.Value, len(columns))}
	for name, value := range columns {
		t.columns[name] = func(row int) column.Value { return value(&items[row]) }
	}
	return t
}

// with adds columns that are the same in every row.
func (t table) with(constants map[string]column.Value) table {
	for name, value := range constants {
		t.columns[name] = func(int) column.Value { return value }
	}
	return t
}

// rows holds the columns of a table that have been read so far.
type rows struct {
	shape   *shape
	table   func() table
	vectors []lazyVector
	// stored, if set, has the columns that table lacks.
	stored *rows
}

type lazyVector struct {
	once sync.Once
	column.Vector
}

func newRows(s *shape, list func() table) *rows {
	return &rows{shape: s, table: sync.OnceValue(list), vectors: make([]lazyVector, len(s.columns)+1)}
}

// Len implements function.Rows.
func (r *rows) Len() int { return r.table().count }

// Column implements function.Rows.
func (r *rows) Column(position int) *column.Vector {
	if r.stored != nil &&
		(position == len(r.shape.columns) || r.table().columns[r.shape.columns[position].Name] == nil) {
		return r.stored.Column(position)
	}
	v := &r.vectors[position]
	v.once.Do(func() { r.fill(position, &v.Vector) })
	return &v.Vector
}

func (r *rows) fill(position int, v *column.Vector) {
	if position == len(r.shape.columns) {
		v.Fill(column.OID.Type(), oid(r.shape.id), r.Len())
		return
	}
	c := r.shape.columns[position]
	value := r.table().columns[c.Name]
	if value == nil {
		v.Fill(c.Type, blank(c), r.Len())
		return
	}
	v.Reset(c.Type, r.Len())
	for row := range v.Words {
		v.Set(row, value(row))
	}
}

func (c *Catalog) rowsOf(s *shape) *rows {
	list := liveTables[s.name.Name]
	if list == nil {
		return c.snapshot().rowsOf(s)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.live[s] == nil {
		c.live[s] = newRows(s, func() table { return list(c) })
		if storedTables[s.name.Name] != nil {
			c.live[s].stored = c.snapshot().rowsOf(s)
		}
	}
	return c.live[s]
}

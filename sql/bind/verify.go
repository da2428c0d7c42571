package bind

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/internal/xslices"
	"github.com/tutti-sql/tutti/sql/plan"
)

// verifier looks for rows that break a constraint, with queries that run as ordinary jobs.
type verifier struct {
	ctx    *Context
	runner Runner
}

// changedRows is the name by which a verifier's SQL reads a table that is not in the catalog.
const (
	changesSchema, changesName = "pg_changes", "rows"
	changedRows                = changesSchema + "." + changesName
)

// withTable is a catalog in which a name stands for a transient table.
type withTable struct {
	Catalog
	name  catalog.Name
	table *catalog.Table
}

func (c withTable) Relation(schema, name string) (Relation, bool) {
	if (catalog.Name{Schema: schema, Name: name}) == c.name {
		return Relation{Table: c.table}, true
	}
	return c.Catalog.Relation(schema, name)
}

func (v verifier) with(name catalog.Name, table *catalog.Table) verifier {
	ctx := *v.ctx
	ctx.Catalog = withTable{ctx.Catalog, name, table}
	return verifier{&ctx, v.runner}
}

// reading returns a verifier in which changedRows stands for a table.
func (v verifier) reading(rows *catalog.Table) verifier {
	return v.with(catalog.Name{Schema: changesSchema, Name: changesName}, rows)
}

// patiently makes a check that a table's stored rows can fail, and waits for any
// transaction that is deleting those rows.
func (v verifier) patiently(table *catalog.Table, check func(verifier) error) error {
	err := check(v)
	if err == nil || sqlerr.From(err).Constraint == "" {
		return err
	}
	return v.runner.Reconsider(table.ID, err, func(rest *catalog.Table) error { return check(v.with(table.Name, rest)) })
}

// FirstRow returns the text of each value in some row of a query, or nil if it has none.
func (v verifier) FirstRow(pattern string, args ...any) ([]string, error) {
	query, err := BindQuery(v.ctx.asSystem(), fmt.Sprintf(pattern, args...)+" LIMIT 1")
	if err != nil {
		return nil, err
	}
	types := query.Types()
	row, err := v.runner.FirstRow(query)
	var texts []string
	for i, value := range row {
		texts = append(texts, format.DetailText(types[i], value))
	}
	return texts, err
}

func violation(table *catalog.Table, constraint string, err *sqlerr.Error) error {
	err.Schema, err.Table, err.Constraint = table.Schema, table.Name.Name, constraint
	return err
}

func keyText(names, values []string) string {
	return fmt.Sprintf("Key (%s)=(%s)", strings.Join(names, ", "), strings.Join(values, ", "))
}

// columnList is SQL for some columns or other values.
type columnList []string

func listOf(alias string, names []string) (list columnList) {
	for _, name := range names {
		list = append(list, alias+"."+Quote(name))
	}
	return list
}

func (l columnList) String() string { return strings.Join(l, ", ") }

// all returns a condition that holds if each value passes a test, such as IS NULL.
func (l columnList) all(test string) string { return strings.Join(l, " "+test+" AND ") + " " + test }

// each compares two lists, pair by pair.
func (l columnList) each(operator string, other columnList) string {
	return format.Join(xslices.Positions(len(l)), " AND ", func(i int) string { return l[i] + " " + operator + " " + other[i] })
}

func (v verifier) Check(table *catalog.Table, c *catalog.Check) error {
	row, err := v.FirstRow("SELECT true FROM %s WHERE (%s) IS FALSE", FullName(table.Name), c.Expression)
	if row == nil {
		return err
	}
	return violation(table, c.Name, sqlerr.New(sqlerr.CheckViolation, `check constraint "%s" of relation "%s" is violated by some row`, c.Name, table.Name.Name))
}

// NeedsJob reports whether an index forbids rows that the primary key, which storage enforces, allows.
func NeedsJob(table *catalog.Table, index *catalog.Index) bool {
	lacks := func(position int) bool { return !slices.Contains(index.Columns(), position) }
	return index.Unique && (table.PrimaryKey == nil || slices.ContainsFunc(table.PrimaryKey, lacks))
}

// Unique fails if two rows have one key: any key, or only one of the added rows' if there are some.
func (v verifier) Unique(table *catalog.Table, index *catalog.Index, added *catalog.Table) error {
	var shown, values, names []string
	for i, key := range index.Keys {
		text := key.Expression
		if text == "" {
			text = format.Identifier(table.Columns[key.Column].Name)
		}
		shown, names = append(shown, text), append(names, fmt.Sprint("key", i))
		values = append(values, fmt.Sprintf("%s AS key%d", text, i))
	}
	keysOf := func(rows string) string {
		if index.Where != "" {
			rows += " WHERE " + index.Where
		}
		return fmt.Sprintf("(SELECT %s FROM %s)", columnList(values), rows)
	}
	keys := listOf("stored", names)
	condition, equals := keys.all("IS NOT NULL"), "="
	if index.NullsNotDistinct {
		condition, equals = "true", "IS NOT DISTINCT FROM"
	}
	if added != nil && 2*added.Contents.Rows < table.Contents.Rows {
		condition = fmt.Sprintf("EXISTS (SELECT FROM %s added WHERE %s)", keysOf(changedRows), keys.each(equals, listOf("added", names)))
	}
	row, err := v.reading(added).FirstRow("SELECT %s FROM %s stored WHERE %s GROUP BY %[1]s HAVING count(*) > 1", keys, keysOf(FullName(table.Name)), condition)
	if row == nil {
		return err
	}
	return violation(table, index.Name, sqlerr.New(sqlerr.UniqueViolation, `duplicate key value violates unique constraint "%s"`, index.Name).
		WithDetail("%s already exists.", keyText(shown, row)))
}

// has returns the condition that some row of a table has a key.
func has(table *catalog.Table, positions []int, operator string, key columnList) string {
	return fmt.Sprintf("EXISTS (SELECT FROM %s other WHERE %s)", FullName(table.Name), listOf("other", catalog.NamesAt(table, positions)).each(operator, key))
}

// Parents fails if a row lacks its parent: any row, or only an added one if there are some.
func (v verifier) Parents(child *catalog.Table, k *catalog.ForeignKey, added *catalog.Table) error {
	parent, names := v.runner.TableByID(k.Parent), catalog.NamesAt(child, k.Columns)
	key, rows := listOf("child", names), FullName(child.Name)
	if added != nil {
		v, rows = v.reading(added), changedRows
	}
	find := func(condition, equals string) ([]string, error) {
		const pattern = "SELECT %s FROM %s child WHERE %s"
		row, err := v.FirstRow(pattern, key, rows, condition)
		if row == nil || added == nil {
			return row, err
		}
		// The row may have been changed or deleted since it was added.
		return v.FirstRow(pattern+" AND %s", key, rows, condition, has(child, k.Columns, equals, key))
	}
	failure := sqlerr.New(sqlerr.ForeignKeyViolation, `insert or update on table "%s" violates foreign key constraint "%s"`, child.Name.Name, k.Name)
	if k.MatchFull && len(key) > 1 {
		row, err := find(fmt.Sprintf("NOT (%s) AND NOT (%s)", key.all("IS NULL"), key.all("IS NOT NULL")), "IS NOT DISTINCT FROM")
		if err != nil {
			return err
		} else if row != nil {
			return violation(child, k.Name, failure.WithDetail("MATCH FULL does not allow mixing of null and nonnull key values."))
		}
	}
	row, err := find(key.all("IS NOT NULL")+" AND NOT "+has(parent, k.ParentColumns, "=", key), "=")
	if row == nil {
		return err
	}
	return violation(child, k.Name, failure.WithDetail(`%s is not present in table "%s".`, keyText(names, row), parent.Name.Name))
}

// Checker returns a verifier for package ddl.
func Checker(ctx *Context, runner Runner) verifier { return verifier{ctx, runner} }

// Runner runs the jobs that a statement needs besides its own.
type Runner interface {
	TableByID(catalog.ID) *catalog.Table
	// Children lists the tables that have a foreign key to a table.
	Children(catalog.ID) []*catalog.Table
	// FirstRow returns nil if the query has no rows.
	FirstRow(*plan.Query) ([]column.Value, error)
	// Reconsider returns the error to report for a violation by a table's rows, once it has
	// waited for any transaction that is deleting them. check repeats the test without such rows.
	Reconsider(id catalog.ID, violation error, check func(*catalog.Table) error) error
}

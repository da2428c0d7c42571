package mysql

import (
	"slices"
	"strings"

	"vitess.io/vitess/go/vt/sqlparser"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/storage/catalog"
)

// postponed holds the definitions that wait while a dump has its checks turned off. Its foreign keys and
// views name relations that come later, and a unique key that is checked once keeps the load's time linear.
type postponed struct {
	uniqueKeys  []uniqueKey
	foreignKeys []foreignKey
	views       []view
}

type uniqueKey struct {
	table catalog.Name
	sql   string
}

// forget drops what waits for the relations that match.
func (p *postponed) forget(matches func(catalog.Name) bool) {
	p.uniqueKeys = slices.DeleteFunc(p.uniqueKeys, func(k uniqueKey) bool { return matches(k.table) })
	p.foreignKeys = slices.DeleteFunc(p.foreignKeys, func(k foreignKey) bool { return matches(k.child) })
	p.views = slices.DeleteFunc(p.views, func(v view) bool { return matches(v.name) })
}

// finishPostponed makes what no longer has to wait.
func (t *translation) finishPostponed() {
	var errs []error
	if t.uniqueChecks || t.foreignKeyChecks && len(t.postponed.foreignKeys) > 0 {
		errs = t.addPostponedKeys()
	}
	if t.foreignKeyChecks {
		errs = slices.Concat(errs, t.addPostponedForeignKeys(), t.createPostponedViews())
	}
	t.report(errs)
}

// report fails with the first error, after warning of the others.
func (t *translation) report(errs []error) {
	if len(errs) == 0 {
		return
	}
	for _, err := range errs[1:] {
		t.host.Warn(sqlerr.From(err))
	}
	fail(errs[0])
}

// commitEach runs and commits a step for each item that waits, so that one that fails takes no other with it.
func commitEach[T any](t *translation, waiting *[]T, step func(T)) (errs []error) {
	for len(*waiting) > 0 {
		first := (*waiting)[0]
		*waiting = (*waiting)[1:]
		check(t.host.Sync())
		err := attempt(func() { step(first); check(t.host.Sync()) })
		if err != nil && (t.host.InBlock() || sqlerr.From(err).Code == sqlerr.QueryCanceled) {
			fail(err)
		} else if err != nil {
			t.host.Fail()
			errs = append(errs, err)
		}
	}
	return errs
}

func (t *translation) addPostponedKeys() []error {
	return commitEach(t, &t.postponed.uniqueKeys, func(key uniqueKey) { t.exec(key.sql) })
}

// addPostponedForeignKeys does not check the rows that are there, and nor does MySQL.
func (t *translation) addPostponedForeignKeys() []error {
	return commitEach(t, &t.postponed.foreignKeys, func(key foreignKey) {
		parent, err := t.find(key.parent)
		if err == nil && parent.table != nil {
			columns := each(key.ReferenceDefinition.ReferencedColumns, func(name sqlparser.IdentifierCI) int { return parent.position(name.String()) })
			if slices.ContainsFunc(parent.table.Indexes, func(index catalog.Index) bool { return index.IsKey(columns) }) {
				t.exec(t.foreignKeySQL(key) + " NOT VALID")
				t.warnOfRespelledKeys(key, parent)
				return
			}
		}
		t.host.Warn(sqlerr.New(sqlerr.Warning, "a foreign key of table %q is left out, because table %q is missing or has no such unique key",
			key.child.Name, key.parent.Name))
	})
}

// warnOfRespelledKeys looks for rows that refer to their parent only by the collation, as 'us' does to 'US'.
func (t *translation) warnOfRespelledKeys(key foreignKey, parent relation) {
	child := must(t.find(key.child))
	var equal, different []string
	for i, name := range key.Source {
		from, to := child.column(name), parent.column(key.ReferenceDefinition.ReferencedColumns[i])
		if from.hasCollatedKey() {
			equal = append(equal, infix(from.read("c.").key(), "=", from.with(to.read("p.").sql).key()))
			different = append(different, infix(from.read("c.").sql, "<>", to.read("p.").sql))
		} else {
			equal = append(equal, infix(from.read("c.").sql, "=", to.read("p.").sql))
		}
	}
	if len(different) == 0 {
		return
	}
	count, _, err := t.host.Value(expand("SELECT count(*) FROM $1 AS c JOIN $2 AS p ON $3 WHERE $4",
		quoteRelation(child.name), quoteRelation(parent.name), strings.Join(equal, " AND "), strings.Join(different, " OR ")))
	if check(err); count != "0" {
		t.host.Warn(sqlerr.New(sqlerr.Warning, "%s row(s) of table %q spell a key of table %q otherwise than it does", count, child.name.Name, parent.name.Name).
			WithDetail("Foreign keys compare bytes, so those rows count as having no parent, and no action cascades to them."))
	}
}

// createPostponedViews creates each view after those that it reads.
func (t *translation) createPostponedViews() []error {
	var ordered []view
	var place func(v view)
	place = func(v view) {
		t.postponed.views = slices.DeleteFunc(t.postponed.views, func(other view) bool { return other.name == v.name })
		for _, read := range v.reads() {
			if i := slices.IndexFunc(t.postponed.views, func(other view) bool { return other.name == read }); i >= 0 {
				place(t.postponed.views[i])
			}
		}
		ordered = append(ordered, v)
	}
	for len(t.postponed.views) > 0 {
		place(t.postponed.views[0])
	}
	t.postponed.views = ordered
	return commitEach(t, &t.postponed.views, func(v view) { within(func() { t.storeView(v) }, "view %q", v.name.Name) })
}

// Finish turns the checks on, as the end of a dump does, and so makes all that waits.
func (m *Session) Finish(host Host) (err error) {
	defer catch(&err)
	m.assign("unique_checks", "1")
	m.assign("foreign_key_checks", "1")
	m.begin(host).finishPostponed()
	return nil
}

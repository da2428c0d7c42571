package mysql

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// postponed holds the definitions that wait while a dump has its checks turned off. Its foreign keys and
// views name relations that come later, and a unique key that is checked once keeps the load's time linear.
type postponed struct {
	uniqueKeys  []uniqueKey
	foreignKeys []foreignKey
	views       []view
	// resumption says that what is suspended may have found its tables.
	resumption bool
}

type uniqueKey struct {
	table               catalog.Name
	columns, statements []string
}

func (k uniqueKey) String() string {
	return fmt.Sprintf("the unique key %s of table %q", rowOf(k.columns), k.table.Name)
}

func (k foreignKey) String() string {
	return fmt.Sprintf("the foreign key (%s) of table %q", commaList(k.Columns, quoteName), k.Child.Name)
}

// mention is deferred to tell, with an error, which keys are not enforced.
func (p *postponed) mention(err *error) {
	if *err == nil {
		return
	}
	keys := slices.Concat(each(p.uniqueKeys, uniqueKey.String), each(p.foreignKeys, foreignKey.String))
	if len(keys) > 0 {
		cause := sqlerr.From(*err)
		*err = cause.WithDetail("%s", strings.TrimSpace(cause.Detail+
			"\nThese are not enforced until the checks are turned on or the session ends, "+
			"and then only if the rows allow it: "+strings.Join(keys, ", ")+"."))
	}
}

// forget drops what waits for the relations that match.
func (p *postponed) forget(matches func(catalog.Name) bool) {
	p.uniqueKeys = slices.DeleteFunc(p.uniqueKeys, func(k uniqueKey) bool { return matches(k.table) })
	p.foreignKeys = slices.DeleteFunc(p.foreignKeys, func(k foreignKey) bool { return matches(k.Child) })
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
		t.resume()
	}
	t.report(errs)
}

// report fails with the first error, after warning of the others.
func (t *translation) report(errs []error) {
	if len(errs) == 0 {
		return
	}
	t.warn(errs[1:])
	fail(errs[0])
}

func (t *translation) warn(errs []error) {
	for _, err := range errs {
		t.host.Warn(sqlerr.From(err))
	}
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

func (t *translation) addUniqueKey(key uniqueKey) { t.exec(strings.Join(key.statements, ";")) }

func (t *translation) addPostponedKeys() []error {
	return commitEach(t, &t.postponed.uniqueKeys, func(key uniqueKey) {
		within(func() { t.addUniqueKey(key) }, "%s, which is not enforced", key)
	})
}

func (t *translation) addPostponedForeignKeys() []error {
	return commitEach(t, &t.postponed.foreignKeys, func(key foreignKey) {
		if _, ok := t.parentOf(key); ok {
			within(func() { t.addUncheckedKey(key) }, "%s, which is not enforced", key)
			return
		}
		t.suspendKey(key)
		t.host.Warn(sqlerr.New(sqlerr.Warning, "no row can use %s until table %q is there with such a unique key", key,
			key.Parent.Name))
	})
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

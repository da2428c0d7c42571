package catalog

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

const (
	schema ID = FirstID + iota
	mood
	parent
	parentKey
	counter
	child
	childKey
	view
	outer
	function
	spare
)

func in(name string) Name { return Name{FirstSchemaName, name} }

func moodWith(labels ...string) *Type {
	e := column.Enumeration{Name: "mood", OID: uint32(mood), ArrayOID: 99_999, Labels: column.NewLabels(labels...)}
	return &Type{ID: mood, Name: in("mood"), Type: e.Type()}
}

func viewOf(id ID, name string, refs ...Ref) *View {
	return &View{ID: id, Name: in(name), Query: &Expr{Refs: refs}, Columns: Numbered([]Column{{Name: "x"}})}
}

func with(t *testing.T, s *Snapshot, definitions ...Definition) *Snapshot {
	for _, definition := range definitions {
		var err error
		s, err = s.Put(definition)
		require.NoError(t, err)
	}
	return s
}

func without(t *testing.T, s *Snapshot, target Ref) *Snapshot {
	plan, err := s.PlanDrop([]Ref{target}, true, DefaultSpelling)
	require.NoError(t, err)
	s, err = s.Drop(plan)
	require.NoError(t, err)
	return s
}

// sample has parent (id serial PRIMARY KEY, m mood[]), a child table, two views on top of each other, and a function.
func sample(t *testing.T) *Snapshot {
	integer, moods := column.Int4.Type(), column.ArrayOf(moodWith("calm").Type)
	next := &Expr{Refs: []Ref{{Object: counter}}}
	s := with(t, new(Snapshot),
		&Schema{ID: schema, Name: FirstSchemaName},
		moodWith("calm"),
		&Sequence{ID: counter, Name: in("counter"), Table: parent, Column: 1},
		&Table{
			ID: parent, Name: in("parent"), About: About{Owner: FirstUserRole},
			Columns: Numbered([]Column{{Name: "id", Type: integer, Default: next}, {Name: "m", Type: moods}}),
			Indexes: []Index{{ID: parentKey, Name: "parent_pkey", Keys: []IndexKey{{}}}},
		},
		&Table{
			ID: child, Name: in("child"), Columns: Numbered([]Column{{Name: "p", Type: integer, Default: next}}),
			ForeignKeys: []ForeignKey{{
				Constraint: Constraint{ID: childKey, Name: "child_fkey"},
				Columns:    []int{0}, Parent: parent, ParentColumns: []ColumnID{1}, ParentIndex: parentKey,
			}},
		},
		viewOf(view, "v", Ref{parent, 2}),
		viewOf(outer, "w", Ref{view, 1}),
		&Function{ID: function, Name: in("f"), Parameters: []Column{{Type: moods}, {Type: integer}}},
	)
	require.NoError(t, s.Check(new(Snapshot)))
	return s
}

func changedIDs(changes []Change) (ids []ID) {
	for _, c := range changes {
		ids = append(ids, c.ID)
	}
	return ids
}

func TestRestrictListsWhatDependsOnTheTarget(t *testing.T) {
	s := sample(t)
	for target, want := range map[Ref]string{
		{Object: parent}: "default value for column p of table child depends on sequence counter\n" +
			"constraint child_fkey on table child depends on table parent\n" +
			"view v depends on table parent\nview w depends on view v",
		{parent, 2}:         "view v depends on column m of table parent\nview w depends on view v",
		{Object: parentKey}: "constraint child_fkey on table child depends on index parent_pkey",
		{Object: mood}: "column m of table parent depends on type mood\nview v depends on column m of table parent\n" +
			"view w depends on view v\nfunction f(mood[],integer) depends on type mood",
	} {
		_, err := s.PlanDrop([]Ref{target}, false, DefaultSpelling)
		assert.Equal(t, sqlerr.DependentObjectsStillExist, sqlerr.From(err).Code)
		assert.Equal(t, want, sqlerr.From(err).Detail)
	}
	_, err := s.PlanDrop(RefsTo([]ID{view, outer, child}), false, DefaultSpelling)
	assert.NoError(t, err, "targets may depend on each other")
}

func TestCascadeLeavesNoReferenceBehind(t *testing.T) {
	s := sample(t)
	rest := without(t, s, Ref{Object: parent})
	require.NoError(t, rest.Check(s))
	assert.Equal(t, []ID{parent, counter, child, view, outer}, changedIDs(rest.Changes(s)))
	assert.Empty(t, get[*Table](rest, child).ForeignKeys)
	assert.Nil(t, get[*Table](rest, child).Columns[0].Default)
	assert.Empty(t, rest.UsersOf(FirstUserRole))
	assert.Len(t, s.UsersOf(FirstUserRole), 1, "the old snapshot is as it was")

	assert.Equal(t, Snapshot{}, *without(t, s, Ref{Object: schema}), "every index is empty again")
	assert.Error(t, without(t, s, Ref{Object: mood}).Check(s), "the caller has yet to remove the column")
}

func TestARenameChangesOneRecord(t *testing.T) {
	s := sample(t)
	table := get[*Table](s, parent).Clone()
	table.Name.Name, table.Columns[1].Name = "renamed", "renamed"
	for _, definition := range []Definition{&Schema{ID: schema, Name: "other"}, moodWith("still", "sad"), table} {
		assert.Equal(t, []ID{definition.Object().ID}, changedIDs(with(t, s, definition).Changes(s)))
	}
	renamed := with(t, s, moodWith("still"), &Schema{ID: schema, Name: "other"})
	assert.Equal(t, parentKey, renamed.named(relationNames, Name{"other", "parent_pkey"}))
	assert.Equal(t, "other", get[*View](renamed, view).Schema)
	assert.Equal(t, []string{"still"}, get[*Table](renamed, parent).Columns[1].Type.Enumeration().Names())
	assert.True(t, renamed.SameForWriters(s, parent))
}

func TestWhatConcernsWriters(t *testing.T) {
	s := sample(t)
	annotated := WithAbout(s.Get(parent), About{Owner: FirstRole, ACL: ACL{}, Comment: "x"}).(*Table)
	annotated.Columns[0].Comment, annotated.Indexes[0].Comment = "x", "x"
	assert.True(t, with(t, s, annotated).SameForWriters(s, parent))

	stricter := annotated.Clone()
	stricter.Columns[1].NotNull = true
	assert.False(t, with(t, s, stricter).SameForWriters(s, parent))

	childless := without(t, s, Ref{Object: child})
	assert.False(t, with(t, childless, s.Get(child)).SameForWriters(childless, parent), "it has gained a child")
}

func TestRebase(t *testing.T) {
	base := sample(t)
	reader := with(t, base, viewOf(spare, "x", Ref{Object: child}))
	stricter := get[*Table](base, child).Clone()
	stricter.Columns[0].NotNull = true
	altered, dropped := with(t, base, stricter), without(t, base, Ref{Object: child})
	commented := with(t, base, WithAbout(base.Get(child), About{Comment: "x"}))
	for name, c := range map[string]struct {
		mine, theirs *Snapshot
		want         sqlerr.Code
	}{
		"same object":            {altered, commented, sqlerr.SerializationFailure},
		"same name":              {reader, with(t, base, viewOf(spare+1, "x")), sqlerr.DuplicateTable},
		"dependent after drop":   {reader, dropped, sqlerr.UndefinedObject},
		"drop after dependent":   {dropped, reader, sqlerr.DependentObjectsStillExist},
		"dependent after change": {reader, altered, sqlerr.SerializationFailure},
	} {
		_, err := c.mine.Rebase(base, c.theirs)
		require.Error(t, err, name)
		assert.Equal(t, c.want, sqlerr.From(err).Code, name)
	}

	swapped := with(t, reader, viewOf(view, "tmp"), viewOf(outer, "v"), viewOf(view, "w"))
	theirs := with(t, commented, &Schema{ID: schema, Name: "other"})
	merged, err := swapped.Rebase(base, theirs)
	require.NoError(t, err)
	assert.Equal(t, []ID{view, outer, spare}, changedIDs(merged.Changes(theirs)))
	assert.Equal(t, outer, merged.named(relationNames, Name{"other", "v"}))
	assert.Equal(t, "other", get[*View](merged, spare).Schema)
}

package plan

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/function"
)

func TestCloneRenamesOnlyItsOwnColumns(t *testing.T) {
	var columns Columns
	outer, own := columns.Add("outer", column.Int4.Type()), columns.Add("own", column.Int4.Type())
	original := &Filter{
		Input:      &Values{Columns: []ColumnID{own}},
		Conditions: []*Expr{Compare(function.Less, columns.Ref(own), columns.Ref(outer))},
	}
	clone, renaming := Clone(original, &columns)
	assert.NotEqual(t, own, renaming.Of(own))
	assert.Equal(t, []ColumnID{renaming.Of(own)}, Output(clone).List())
	assert.Equal(t, []ColumnID{outer, renaming.Of(own)}, NodeReads(clone).List())
	assert.Equal(t, []ColumnID{own}, Output(original).List())
	assert.Equal(t, []ColumnID{outer, own}, NodeReads(original).List())
}

func TestFormat(t *testing.T) {
	var columns Columns
	name := columns.Ref(columns.Add("name", column.Text.Type()))
	quoted := Compare(function.Equal, name, Constant(name.Type, column.TextValue("it's")))
	e := AndOf(OrOf(quoted, Boolean(false)), Predicate(Not, Predicate(IsNull, name)))
	assert.Equal(t, "(name = 'it''s' OR false) AND name IS NOT NULL", e.Format(&columns))
}

package bind

import (
	"slices"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/sql/plan"
)

// Origin is the column of a table or view that a result repeats as it is. Drivers look its
// constraints up by it. It is zero for a computed value.
type Origin struct {
	Relation catalog.ID
	// Number counts from 1.
	Number int
}

// reading is the columns that one mention of a relation gave.
type reading struct {
	relation catalog.ID
	ids      []plan.ColumnID
}

// origins takes the outermost relation, since a view is noted after those that it reads.
func (b *binder) origins(query *plan.Query) []Origin {
	origins := make([]Origin, len(query.Output))
	for _, r := range b.readings {
		for i, id := range query.Output {
			if position := slices.Index(r.ids, id); position >= 0 {
				origins[i] = Origin{r.relation, position + 1}
			}
		}
	}
	return origins
}

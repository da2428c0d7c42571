package physical_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/optimizer"
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/bind/bindtest"
	"github.com/tutti-sql/tutti/sql/plan"
)

const checkedSchema = `
CREATE TABLE sale (id bigint PRIMARY KEY, buyer int NOT NULL);
CREATE TABLE line (sale bigint, number int, product int NOT NULL, PRIMARY KEY (sale, number));
CREATE TABLE product (id int PRIMARY KEY, brand int NOT NULL);
`

// stageOf returns the score's last stage with a spec of type T, and that spec.
func stageOf[T physical.Spec](score *physical.Score) (*physical.Stage, T) {
	for _, s := range slices.Backward(score.Stages) {
		if spec, ok := s.Spec.(T); ok {
			return s, spec
		}
	}
	panic("the score has no such stage")
}

func TestCheckRejectsBrokenScores(t *testing.T) {
	const (
		merged  = "SELECT s.id, sum(product), max(buyer) FROM sale s JOIN line ON sale = s.id GROUP BY s.id"
		looked  = "SELECT number FROM line JOIN product p ON p.id = product WHERE brand = 1"
		grouped = "SELECT product, count(*) FROM line GROUP BY product"
		sorted  = "SELECT product FROM line ORDER BY product LIMIT 1000"
	)
	tests := []struct {
		name, sql string
		damage    func(*physical.Score, *bindtest.Catalog)
		want      string
	}{
		{"different range maps", merged, func(s *physical.Score, _ *bindtest.Catalog) {
			_, scan := stageOf[*physical.Scan](s)
			scan.Ranges.Pieces++
		}, "co-partitioned"},
		{"overlapping segments", merged, func(_ *physical.Score, c *bindtest.Catalog) {
			c.Table("sale").Contents.Sorted = false
		}, "sorted on the first key"},
		{"groups that an outer join has scattered", merged, func(s *physical.Score, _ *bindtest.Catalog) {
			_, merge := stageOf[*physical.Merge](s)
			merge.Matches[0].Kind = plan.FullJoin
		}, "share a piece"},
		{"groups split among pieces", grouped, func(s *physical.Score, _ *bindtest.Catalog) {
			stage, _ := stageOf[*physical.Aggregator](s)
			stage.Inputs[0].Method = physical.RoundRobin
		}, "share a piece"},
		{"groups that are not adjacent", grouped, func(s *physical.Score, _ *bindtest.Catalog) {
			_, aggregator := stageOf[*physical.Aggregator](s)
			aggregator.Sorted = true
		}, "adjacent"},
		{"a collector into a parallel stage", grouped, func(s *physical.Score, _ *bindtest.Catalog) {
			stage, _ := stageOf[*physical.Aggregator](s)
			stage.Inputs[0].Method = physical.CollectAny
		}, "a parallel one a partitioner"},
		{"a missing column", grouped, func(s *physical.Score, _ *bindtest.Catalog) {
			s.Stages[0].Output = nil
		}, "is not available"},
		{"unequal partitions", sorted, func(s *physical.Score, _ *bindtest.Catalog) {
			s.Stages[0].Partitions = 1
		}, "a Same link"},
		{"a merge of unsorted pieces", sorted, func(s *physical.Score, _ *bindtest.Catalog) {
			stage, _ := stageOf[*physical.Sort](s)
			stage.Spec = &physical.Filter{}
		}, "not sorted"},
		{"a false presorted key", sorted, func(s *physical.Score, _ *bindtest.Catalog) {
			_, sort := stageOf[*physical.Sort](s)
			sort.Presorted, sort.Whole = 1, false
		}, "presorted"},
		{"a key filter under an outer join", looked, func(s *physical.Score, _ *bindtest.Catalog) {
			_, lookup := stageOf[*physical.Lookup](s)
			lookup.Matches[0].Kind = plan.LeftJoin
		}, "needs the rows that it drops"},
		{"a key filter on its own reference", looked, func(s *physical.Score, _ *bindtest.Catalog) {
			_, primary := stageOf[*physical.Scan](s)
			reference := s.Stages[0].Spec.(*physical.Scan)
			reference.KeyFilters = slices.Clone(primary.KeyFilters)
			reference.KeyFilters[0].Column = reference.Columns[0]
		}, "made from its own rows"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			c := bindtest.New(t, checkedSchema)
			for _, name := range []string{"sale", "line", "product"} {
				table := c.Table(name)
				table.Contents = catalog.Contents{Rows: 1e6, Segments: 1, Layout: table.Declared, Sorted: true}
				for range table.Columns {
					table.Contents.Stats = append(table.Contents.Stats, catalog.Stats{Min: 1, Max: 1e6, Distinct: 1e6})
				}
			}
			c.Table("product").Contents.Rows = 1000
			score, err := optimizer.Plan(c.Query(t, test.sql), nil, optimizer.Options{Nodes: []string{"a", "b"}})
			require.NoError(t, err)
			test.damage(score, c)
			assert.ErrorContains(t, physical.Check(score, c.TableByID), test.want)
		})
	}
}

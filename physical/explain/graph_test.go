package explain

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/plan"
	"github.com/tutti-sql/tutti/sql/source/stdin"
)

func TestGraph(t *testing.T) {
	score := &physical.Score{Nodes: []string{"a", "b"}, Columns: new(plan.Columns), Stages: []*physical.Stage{
		{Name: "in", Spec: &physical.Scan{Access: new(stdin.Access)}, Partitions: 2},
		{Name: "out", Spec: &physical.Export{}, Partitions: 1, Inputs: []physical.Link{{Method: physical.CollectAny}}},
	}}
	physical.Compose(score, true)
	assert.Equal(t, []GraphLink{{To: 1, Method: "collect"}}, NewGraph(score, physical.Report{}).Links,
		"a job that has not started")

	report := physical.Report{Stages: [][]physical.Counts{{
		{Tally: physical.Tally{RowsOut: 30, BytesMoved: 300}, Hosts: []string{"west", "east"}},
		{Tally: physical.Tally{RowsOut: 10, BytesMoved: 100}, Hosts: []string{"east"}},
	}, {{}}}}
	graph := NewGraph(score, report)
	assert.EqualValues(t, 40, graph.Links[0].Rows)
	assert.Equal(t, &actual{
		Rows: 40, RowsPerPartition: []int64{30, 10}, Skew: 1.5, Hosts: []string{"east", "west"}, BytesMoved: 400,
	}, graph.Stages[0].Actual)
	assert.Contains(t, strings.Join(Text(score, &report), "\n"), "hosts=east,west moved=400B")
}

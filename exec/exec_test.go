package exec_test

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/stretchr/testify/require"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/connector/delimited"
	"github.com/tutti-sql/tutti/exec"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/physical/explain"
	"github.com/tutti-sql/tutti/sql/plan"
	"github.com/tutti-sql/tutti/sql/source"
	"github.com/tutti-sql/tutti/sql/source/stdin"
	"github.com/tutti-sql/tutti/storage"
	"github.com/tutti-sql/tutti/storage/scratch"
)

var bigint = column.Int8.Type()

// design builds by hand a score whose rows are one bigint, n.
type design struct {
	t *testing.T
	physical.Score
	n []plan.ColumnID
}

func newDesign(t *testing.T, nodes int) *design {
	d := &design{t: t, Score: physical.Score{Columns: new(plan.Columns)}}
	for node := range nodes {
		d.Nodes = append(d.Nodes, fmt.Sprint("node", node+1))
	}
	d.n = []plan.ColumnID{d.Columns.Add("n", bigint)}
	return d
}

func (d *design) add(spec physical.Spec, partitions int, inputs ...physical.Link) physical.Link {
	name := fmt.Sprint("stage", len(d.Stages))
	d.Stages = append(d.Stages,
		&physical.Stage{Name: name, Spec: spec, Inputs: inputs, Output: d.n, Partitions: partitions})
	return physical.Link{From: physical.StageID(len(d.Stages) - 1)}
}

func by(method physical.Method, link physical.Link) physical.Link {
	link.Method = method
	return link
}

func number(n int64) *plan.Expr { return plan.Constant(bigint, column.WordValue(n)) }

func (d *design) series(first, last int64, partitions int) physical.Link {
	f, err := function.ResolveGenerator("generate_series", []column.Type{bigint, bigint})
	require.NoError(d.t, err)
	return d.add(&physical.Generate{Func: f, Args: []*plan.Expr{number(first), number(last)}, Columns: d.n[:1]},
		partitions)
}

func (d *design) export(in physical.Link) { d.add(&physical.Export{Columns: d.n}, 1, in) }

func (d *design) ascending() []plan.SortKey { return []plan.SortKey{{Column: d.n[0]}} }

func (d *design) run(ctx context.Context, job exec.Job, combine bool) ([]int64, exec.Result, error) {
	physical.Compose(&d.Score, combine)
	var rows []int64
	job.Score, job.BatchRows = &d.Score, 7
	job.Export = func(b *column.Batch) error {
		rows = append(rows, b.Columns[0].Words...)
		return nil
	}
	result, err := exec.Run(ctx, &job)
	return rows, result, err
}

func (d *design) rows(combine bool) []int64 {
	rows, _, err := d.run(d.t.Context(), exec.Job{}, combine)
	require.NoError(d.t, err)
	return rows
}

func upTo(last int64) (all []int64) {
	for n := range last {
		all = append(all, n+1)
	}
	return all
}

func TestProcessesAreThoseThatTheScoreCounts(t *testing.T) {
	requireProcesses := func(t *testing.T, d *design, result exec.Result, want int) {
		require.Equal(t, want, 1+result.Report.Leaders+result.Report.Players)
		lines := explain.Text(&d.Score, nil)
		require.Contains(t, lines[len(lines)-1], fmt.Sprintf("It runs %d processes on %d nodes", want, len(d.Nodes)))
	}
	positive := func(d *design) *physical.Filter {
		return &physical.Filter{
			Conditions: []*plan.Expr{plan.Compare(function.Greater, d.Columns.Ref(d.n[0]), number(0))},
		}
	}
	columns := []catalog.Column{{Name: "n", Type: bigint}}

	t.Run("three parallel stages on two nodes", func(t *testing.T) {
		store, err := storage.Open("data", storage.Options{FS: vfs.NewMem()})
		require.NoError(t, err)
		defer store.Close()
		txn := store.Begin()
		defer txn.Rollback()
		table, err := txn.Catalog.CreateTable(catalog.Table{
			Name: catalog.Name{Schema: "public", Name: "t"}, Columns: columns,
		})
		require.NoError(t, err)

		d := newDesign(t, 2)
		d.add(&physical.Write{Table: table.ID, Columns: d.n}, 2, d.add(positive(d), 2, d.series(-9, 100, 2)))
		_, result, err := d.run(t.Context(), exec.Job{Txn: txn}, false)
		require.NoError(t, err)
		require.EqualValues(t, 100, result.Rows)
		requireProcesses(t, d, result, 9)
	})
	t.Run("file, Modify, Filter, file on three nodes", func(t *testing.T) {
		d := newDesign(t, 3)
		file := d.add(&physical.Scan{
			Access: new(stdin.Access), Selection: source.Selection{Columns: d.n, Positions: []int{0}},
		}, 1)
		d.export(by(physical.CollectAny,
			d.add(positive(d), 3, d.add(&physical.Modify{}, 3, by(physical.RoundRobin, file)))))
		format := delimited.Format{CSV: true, Delimiter: ',', Quote: '"', Escape: '"'}
		stream := delimited.NewImporter(strings.NewReader("1\n-2\n3\n"), format, "t", columns)
		rows, result, err := d.run(t.Context(), exec.Job{Sources: source.Resources{Stream: stream}}, false)
		require.NoError(t, err)
		require.ElementsMatch(t, []int64{1, 3}, rows)
		requireProcesses(t, d, result, 12)
	})
}

func TestPartitionersAndCollectorsKeepEveryRow(t *testing.T) {
	for _, partitioner := range []physical.Method{physical.Same, physical.Hash, physical.Modulus, physical.RoundRobin} {
		for _, collector := range []physical.Method{
			physical.CollectAny, physical.CollectOrdered, physical.CollectSortMerge,
		} {
			d := newDesign(t, 3)
			in := by(partitioner, d.series(1, 2000, 3))
			in.Keys, in.Buckets = d.n, 8
			out := by(collector, d.add(&physical.Sort{Order: d.ascending()}, 3, in))
			out.Order = d.ascending()
			d.export(out)
			rows := d.rows(false)
			if collector != physical.CollectSortMerge &&
				(collector != physical.CollectOrdered || partitioner != physical.Same) {
				slices.Sort(rows)
			}
			require.Equal(t, upTo(2000), rows, "partitioner %d, collector %d", partitioner, collector)
		}
	}
}

func TestFunnelModes(t *testing.T) {
	for mode, want := range map[physical.FunnelMode][]int64{
		physical.Sequence:   {3, 4, 5, 1, 2, 3},
		physical.SortFunnel: {1, 2, 3, 3, 4, 5},
	} {
		for _, combine := range []bool{true, false} {
			d := newDesign(t, 1)
			d.export(d.add(&physical.Funnel{Mode: mode, Sources: [][]plan.ColumnID{d.n, d.n}, Order: d.ascending()},
				1, d.series(3, 5, 1), d.series(1, 3, 1)))
			require.Equal(t, want, d.rows(combine))
		}
	}
}

func TestRemoveDuplicatesKeepsFirst(t *testing.T) {
	divide, err := function.ResolveScalar("/", []column.Type{bigint, bigint})
	require.NoError(t, err)
	d := newDesign(t, 1)
	tens := d.Columns.Add("tens", bigint)
	keyed := d.add(&physical.Transformer{
		Definitions: []plan.Definition{{Column: tens, Expr: plan.Apply(divide, d.Columns.Ref(d.n[0]), number(10))}},
	}, 1, d.series(1, 25, 1))
	d.Stages[keyed.From].Output = []plan.ColumnID{d.n[0], tens}
	d.export(d.add(&physical.RemoveDuplicates{Keys: []plan.ColumnID{tens}, Count: 1}, 1, keyed))
	require.Equal(t, []int64{1, 10, 20}, d.rows(true))
}

// The second reader of the Copy starts only when the first has ended, long after the link would be full.
func TestForkThatRejoinsDoesNotDeadlock(t *testing.T) {
	d := newDesign(t, 1)
	fork := d.add(&physical.Copy{}, 1, d.series(1, 5000, 1))
	d.export(d.add(&physical.Funnel{Mode: physical.Sequence, Sources: [][]plan.ColumnID{d.n, d.n}}, 1, fork, fork))
	require.Equal(t, append(upTo(5000), upTo(5000)...), d.rows(false))
}

func TestHeadStopsAnEndlessSource(t *testing.T) {
	d := newDesign(t, 2)
	d.export(d.add(&physical.Head{Offset: 2, Count: 3}, 1, by(physical.CollectOrdered, d.series(1, 1<<62, 2))))
	require.Equal(t, []int64{3, 4, 5}, d.rows(false))
}

func TestFailureEndsEveryPlayerAndNamesItsStage(t *testing.T) {
	for code, kernel := range map[sqlerr.Code]function.Kernel{
		sqlerr.DivisionByZero: func([]*column.Vector, *column.Vector) error {
			return sqlerr.New(sqlerr.DivisionByZero, "division by zero")
		},
		sqlerr.InternalError: func([]*column.Vector, *column.Vector) error { panic(io.EOF) },
	} {
		d := newDesign(t, 2)
		broken := plan.Apply(&function.Scalar{Name: "broken", Result: column.Bool.Type(), Kernel: kernel},
			d.Columns.Ref(d.n[0]))
		d.export(by(physical.CollectAny,
			d.add(&physical.Filter{Conditions: []*plan.Expr{broken}}, 2, d.series(1, 1<<62, 2))))
		_, _, err := d.run(t.Context(), exec.Job{}, false)
		require.Equal(t, code, sqlerr.From(err).Code)
		if code != sqlerr.InternalError {
			require.Equal(t, `Filter stage "stage1"`, sqlerr.From(err).Where)
		}
	}
}

func TestScratchSpaceIsReturnedHoweverAJobEnds(t *testing.T) {
	for limit, fails := range map[int64]bool{0: false, 2000: true} {
		files := vfs.NewMem()
		scratch, err := scratch.New(files, []string{"a", "b"}, limit)
		require.NoError(t, err)
		d := newDesign(t, 1)
		d.export(d.add(&physical.Sort{Order: d.ascending()}, 1, d.series(1, 3000, 1)))
		rows, result, err := d.run(t.Context(), exec.Job{Scratch: scratch, ForceSpill: true}, true)
		if fails {
			require.Equal(t, sqlerr.DiskFull, sqlerr.From(err).Code)
		} else {
			require.Equal(t, upTo(3000), rows)
		}
		require.Positive(t, result.Report.Stages[1][0].Spilled)
		require.Zero(t, scratch.Used())
		left, err := files.List("")
		require.NoError(t, err)
		require.Empty(t, left)
	}
}

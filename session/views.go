package session

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/datetime"
	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/configs"
	"github.com/tutti-sql/tutti/sql/bind"
)

// systemSchema holds the views of the engine's own state.
const systemSchema = "apt"

func (r relations) systemView(name string) *bind.Virtual {
	switch name {
	case "data_sets":
		return virtual(dataSetFields, func() []DataSet { return readableDataSets(r.txn, r.rights) })
	case "nodes":
		return virtual(nodeFields, r.nodes)
	case "memory":
		return virtual(memoryFields, func() []Usage { return []Usage{r.engine.Usage()} })
	case "jobs":
		return virtual(jobFields, r.jobs)
	}
	return nil
}

func (r relations) jobs() []jobRecord { return r.engine.history.list(r.rights) }

// nodes have their folders only for a role that may read all settings.
func (r relations) nodes() []configs.Node {
	nodes := slices.Clone(r.engine.nodes)
	if r.engine.cluster != nil {
		nodes = slices.Clone(r.engine.cluster.Nodes)
	}
	for i := 0; i < len(nodes) && !r.rights.Has(catalog.ReadAllSettings); i++ {
		nodes[i].Disks, nodes[i].ScratchDisks = nil, nil
	}
	return nodes
}

// field is a column of a view that has a row for each T.
type field[T any] struct {
	name  string
	kind  column.Kind
	value func(T) column.Value
}

func virtual[T any](fields []field[T], list func() []T) *bind.Virtual {
	view := &bind.Virtual{Rows: func() [][]column.Value {
		var rows [][]column.Value
		for _, item := range list() {
			row := make([]column.Value, len(fields))
			for i, f := range fields {
				row[i] = f.value(item)
			}
			rows = append(rows, row)
		}
		return rows
	}}
	for _, f := range fields {
		view.Columns = append(view.Columns, catalog.Column{Name: f.name, Type: f.kind.Type()})
	}
	return view
}

var nodeFields = []field[configs.Node]{
	{"name", column.Text, func(n configs.Node) column.Value { return text(n.Name) }},
	{"fastname", column.Text, func(n configs.Node) column.Value { return text(n.FastName) }},
	{"pools", column.Text, func(n configs.Node) column.Value { return text(commaList(n.Pools, strconv.Quote)) }},
	{"works", column.Bool, func(n configs.Node) column.Value { return column.BoolValue(n.Works()) }},
	{"disks", column.Text, func(n configs.Node) column.Value { return folders(n.Disks) }},
	{"scratch_disks", column.Text, func(n configs.Node) column.Value { return folders(n.ScratchDisks) }},
}

var jobFields = []field[jobRecord]{
	{"id", column.Int8, func(j jobRecord) column.Value { return column.WordValue(j.id) }},
	{"user_name", column.Text, func(j jobRecord) column.Value { return text(j.user) }},
	{"application_name", column.Text, func(j jobRecord) column.Value { return text(j.application) }},
	{"state", column.Text, func(j jobRecord) column.Value { return text(string(j.state)) }},
	{"started", column.Timestamp, func(j jobRecord) column.Value {
		return column.WordValue(datetime.FromTime(j.started))
	}},
	{"elapsed_ms", column.Float8, func(j jobRecord) column.Value {
		return column.WordValue(int64(math.Float64bits(float64(j.elapsed.Microseconds()) / 1000)))
	}},
	{"nodes", column.Int4, func(j jobRecord) column.Value { return wordOrNull(j.nodes) }},
	{"processes", column.Int4, func(j jobRecord) column.Value { return wordOrNull(j.processes) }},
	{"rows", column.Int8, func(j jobRecord) column.Value {
		if j.state != finished {
			return column.Null
		}
		return column.WordValue(j.rows)
	}},
	{"sqlstate", column.Text, func(j jobRecord) column.Value { return text(string(j.code)) }},
	{"error", column.Text, func(j jobRecord) column.Value { return text(j.message) }},
	{"statement", column.Text, func(j jobRecord) column.Value { return text(j.statement) }},
}

// text is null for the empty string.
func text(s string) column.Value {
	if s == "" {
		return column.Null
	}
	return column.TextValue(strings.ToValidUTF8(s, "\uFFFD"))
}

func wordOrNull(n int) column.Value {
	if n == 0 {
		return column.Null
	}
	return column.WordValue(int64(n))
}

func commaList[T any](items []T, spell func(T) string) string { return format.Join(items, ", ", spell) }

func folders(resources []configs.Resource) column.Value {
	return text(commaList(resources, func(r configs.Resource) string { return r.Path }))
}

var memoryFields = []field[Usage]{
	bytesField("jobs_bytes", func(u Usage) int64 { return u.JobMemory }),
	bytesField("jobs_limit", func(u Usage) int64 { return u.JobMemoryLimit }),
	bytesField("cache_bytes", func(u Usage) int64 { return u.Cache }),
	bytesField("cache_limit", func(u Usage) int64 { return u.CacheLimit }),
	bytesField("scratch_bytes", func(u Usage) int64 { return u.Scratch }),
}

func bytesField(name string, bytes func(Usage) int64) field[Usage] {
	return field[Usage]{name, column.Int8, func(u Usage) column.Value { return column.WordValue(bytes(u)) }}
}

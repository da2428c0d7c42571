package explain

import (
	"slices"

	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/physical"
)

// graphPhraseBytes bounds each setting of a Graph, since one can hold a constant of any size.
const graphPhraseBytes = 1000

// Graph is a score and its report as stages and links, for drawing. It keeps no hold on either.
type Graph struct {
	// Stages are in the score's order.
	Stages    []GraphStage `json:"stages"`
	Links     []GraphLink  `json:"links"`
	Decisions []decision   `json:"decisions"`
	Advice    []advice     `json:"advice"`
	Processes processes    `json:"processes"`
	// ElapsedMS is how long the job had run when the report was taken.
	ElapsedMS float64 `json:"elapsed_ms"`
}

// GraphStage is a stage with the operator that runs it.
type GraphStage struct {
	stage
	Operator int      `json:"operator"`
	Nodes    []string `json:"nodes"`
	// Partitions is empty if the job has not reported on the stage.
	Partitions []GraphPartition `json:"partitions"`
}

// GraphPartition is what one player did in a stage.
type GraphPartition struct {
	RowsIn  int64   `json:"rows_in"`
	RowsOut int64   `json:"rows_out"`
	TimeMS  float64 `json:"time_ms"`
}

// GraphLink is one input of a stage.
type GraphLink struct {
	From physical.StageID `json:"from"`
	To   physical.StageID `json:"to"`
	// Method names the partitioner or collector. It is empty between combined stages.
	Method string `json:"method,omitempty"`
	// Reference says that the rows are matched against those of the stage's first input.
	Reference bool  `json:"reference,omitempty"`
	Rows      int64 `json:"rows"`
}

var methodNames = map[physical.Method]string{
	physical.Same: "same", physical.Hash: "hash", physical.Modulus: "modulus", physical.Range: "range",
	physical.Sampled:    "range",
	physical.RoundRobin: "round robin", physical.Entire: "entire", physical.CollectAny: "collect",
	physical.CollectOrdered: "collect in order", physical.CollectSortMerge: "sort merge",
}

// NewGraph returns the graph of a score. The report may be that of a job that is running or has failed.
func NewGraph(score *physical.Score, report physical.Report) *Graph {
	report.Stages = slices.Clip(report.Stages)
	for _, s := range score.Stages[len(report.Stages):] {
		report.Stages = append(report.Stages, make([]physical.Counts, s.Partitions))
	}
	o := newOutline(score, &report)
	g := &Graph{
		Stages: make([]GraphStage, len(score.Stages)), Links: []GraphLink{},
		Decisions: o.Decisions, Advice: o.Advice, Processes: o.Processes, ElapsedMS: *o.ElapsedMS,
	}
	for i, op := range o.Operators {
		for _, s := range op.Stages {
			g.Stages[s.ID] = newGraphStage(s, i, op.Nodes, report.Stages[s.ID])
		}
	}
	g.link(score)
	return g
}

func newGraphStage(s stage, operator int, nodes []string, partitions []physical.Counts) GraphStage {
	s.Round = nil
	for i, phrase := range s.Settings {
		s.Settings[i] = format.Excerpt(phrase, graphPhraseBytes)
	}
	out := GraphStage{stage: s, Operator: operator, Nodes: nodes}
	for _, c := range partitions {
		out.Partitions = append(out.Partitions, GraphPartition{c.RowsIn, c.RowsOut, round(c.Time.Seconds() * 1000)})
	}
	return out
}

func (g *Graph) link(score *physical.Score) {
	for id, s := range score.Stages {
		_, funnel := s.Spec.(*physical.Funnel)
		to := &g.Stages[id]
		for input, in := range s.Inputs {
			from := &g.Stages[in.From]
			link := GraphLink{From: in.From, To: to.ID, Reference: input > 0 && !funnel, Rows: from.Actual.Rows}
			if from.Operator != to.Operator {
				link.Method = methodNames[in.Method]
			}
			// A stage with several outputs counts their rows together.
			switch score.Stages[in.From].Spec.(type) {
			case *physical.Copy:
				link.Rows = from.rowsIn()
			case *physical.Switch:
				link.Rows = min(link.Rows, to.rowsIn())
			}
			g.Links = append(g.Links, link)
		}
	}
}

func (s *GraphStage) rowsIn() (rows int64) {
	for _, p := range s.Partitions {
		rows += p.RowsIn
	}
	return rows
}

// Shape returns the graph without its stages' settings and the optimizer's words,
// which can quote parameters, the text of views and values from tables.
func (g *Graph) Shape() *Graph {
	shape := *g
	shape.Stages, shape.Decisions, shape.Advice = slices.Clone(g.Stages), []decision{}, []advice{}
	for i := range shape.Stages {
		shape.Stages[i].Settings = nil
	}
	return &shape
}

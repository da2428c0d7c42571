// Package explain prints a score: as DataStage's dump score, as JSON, or as a picture.
package explain

import (
	"encoding/json"
	"math"
	"slices"
	"strings"

	"github.com/tutti-sql/tutti/physical"
)

// outline is a score, and perhaps its report, in the terms that people read.
// Every format prints it, and it is itself the JSON format.
type outline struct {
	DataSets  []dataSet  `json:"data_sets"`
	Operators []operator `json:"operators"`
	Decisions []decision `json:"decisions"`
	Advice    []advice   `json:"advice"`
	Processes processes  `json:"processes"`
	ElapsedMS *float64   `json:"elapsed_ms,omitempty"`
}

type dataSet struct {
	From    endpoint `json:"from"`
	To      endpoint `json:"to"`
	Routing string   `json:"routing"`
}

type endpoint struct {
	Operator int              `json:"operator"`
	Stage    physical.StageID `json:"stage"`
}

type operator struct {
	Mode   string   `json:"mode"`
	Nodes  []string `json:"nodes"`
	Stages []stage  `json:"stages"`
}

type stage struct {
	ID       physical.StageID   `json:"id"`
	Kind     string             `json:"kind"`
	Name     string             `json:"name"`
	Settings []string           `json:"settings,omitempty"`
	Inputs   []physical.StageID `json:"inputs,omitempty"`
	Estimate int64              `json:"estimated_rows"`
	Actual   *actual            `json:"actual,omitempty"`
	Round    *outline           `json:"round,omitempty"`
	title    string
}

type actual struct {
	Rows             int64   `json:"rows"`
	RowsPerPartition []int64 `json:"rows_per_partition"`
	// Skew is the fullest partition's input over the mean.
	Skew         float64 `json:"skew"`
	TimeMS       float64 `json:"time_ms"`
	MemoryBytes  int64   `json:"memory_bytes"`
	SpilledBytes int64   `json:"spilled_bytes"`
	// Hosts and BytesMoved are those of a job on several hosts.
	Hosts      []string `json:"hosts,omitempty"`
	BytesMoved int64    `json:"bytes_moved,omitempty"`
}

type decision struct {
	Subject string `json:"subject"`
	Rule    int    `json:"rule"`
	Reason  string `json:"reason"`
	Stage   string `json:"stage,omitempty"`
}

type advice struct {
	Reason    string `json:"reason"`
	Statement string `json:"statement"`
}

type processes struct {
	Total      int `json:"total"`
	Conductors int `json:"conductors"`
	Leaders    int `json:"section_leaders"`
	Players    int `json:"players"`
}

func newOutline(score *physical.Score, report *physical.Report) *outline {
	o := &outline{DataSets: []dataSet{}, Decisions: []decision{}, Advice: []advice{}}
	operatorOf := make([]int, len(score.Stages))
	for i, op := range score.Operators {
		out := operator{Mode: "parallel"}
		if score.Stages[op.Stages[0]].Sequential() {
			out.Mode = "sequential"
		}
		for _, node := range op.Nodes {
			out.Nodes = append(out.Nodes, nodeName(score, node, score.Stages[op.Stages[0]].Site))
		}
		for _, id := range op.Stages {
			operatorOf[id] = i
			out.Stages = append(out.Stages, newStage(score, report, id))
		}
		o.Operators = append(o.Operators, out)
	}
	for _, set := range score.VirtualDataSets {
		to := score.Stages[set.To]
		in := to.Inputs[set.Input]
		o.DataSets = append(o.DataSets, dataSet{
			endpoint{operatorOf[in.From], in.From}, endpoint{operatorOf[set.To], set.To}, routing(score, in, to),
		})
		if score.Crosses(set) {
			o.DataSets[len(o.DataSets)-1].Routing += " through the bucket"
		}
	}
	for _, d := range score.Decisions {
		o.Decisions = append(o.Decisions, decision(d))
	}
	for _, a := range score.Advice {
		o.Advice = append(o.Advice, advice(a))
	}
	o.Processes = processes{1 + score.Leaders() + score.Players(), 1, score.Leaders(), score.Players()}
	if report != nil {
		o.ElapsedMS = new(round(report.Elapsed.Seconds() * 1000))
	}
	return o
}

// nodeName says where a player runs, in a job on several hosts.
func nodeName(score *physical.Score, node int, site physical.Site) string {
	switch {
	case !score.Distributed():
		return score.Nodes[node]
	case site == physical.Hosts:
		return score.Nodes[node] + "@" + score.Hosts[node]
	case site == physical.Everywhere:
		return "every host"
	}
	return "server"
}

func newStage(score *physical.Score, report *physical.Report, id physical.StageID) stage {
	s := score.Stages[id]
	out := stage{
		ID: id, Kind: s.Spec.Kind(), Name: s.Name, Settings: score.Describe(s),
		Estimate: int64(min(math.Round(s.Rows), 1e18)), title: title(s),
	}
	for _, in := range s.Inputs {
		out.Inputs = append(out.Inputs, in.From)
	}
	if report != nil {
		out.Actual = newActual(report.Stages[id])
	}
	if loop, ok := s.Spec.(*physical.Loop); ok {
		var rounds *physical.Report
		if report != nil && len(report.Stages[id][0].Round.Stages) == len(loop.Round.Stages) {
			rounds = &report.Stages[id][0].Round
		}
		out.Round = newOutline(loop.Round, rounds)
		out.Round.ElapsedMS = nil
	}
	return out
}

func newActual(partitions []physical.Counts) *actual {
	a := &actual{Skew: 1}
	var loads []int64
	total := int64(0)
	for _, c := range partitions {
		a.Rows, a.RowsPerPartition = a.Rows+c.RowsOut, append(a.RowsPerPartition, c.RowsOut)
		a.TimeMS = max(a.TimeMS, round(c.Time.Seconds()*1000))
		a.MemoryBytes, a.SpilledBytes = a.MemoryBytes+c.Memory, a.SpilledBytes+c.Spilled
		a.Hosts, a.BytesMoved = append(a.Hosts, c.Hosts...), a.BytesMoved+c.BytesMoved
		load := max(c.RowsIn, c.RowsOut)
		loads, total = append(loads, load), total+load
	}
	slices.Sort(a.Hosts)
	a.Hosts = slices.Compact(a.Hosts)
	if total > 0 {
		a.Skew = round(float64(slices.Max(loads)) * float64(len(loads)) / float64(total))
	}
	return a
}

func round(x float64) float64 { return math.Round(x*100) / 100 }

func (o *outline) stage(at endpoint) *stage {
	stages := o.Operators[at.Operator].Stages
	return &stages[slices.IndexFunc(stages, func(s stage) bool { return s.ID == at.Stage })]
}

// JSON returns the score as one JSON document. The report may be nil.
func JSON(score *physical.Score, report *physical.Report) (string, error) {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(newOutline(score, report))
	return strings.TrimSpace(text.String()), err
}

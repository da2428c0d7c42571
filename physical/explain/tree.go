package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/physical"
)

// routineRules are those of the decisions that nearly every scan has: how many nodes it
// runs on, and how many columns it reads. The tree shows the first and leaves out the second.
var routineRules = []int{5, 24}

// Tree returns a score as a short plan: each stage above its inputs, with the reasons
// for it. With a report it adds what each stage did.
func Tree(score *physical.Score, report *physical.Report) []string {
	p := &treePrinter{printer: printer{outline: newOutline(score, report)}}
	p.job(score, 0)
	for _, a := range p.Advice {
		p.line("Advice: %s", a.Reason)
		p.line("  %s", a.Statement)
	}
	if p.ElapsedMS != nil {
		p.line("It took %.2f ms.", *p.ElapsedMS)
	}
	return p.lines
}

type treePrinter struct {
	printer
	score  *physical.Score
	stages []*stage
	// shown marks the stages that have been printed, since a fork has several readers.
	shown []bool
}

func (p *treePrinter) job(score *physical.Score, depth int) {
	p.score, p.stages, p.shown = score, make([]*stage, len(score.Stages)), make([]bool, len(score.Stages))
	for _, op := range p.Operators {
		for i := range op.Stages {
			p.stages[op.Stages[i].ID] = &op.Stages[i]
		}
	}
	for id, s := range score.Stages {
		if s.Final() {
			p.tree(physical.Link{From: physical.StageID(id)}, depth)
		}
	}
	p.reasons("", depth)
}

// tree prints the stage that a link comes from, and its inputs.
func (p *treePrinter) tree(link physical.Link, depth int) {
	s, out := p.score.Stages[link.From], p.stages[link.From]
	switch s.Spec.(type) {
	case *physical.LookupCreate, *physical.Buffer: // they only hold rows for their reader
		p.tree(s.Inputs[0], depth)
		return
	}
	indent := strings.Repeat("  ", depth)
	head := indent + p.arrival(link) + out.title
	if p.shown[link.From] {
		p.line("%s (see above)", head)
		return
	}
	p.shown[link.From] = true
	if len(out.Settings) > 0 {
		head += ": " + strings.Join(out.Settings, "; ")
	}
	p.line("%s  (%s)", head, figures(s, out))
	p.reasons(s.Name, depth+1)
	for _, in := range s.Inputs {
		p.tree(in, depth+1)
	}
	if loop, ok := s.Spec.(*physical.Loop); ok {
		p.line("%s  each round:", indent)
		round := &treePrinter{printer: printer{outline: out.Round}}
		round.job(loop.Round, depth+2)
		p.lines = append(p.lines, round.lines...)
	}
}

// arrival says how a link moves its rows, unless it leaves them where they are.
func (p *treePrinter) arrival(link physical.Link) string {
	if link.Method == physical.Same {
		return ""
	}
	keys := format.Join(link.Reads().List(), ", ", p.score.Columns.Name)
	return "[" + strings.TrimSpace(methodNames[link.Method]+" "+keys) + "] "
}

func (p *treePrinter) reasons(stage string, depth int) {
	for _, d := range p.Decisions {
		if d.Stage == stage && (stage == "" || !slices.Contains(routineRules, d.Rule)) {
			p.line("%s-- %s (R%d): %s", strings.Repeat("  ", depth), d.Subject, d.Rule, d.Reason)
		}
	}
}

func figures(s *physical.Stage, out *stage) string {
	text := "about " + count(out.Estimate, "row")
	if s.Partitions > 1 {
		text += " on " + count(s.Partitions, "node")
	}
	a := out.Actual
	if a == nil {
		return text
	}
	text += fmt.Sprintf("; gave %d in %.2f ms", a.Rows, a.TimeMS)
	if a.SpilledBytes > 0 {
		text += ", spilled " + bytes(a.SpilledBytes)
	}
	return text
}

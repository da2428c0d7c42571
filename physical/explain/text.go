package explain

import (
	"fmt"
	"strings"

	"github.com/tutti-sql/tutti/physical"
)

const combined = "APT_CombinedOperatorController:"

// Text returns the lines of the dump score (R3), followed by the optimizer's
// decisions and advice. With a report it adds what each stage did.
func Text(score *physical.Score, report *physical.Report) []string {
	return text("main_program", newOutline(score, report))
}

func text(program string, o *outline) []string {
	p := &printer{outline: o}
	p.line("%s: This step has %s:", program, count(len(p.DataSets), "dataset"))
	for i, set := range p.DataSets {
		p.line("ds%d: {%s", i, p.endpoint(set.From))
		p.line("      %s", set.Routing)
		p.line("      %s}", p.endpoint(set.To))
	}
	p.line("It has %s:", count(len(p.Operators), "operator"))
	for i := range p.Operators {
		p.operator(i)
	}
	p.line("It made %s:", count(len(p.Decisions), "decision"))
	for _, d := range p.Decisions {
		p.line("  %s (R%d): %s", d.Subject, d.Rule, d.Reason)
	}
	for _, a := range p.Advice {
		p.line("Advice: %s", a.Reason)
		p.line("  %s", a.Statement)
	}
	if p.ElapsedMS != nil {
		p.line("It took %.2f ms.", *p.ElapsedMS)
	}
	n := p.Processes
	p.line("It runs %d processes on %s: 1 conductor, %s and %s.",
		n.Total, count(n.Leaders, "node"), count(n.Leaders, "section leader"), count(n.Players, "player"))
	return p.lines
}

type printer struct {
	*outline
	lines []string
}

func (p *printer) line(format string, args ...any) {
	p.lines = append(p.lines, fmt.Sprintf(format, args...))
}

func count[N int | int64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func (p *printer) endpoint(at endpoint) string {
	op, name := p.Operators[at.Operator], p.stage(at).title
	if len(op.Stages) > 1 {
		name = combined + name
	}
	return fmt.Sprintf("op%d[%dp] (%s %s)", at.Operator, len(op.Nodes), op.Mode, name)
}

func (p *printer) operator(i int) {
	op := p.Operators[i]
	head := fmt.Sprintf("op%d[%dp] {(%s ", i, len(op.Nodes), op.Mode)
	if len(op.Stages) == 1 {
		p.stageLines(head, &op.Stages[0])
		p.line("    on nodes (")
	} else {
		p.line("%s%s", head, combined)
		for s := range op.Stages {
			p.stageLines("      (", &op.Stages[s])
		}
		p.line("    ) on nodes (")
	}
	for partition, node := range op.Nodes {
		p.line("      %s[op%d,p%d]", node, i, partition)
	}
	p.line("    )}")
}

func (p *printer) stageLines(head string, s *stage) {
	if len(s.Settings) == 0 {
		p.line("%s%s)", head, s.title)
	} else {
		p.line("%s%s {%s})", head, s.title, strings.Join(s.Settings, "; "))
	}
	if a := s.Actual; a != nil {
		p.line("          rows=%d %v estimate=%d skew=%.2f time=%.2fms memory=%s spill=%s",
			a.Rows, a.RowsPerPartition, s.Estimate, a.Skew, a.TimeMS, bytes(a.MemoryBytes), bytes(a.SpilledBytes))
		if len(a.Hosts) > 0 {
			p.line("          hosts=%s moved=%s", strings.Join(a.Hosts, ","), bytes(a.BytesMoved))
		}
	}
	if s.Round != nil {
		for _, line := range text("each round of "+s.Name, s.Round) {
			p.line("        | %s", line)
		}
	}
}

func bytes(n int64) string {
	switch {
	case n >= 10<<20:
		return fmt.Sprintf("%dMiB", n>>20)
	case n >= 10<<10:
		return fmt.Sprintf("%dKiB", n>>10)
	}
	return fmt.Sprintf("%dB", n)
}

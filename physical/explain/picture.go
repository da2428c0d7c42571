package explain

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/physical"
)

// notation is a language for pictures. Each format takes numbers and then a label.
type notation struct {
	head, group, endGroup, box, arrow, labelledArrow, tail string
	// escape keeps a name that a user chose from being read as markup.
	escape    func(string) string
	lineBreak string
}

// DOT returns the score as a Graphviz graph. The report may be nil.
func DOT(score *physical.Score, report *physical.Report) string {
	return notation{
		head: "digraph score {\n  node [shape=box];\n", tail: "}",
		group: "  subgraph cluster_%d {\n    label=\"%s\";\n", endGroup: "  }\n", box: "    s%d [label=\"%s\"];\n",
		arrow: "  s%d -> s%d;\n", labelledArrow: "  s%d -> s%d [label=\"%s\", penwidth=2];\n",
		escape: strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", " ", "&", "&amp;").Replace, lineBreak: `\n`,
	}.draw(newOutline(score, report))
}

// Mermaid returns the score as a Mermaid flowchart. The report may be nil.
func Mermaid(score *physical.Score, report *physical.Report) string {
	return notation{
		head:  "flowchart TD\n",
		group: "  subgraph op%d [\"%s\"]\n", endGroup: "  end\n", box: "    s%d[\"%s\"]\n",
		arrow: "  s%d --> s%d\n", labelledArrow: "  s%[1]d ==>|\"%[3]s\"| s%[2]d\n",
		escape: mermaidEntities, lineBreak: "<br/>",
	}.draw(newOutline(score, report))
}

func mermaidEntities(s string) string {
	var text strings.Builder
	for _, r := range s {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" _.,=()[]{}+-/'", r) {
			text.WriteRune(r)
		} else {
			fmt.Fprintf(&text, "#%d;", r)
		}
	}
	return text.String()
}

func (n notation) draw(o *outline) string {
	var text strings.Builder
	text.WriteString(n.head)
	for i, op := range o.Operators {
		fmt.Fprintf(&text, n.group, i, fmt.Sprintf("op%d[%dp] %s", i, len(op.Nodes), op.Mode))
		for _, s := range op.Stages {
			fmt.Fprintf(&text, n.box, s.ID, format.Join(s.label(), n.lineBreak, n.escape))
		}
		text.WriteString(n.endGroup)
		within := map[physical.StageID]bool{}
		for _, s := range op.Stages {
			within[s.ID] = true
			for _, from := range s.Inputs {
				if within[from] {
					fmt.Fprintf(&text, n.arrow, from, s.ID)
				}
			}
		}
	}
	for _, set := range o.DataSets {
		fmt.Fprintf(&text, n.labelledArrow, set.From.Stage, set.To.Stage, n.escape(set.Routing))
	}
	return strings.TrimSpace(text.String() + n.tail)
}

func (s *stage) label() []string {
	const maxWidth = 60
	lines := []string{s.title}
	for _, setting := range s.Settings {
		if runes := []rune(setting); len(runes) > maxWidth {
			setting = string(runes[:maxWidth]) + "..."
		}
		lines = append(lines, setting)
	}
	if s.Actual != nil {
		return append(lines, fmt.Sprintf("%s, %.2f ms", count(s.Actual.Rows, "row"), s.Actual.TimeMS))
	}
	return append(lines, "about "+count(s.Estimate, "row"))
}

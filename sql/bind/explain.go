package bind

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/parse"
)

func (b commandBinder) explain(n *pg.ExplainStmt) (Statement, error) {
	explain := &Explain{Format: ExplainText}
	timingGiven := false
	for _, o := range parse.OptionList(n.Options) {
		var err error
		switch o.Name {
		case "analyze":
			explain.Analyze, err = o.Boolean()
		case "timing":
			timingGiven = true
			explain.Timing, err = o.Boolean()
		case "format":
			explain.Format, err = b.explainFormat(o)
		case "buffers", "costs", "memory", "settings", "summary", "verbose", "wal":
			// Tools send these by habit. A score has no such sections to add or leave out.
			_, err = o.Boolean()
		case "generic_plan", "serialize":
			err = b.unsupported(o.At, "EXPLAIN option %s", strings.ToUpper(o.Name))
		default:
			err = b.errorAt(o.At, sqlerr.SyntaxError, `unrecognized EXPLAIN option "%s"`, o.Name)
		}
		if err != nil {
			return nil, err
		}
	}
	if !timingGiven {
		explain.Timing = explain.Analyze
	} else if explain.Timing && !explain.Analyze {
		return nil, sqlerr.InvalidValue("EXPLAIN option TIMING requires ANALYZE")
	}
	var err error
	explain.Statement, err = b.statement(n.Query)
	return explain, err
}

func (b commandBinder) explainFormat(o parse.Option) (ExplainFormat, error) {
	text, err := o.RequiredText()
	switch format := ExplainFormat(text); {
	case err != nil ||
		slices.Contains([]ExplainFormat{ExplainText, ExplainTree, ExplainJSON, ExplainDOT, ExplainMermaid}, format):
		return format, err
	case format == "xml" || format == "yaml":
		return "", b.unsupported(o.At, "EXPLAIN in format %s", text)
	}
	return "", b.errorAt(o.At, sqlerr.InvalidParameterValue,
		`unrecognized value for EXPLAIN option "format": "%s"`, text)
}

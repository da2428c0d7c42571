package exec

import (
	"fmt"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/connector"
	"github.com/tutti-sql/tutti/exec/flow"
	"github.com/tutti-sql/tutti/exec/memory"
	"github.com/tutti-sql/tutti/exec/scan"
	"github.com/tutti-sql/tutti/exec/stage"
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/plan"
)

type pushFunc = func(*column.Batch) error

// countedSource reads pieces whose number is known beforehand.
type countedSource struct {
	claims *flow.Claims
	// owns, if set, tells this process's pieces from those of others.
	owns func(piece int) bool
	read func(piece int, push pushFunc) error
}

func (s countedSource) Claim() (piece int, ok bool, err error) {
	for {
		if piece, ok, err = s.claims.Claim(); !ok || s.owns == nil || s.owns(piece) {
			return piece, ok, err
		}
	}
}

func (s countedSource) Read(piece int, push pushFunc) error { return s.read(piece, push) }

// source returns the player's instance of a stage that has no input.
func (p *player) source(id physical.StageID, env *flow.Env) flow.Source {
	shared := &p.stages[id]
	source := countedSource{claims: &shared.Claims, owns: p.owns(id, shared.Pieces)}
	switch spec := env.Stage.Spec.(type) {
	case *physical.Scan:
		scanner := scan.New(env, spec, env.Stage.Output, p.keyFilters(env, spec))
		if spec.Cutoff.Column != 0 {
			scanner.UseCutoff(p.cutoffs[spec.Cutoff.Column])
		}
		source.read = func(piece int, push pushFunc) error { return scanner.Read(shared.scanPieces[piece], push) }
	case *physical.Values:
		source.read = func(_ int, push pushFunc) error { return stage.ReadValues(env, spec, push) }
	case *physical.Generate:
		source.read = func(piece int, push pushFunc) error { return shared.series.Read(env, piece, push) }
	case *physical.Feedback:
		source.read = p.readFeedback(env, spec)
	case *physical.Import:
		return p.outsideSource(shared, env, spec.Columns)
	case *physical.ForeignScan:
		return p.outsideSource(shared, env, spec.Columns)
	default:
		panic(fmt.Sprintf("stage %s needs an input", env.Stage.Name))
	}
	return source
}

// outsideSource reads files or another database, whose rows have the columns.
func (p *player) outsideSource(shared *sharedStage, env *flow.Env, columns []plan.ColumnID) flow.Source {
	rows := &importer{shared.outside.NewReader(), env, flow.NewPicker(columns, env.Stage.Output), p.grant}
	if !env.Stage.Sequential() {
		return rows
	}
	return countedSource{claims: &shared.Claims, read: func(_ int, push pushFunc) error { return rows.readAll(push) }}
}

// keyFilters returns those of a scan's key filters that this player can apply.
func (p *player) keyFilters(env *flow.Env, spec *physical.Scan) []scan.KeyFilter {
	var filters []scan.KeyFilter
	for _, f := range spec.KeyFilters {
		filter := scan.KeyFilter{Column: f.Column}
		if table := p.stages[p.Score.Stages[f.Stage].Inputs[f.Match+1].From].table; table != nil {
			filter.Keys = func() (*scan.KeySet, error) { return table.KeySet(env, f.Key) }
		} else if match := p.piecewise[matchID{f.Stage, f.Match}]; match != nil {
			filter.Keys = func() (*scan.KeySet, error) { return match.KeySet(f.Key), nil }
		} else {
			continue
		}
		filters = append(filters, filter)
	}
	return filters
}

type importer struct {
	connector.Reader
	env   *flow.Env
	out   *flow.Picker
	grant *memory.Grant
}

func (f *importer) Claim() (piece int, ok bool, err error) {
	f.grant.Pause(func() { piece, ok, err = f.Reader.Claim() })
	return piece, ok, err
}

func (f *importer) Read(_ int, push pushFunc) error {
	return f.Reader.Read(f.env.BatchRows, func(b *column.Batch) error { return push(f.out.Pick(b)) })
}

func (f *importer) readAll(push pushFunc) error {
	for {
		piece, ok, err := f.Claim()
		if !ok || err != nil {
			return err
		}
		if err := f.Read(piece, push); err != nil {
			return err
		}
	}
}

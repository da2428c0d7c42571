package physical

import (
	"reflect"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/sql/plan"
)

// Spec says what a stage does. Each kind of stage is a struct in a file stage_*.go, which has all
// that the optimizer, the checker and EXPLAIN need to know of it. Package exec says how it runs.
type Spec interface {
	// Kind returns DataStage's name for the stage.
	Kind() string

	traits(*Stage) Traits
	// reads returns the columns of the primary input that the stage looks at, unless it is a narrower.
	reads() plan.ColumnSet
	// offers returns the columns that the stage could give.
	offers(*Inputs) plan.ColumnSet
	// delivers returns what is certain of the stage's rows.
	delivers(*Inputs) Properties
	// check verifies what the stage relies on, beyond its traits and the columns that it reads.
	check(*checking) error
	describe(*description)
}

// narrower is a Spec that reads several inputs, or that has lists of columns of its own.
type narrower interface {
	// narrow fits the stage to an output, and returns the columns that it then needs of each input.
	narrow(in *Inputs, output plan.ColumnSet) []plan.ColumnSet
}

// Traits is what the code that handles all stages alike must know of one. Where a field
// allows an optimization, its zero value forbids it.
type Traits struct {
	// Inputs is the number that the stage takes.
	Inputs int
	Feeds  Feeds
	Order  OrderUse
	// Sequential says that one player must see all rows.
	Sequential bool
	// Rowwise says that what the stage gives for a primary row does not depend on the others.
	Rowwise bool
	// Effects says that the stage has side effects, so no row may be kept from it.
	Effects bool
	// RowByRow says that each row must pass the stages that follow before the next is made.
	RowByRow bool
	// HoldsRows says that the stage's memory grows with its input.
	HoldsRows bool
	// PiecePerPlayer says that all the rows of a player leave as one piece.
	PiecePerPlayer bool
	// ServerOnly says that the stage needs more than its rows, a snapshot and buckets.
	ServerOnly bool
	// Tables are the stored tables that it reads, writes or cuts rows by. Some may be 0.
	Tables []catalog.ID
}

// Feeds says how many links a stage feeds.
type Feeds uint8

// A job ends in the stages that feed no link.
const (
	OneLink Feeds = iota
	NoLink
	ManyLinks
)

// OrderUse says whether a stage needs its input's pieces, and the order within them, as they are.
type OrderUse uint8

// A stage that passes the order on needs it only if a later one does.
const (
	NeedsOrder OrderUse = iota
	PassesOrder
	IgnoresOrder
)

// Inputs is a stage with what reaches it, after the links.
type Inputs struct {
	Stage      *Stage
	Columns    []plan.ColumnSet
	Properties []Properties
	Tables     Tables
}

// Tables finds a table that a score names, or returns nil.
type Tables = func(catalog.ID) *catalog.Table

func (in *Inputs) primaryColumns() plan.ColumnSet {
	if len(in.Columns) == 0 {
		return plan.ColumnSet{}
	}
	return in.Columns[0]
}

// Offers returns the columns that the stage could give. A Funnel defines its Output, whatever that is.
func (in *Inputs) Offers() plan.ColumnSet { return in.Stage.Spec.offers(in) }

// Delivers returns the properties of the stage's rows.
func (in *Inputs) Delivers() Properties {
	p := in.Stage.Spec.delivers(in)
	p.Single = in.Stage.Sequential()
	return p
}

// Narrow makes the stage give only some of the columns that it offers (R24), and returns
// those that it then needs of each input.
func (in *Inputs) Narrow(output plan.ColumnSet) []plan.ColumnSet {
	s := in.Stage
	if _, positional := s.Spec.(*Funnel); !positional {
		s.Output = output.List()
	}
	if n, ok := s.Spec.(narrower); ok {
		return n.narrow(in, output)
	}
	return []plan.ColumnSet{output.Union(s.Spec.reads())}
}

// Traits returns those of the stage's kind, as it is set up.
func (s *Stage) Traits() Traits { return s.Spec.traits(s) }

// Forks reports whether the stage may feed several links.
func (s *Stage) Forks() bool { return s.Traits().Feeds == ManyLinks }

// Final reports whether the stage is one that a job ends in.
func (s *Stage) Final() bool { return s.Traits().Feeds == NoLink }

var kinds []reflect.Type

func register(examples ...Spec) {
	for _, spec := range examples {
		kinds = append(kinds, reflect.TypeOf(spec))
	}
}

// Kinds returns the type of each kind of Spec, in an order that all processes of one build share.
func Kinds() []reflect.Type { return kinds }

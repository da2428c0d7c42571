package source

import (
	"context"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/datetime"
	"github.com/tutti-sql/tutti/connector"
	"github.com/tutti-sql/tutti/connector/remote"
	"github.com/tutti-sql/tutti/sql/plan"
	"github.com/tutti-sql/tutti/sql/source/dynamic"
	"github.com/tutti-sql/tutti/storage/txn"
)

// Access is a planned way to read a source. It is part of a score, so it is a pointer to plain data with
// exported fields, holds no secret, and never changes. Its methods get the positions of the columns to read.
type Access interface {
	Traits() Traits
	// Explain returns what EXPLAIN adds to the stage, as phrases such as "server=sales".
	Explain(positions []int) []string
	// Memory returns about how many bytes so many readers hold, besides their batches.
	Memory(positions []int, readers int) int64
	// Open prepares what the readers share, before any player starts. If the result is
	// an io.Closer, it is closed when the job ends.
	Open(*Opening) (Pieces, error)
}

// SeekableAccess is an Access that also fetches rows by key.
type SeekableAccess interface {
	Access
	// OpenSeek is Open for a Sparse Lookup. It returns what makes each player's Seeker.
	OpenSeek(*Opening) (func(*Player) Seeker, error)
}

// Seeker emits the rows that have the keys in a flat vector, which may have nulls and repeats.
type Seeker func(keys *column.Vector, emit Emit) error

// Traits is what the code that handles all sources alike must know of an Access.
type Traits struct {
	// Kind is DataStage's name for the stage.
	Kind string
	// Table is set for a stored table. Its layout says how its pieces can be cut, and in what order their rows come.
	Table catalog.ID
	// Portable says that other hosts can each open the Access and read their own pieces.
	Portable bool
	// Remote says that each request costs a round trip, so keys are sought in full batches.
	Remote bool
	// FiltersRows says that the readers drop rows by the Player's filters. Otherwise the executor does.
	FiltersRows bool
}

// Resources is what a job lends its sources, beyond its transaction.
type Resources struct {
	// Folder returns the files that a path lies among, or refuses a path that the server may not use.
	Folder func(path string) (connector.Folder, error)
	// Style is how the session reads dates and times.
	Style *datetime.Style
	// CountRejects returns where one scan counts the bad records that it passes over.
	CountRejects func(connector.Rejects) *connector.RejectCounter
	// Stream is the rows of a COPY FROM.
	Stream connector.Source
	// Remote reaches the databases that the job was planned against.
	Remote remote.Databases
}

// Opening is one scan of one job.
type Opening struct {
	// Context ends when the job's players do.
	Context context.Context
	Txn     *txn.Txn
	*Resources

	// Selection has only the conditions that the source planned as Tested.
	*Selection
	// Output lists the columns of the batches to emit, which are among the selection's.
	Output []plan.ColumnID
	// Readers is the number of players, over all hosts.
	Readers int
	// Sequential says that one player reads all the pieces in their order, and hands their rows on as one.
	Sequential bool
	// Owns returns which of so many pieces are read in this process, or nil if all are.
	Owns func(pieces int) func(piece int) bool

	// Ordered says that a later stage may rely on the order of the pieces and of their rows.
	Ordered bool
	// BestFirst, if set, is a top-N sort's key. The source may then put its pieces in any
	// order, and should start with those that are likeliest to reach the top.
	BestFirst plan.SortKey
	// ClaimsInAnyOrder reports whether pieces may be handed out in another order than that of their numbers.
	ClaimsInAnyOrder func() bool

	// Cuts and Buckets, if set, ask for a stored table's pieces to follow its layout:
	// ranges that are cut at the given keys, or so many hash buckets.
	Cuts    func() ([]column.Value, error)
	Buckets int
	// WrittenRows, if not 0, estimates the rows that the job will store. Small pieces would make small row groups.
	WrittenRows int64
}

// Wanted returns the positions in the source of the Output columns.
func (o *Opening) Wanted() []int { return o.PositionsOf(o.Output) }

// Pieces is an open scan. Its pieces are numbered from 0 in the source's own order, and each is read once.
type Pieces interface {
	// Count returns the number of pieces. It may be connector.UnknownPieces if the readers are Claimers.
	Count() int
	NewReader(*Player) Reader
}

// Emit borrows a batch until it returns.
type Emit = func(*column.Batch) error

// Reader is one player's way to the pieces. Only that player's goroutine uses it.
type Reader interface {
	// Read emits the Output columns of a piece, in batches of 1 to BatchRows rows.
	Read(piece int, emit Emit) error
}

// Claimer is a Reader that picks its own next piece, as one that cuts up a stream must.
// The executor deals out the pieces of any other.
type Claimer interface {
	Reader
	// Claim takes a piece of this process's that no other reader has. It may wait for input.
	Claim() (piece int, ok bool, err error)
}

// Player is what a reader knows of the player that it works for.
type Player struct {
	// Context ends when the job does. A reader that emits nothing for long checks it.
	Context   context.Context
	Columns   *plan.Columns
	BatchRows int
	// Filters tells which rows later stages no longer want. A reader may skip pieces by it.
	Filters *dynamic.Filters
	// RowsRead is where a reader that FiltersRows counts the rows that it looks at.
	RowsRead *int64
}

// NewBatch returns an empty batch of the columns.
func (p *Player) NewBatch(columns []plan.ColumnID) *column.Batch {
	return column.NewBatch(p.Columns.Types(columns))
}

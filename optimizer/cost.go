package optimizer

import (
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/plan"
)

// Costs are rough nanoseconds for one row on one core.
const (
	costEncodedTest = 0.2 // a simple condition, on encoded data
	costCondition   = 4   // any other condition
	costDecode      = 0.5 // for each column of a row that survives a scan
	costKeyFilter   = 1   // for each scanned row
	costExpression  = 2
	costStringCall  = 40 // more for a call on strings, other than a comparison
	costStoredValue = 12
	costOutput      = 0.5 // for each column of a joined row

	costGather     = 2   // a reference row
	costHeldColumn = 1   // each of its columns
	costArraySlot  = 0.2 // each key in an array's range, whether a row has it or not
	costPair       = 3   // a pair that no key narrows down
	costMergeRight = 3
	costMergeLeft  = 1
	costJoinRight  = 6
	costJoinLeft   = 3
	costPiecewise  = 500 // once for a Join or Merge, to cut its inputs

	costLink       = 5
	costLinkColumn = 2
	costSort       = 30
	costSortColumn = 3

	costSortedGroup = 1.5
	costPieceGroup  = 6 // hashing within a piece, whose groups stay in cache
	costCall        = 1
)

// These costs grow as a table outgrows the caches.
var (
	costArrayIndex = bySize{2, 12}
	costArrayProbe = bySize{1, 3}
	costRegroup    = bySize{2, 8} // bringing together the reference rows of each key
	costFetch      = bySize{0, 4} // each column of a matched reference row
	costHashIndex  = bySize{10, 25}
	costHashProbe  = bySize{4, 20}
	costHashGroup  = bySize{3, 30}
)

// bySize is a cost with a table that is cached, and with one that is far too large for that.
type bySize struct{ cached, uncached float64 }

func (c bySize) at(entries float64) float64 {
	const halfCached = 500_000
	return c.cached + (c.uncached-c.cached)*entries/(entries+halfCached)
}

// suitsArray reports whether the executor would index so many keys by an array.
func suitsArray(slots, keys float64) bool { return slots <= physical.ArraySlots(keys) }

func (p *planner) linkCost(rows, width float64) float64 {
	if p.hosts > 0 {
		rows *= networkFactor
	}
	return rows * (costLink + costLinkColumn*width)
}

func sortCost(rows, width float64) float64 { return rows * (costSort + costSortColumn*width) }

func expressionCost(exprs ...*plan.Expr) (cost float64) {
	for _, e := range exprs {
		if e.Op == plan.Call {
			cost += costExpression
			if e.Comparison() == 0 && len(e.Args) > 0 && e.Args[0].Type.Kind.IsString() {
				cost += costStringCall
			}
		}
		cost += expressionCost(e.Args...)
	}
	return cost
}

// Sizes at which one way of working gives way to another.
const (
	rowsForPlayer   = 20_000 // the least work that is worth a player (R5)
	rowsInRange     = 64 << 10
	rangesForPlayer = 4
	rowsInBucket    = 32 << 10
	minBuckets      = 16
	maxBuckets      = 256

	// maxRowsInOnePiece is what a single node holds before it too works piece by piece.
	maxRowsInOnePiece = 1 << 20

	// keysForPlayer is how many different keys it takes to keep a player busy (R6).
	keysForPlayer = 16
	// heavyShare of the rows on one key are too many for one bucket.
	heavyShare = 0.1

	// fewPairs for each row are cheaper to test than a further key is to compute.
	fewPairs = 4

	// rowsToSearch right rows with the same keys are worth a range lookup among them.
	rowsToSearch = 32

	indexBytes = 16 // for each reference row, beside its columns
	// slotsForEntry of an array take as much cache as one entry of a hash table.
	slotsForEntry = 8

	// A key filter must keep less than maxFilterShare of the rows, and each that it
	// drops is taken to save at most filterWorth.
	maxFilterShare = 0.7
	filterWorth    = 25

	// Grouping before a join is tried only for minEarlyGroups or more.
	minEarlyGroups = 1000

	// Grouping in advance is put to a trial for minTrialRows or more, unless one key
	// alone has more values than maxTrialShare of them.
	minTrialRows, maxTrialShare = 130_000, 0.2

	// Join order is exhaustive up to this many inputs and pairs of their subsets.
	maxExhaustiveInputs = 10
	maxExhaustivePairs  = 3000

	// A sampled link spills its rows twice if they do not fit, where sorted runs spill
	// once. Runs are chosen for rows of more than this many times a Lookup's memory.
	sampledMemories = 4

	adviceRows = 500_000 // the least that a table must have to be worth storing again
)

// Grouping twice pays if the first step leaves less than this share of the rows.
var maxPartialShare = bySize{0.5, 0.1}

// Guesses, for when nothing is known.
const (
	guessEqual    = 0.05
	guessRange    = 0.25
	guessPattern  = 0.1
	guessOther    = 0.5
	guessBand     = 0.02 // the share of pairs that a range lookup tries
	guessElements = 10   // the rows that a lateral function gives for each
	guessBytes    = 24   // a value that is not a word
)

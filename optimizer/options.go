package optimizer

import (
	"slices"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/connector/remote"
	"github.com/tutti-sql/tutti/optimizer/rewrite"
)

// Options is what a session tells the optimizer. No option changes an answer.
type Options struct {
	// Nodes names the nodes that a job may use. Without any, it has one.
	Nodes []string
	// Cluster, if set, has more nodes on other hosts.
	Cluster *Cluster
	// DisableCombination gives every stage players of its own.
	DisableCombination bool
	// ForceParallel runs all that can be parallel on every node, however small it is.
	ForceParallel bool
	// ForceJoin and ForceAggregator are honoured wherever that kind of stage is legal.
	ForceJoin       JoinMethod
	ForceAggregator AggregatorMethod
	// Disabled has those of the Optimizations that are not to be used.
	Disabled []string
	// Memory is the most bytes that a Lookup's reference may take; 0 means no limit.
	Memory int64
	// Sample, if set, returns some thousands of a table's rows, with at least the columns at the positions.
	Sample func(id catalog.ID, positions []int) (*column.Batch, error)
	// Remote is needed if the query has a foreign table.
	Remote remote.Catalog
}

// The planner's optional steps.
const (
	earlyGroups = "early_groups"
	keyFilters  = "key_filters"
	shortlists  = "shortlists"
)

// Optimizations returns the names of the rewrites and planning steps that only make a job faster.
func Optimizations() []string {
	return append(rewrite.Optional(), earlyGroups, keyFilters, shortlists)
}

func (p *planner) enabled(optimization string) bool {
	return !slices.Contains(p.options.Disabled, optimization)
}

// JoinMethod is a kind of stage that joins.
type JoinMethod uint8

// AnyJoin leaves the choice to the optimizer.
const (
	AnyJoin JoinMethod = iota
	UseLookup
	UseSparseLookup
	UseJoin
	UseMerge
)

// JoinMethods has each JoinMethod's name as a setting spells it, in order.
var JoinMethods = []string{"any", "lookup", "sparse", "join", "merge"}

// AggregatorMethod is a way to find groups.
type AggregatorMethod uint8

// AnyAggregator leaves the choice to the optimizer.
const (
	AnyAggregator AggregatorMethod = iota
	HashAggregator
	SortAggregator
)

// AggregatorMethods has each AggregatorMethod's name as a setting spells it, in order.
var AggregatorMethods = []string{"any", "hash", "sort"}

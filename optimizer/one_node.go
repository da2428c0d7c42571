package optimizer

import (
	"slices"

	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/sql/plan"
)

// gainsByPieces reports whether a score for one node holds so many rows at once that it should
// rather take them a piece at a time, as each player of a parallel stage does.
func (p *planner) gainsByPieces(score *physical.Score) bool {
	holdsMany := func(s *physical.Stage) bool {
		switch spec := s.Spec.(type) {
		case *physical.Join, *physical.Merge:
			return slices.ContainsFunc(s.Inputs[1:], func(in physical.Link) bool { return score.Stages[in.From].Rows > maxRowsInOnePiece })
		case *physical.Aggregator:
			return !spec.Sorted && s.Rows > maxRowsInOnePiece
		}
		return false
	}
	return len(score.Nodes) == 1 && p.failure == nil && len(p.feedbackRows) == 0 &&
		(p.options.ForceParallel || slices.ContainsFunc(score.Stages, holdsMany))
}

// inPieces plans for two nodes, and gives the pieces of each parallel stage to one player.
func (p *planner) inPieces(q *plan.Query) *physical.Score {
	options := p.options
	options.Nodes = slices.Repeat(options.Nodes, 2)
	twin := newPlanner(q, options)
	twin.hosts = p.hosts
	score := twin.finish(twin.outputs(q))
	score.Nodes, p.failure = p.options.Nodes, twin.failure
	for _, s := range score.Stages {
		s.Partitions, s.InPieces = 1, !s.Sequential()
	}
	score.Decisions = slices.DeleteFunc(score.Decisions, func(d physical.Decision) bool { return d.Subject == parallelism })
	score.Decisions = append(score.Decisions, physical.Decision{
		Subject: parallelism, Rule: 5, Reason: "the one node takes its rows a piece at a time, which keeps its tables small",
	})
	return score
}

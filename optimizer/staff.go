package optimizer

import (
	"slices"

	"github.com/tutti-sql/tutti/physical"
)

// nodesFor returns the most players that the stages are to be planned for.
func (p *planner) nodesFor(outputs []output) int {
	nodes := len(p.options.Nodes)
	if c := p.options.Cluster; c != nil && (c.Force || totalWork(outputs)/float64(nodes) >= costWorkflow+costSection) {
		p.planForHosts()
		return p.nodes
	}
	p.hosts = 0
	if nodes > 1 {
		return nodes
	}
	// A stage that is planned for several players takes its rows a piece at a time. That
	// keeps its tables small, and so pays even if one player then claims every piece.
	const severalPlayers = 2
	for r := range relations(outputs) {
		if p.options.ForceParallel || r.heldRows() > maxRowsInOnePiece {
			return severalPlayers
		}
	}
	return 1
}

// heldRows returns how many rows r's operator would hold if it took all its input as one piece,
// but need not hold at once otherwise.
func (r *relation) heldRows() float64 {
	switch op := r.op.(type) {
	case *joinOp:
		if op.method == UseJoin || op.method == UseMerge {
			return r.inputs[1].rows
		}
	case *aggregateOp:
		if !r.layout.sorted {
			return r.rows
		}
	}
	return 0
}

// staff decides where the stages run, and gives them no more players than there are nodes.
func (p *planner) staff(score *physical.Score) {
	if p.options.Cluster != nil && p.distribute(score) {
		return
	}
	nodes := len(score.Nodes)
	if p.nodes <= nodes {
		return
	}
	for _, s := range score.Stages {
		s.Partitions, s.InPieces = min(s.Partitions, nodes), nodes == 1 && !s.Sequential()
	}
	score.Decisions = slices.DeleteFunc(score.Decisions, func(d physical.Decision) bool {
		return d.Subject == parallelism
	})
	if nodes == 1 {
		score.Decisions = append(score.Decisions, physical.Decision{
			Subject: parallelism, Rule: 5,
			Reason: "the one node takes its rows a piece at a time, which keeps its tables small",
		})
	}
}

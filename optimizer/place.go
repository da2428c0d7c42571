package optimizer

import (
	"slices"

	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/physical/portable"
)

// maxRemadeWork is the most nanoseconds that each host may spend making a reference for
// itself. One that takes more is made once, and sent through the bucket.
const maxRemadeWork = 30e6

// placer gives each stage of a finished score its site.
type placer struct {
	*planner
	score *physical.Score
	// order has each stage after all that it awaits.
	order []physical.StageID
	// after is the latest site of the rows that each stage's own come from.
	after []moment
}

// moment is one of the three spans of a job on several hosts.
type moment uint8

const (
	beforeHosts moment = iota
	onHosts
	afterHosts
)

// place sets the sites, and nothing else.
func (p *planner) place(score *physical.Score) *placer {
	pl := &placer{planner: p, score: score, after: make([]moment, len(score.Stages))}
	seen := make([]bool, len(score.Stages))
	var visit func(physical.StageID)
	visit = func(id physical.StageID) {
		if !seen[id] {
			seen[id] = true
			for _, awaited := range score.Awaited(id) {
				visit(awaited)
			}
			pl.order = append(pl.order, id)
		}
	}
	for id := range score.Stages {
		visit(physical.StageID(id))
	}
	pl.markReferences()
	pl.placeEarliest()
	pl.gatherOnServer()
	return pl
}

// markReferences lets every host make each Lookup's table, and small ones from scratch.
func (pl *placer) markReferences() {
	for _, s := range pl.score.Stages {
		if _, ok := s.Spec.(*physical.LookupCreate); !ok {
			continue
		}
		s.Site = physical.Everywhere
		chain, work, ok := pl.steadyChain(s)
		for i := 0; ok && work <= maxRemadeWork && i < len(chain); i++ {
			chain[i].Site = physical.Everywhere
		}
	}
}

// steadyChain returns the stages that feed one by plain calls, if they start at a source
// and give the same rows in any process.
func (pl *placer) steadyChain(s *physical.Stage) (chain []*physical.Stage, work float64, ok bool) {
	for len(s.Inputs) > 0 {
		if s.Inputs[0].Method != physical.Same {
			return nil, 0, false
		}
		s = pl.score.Stages[s.Inputs[0].From]
		if traits := s.Traits(); !traits.Rowwise || traits.HoldsRows {
			return nil, 0, false
		}
		chain, work = append(chain, s), work+s.Work
	}
	return chain, work, !slices.ContainsFunc(chain, func(s *physical.Stage) bool { return !canLeaveServer(s) })
}

func canLeaveServer(s *physical.Stage) bool {
	// Which rows of a reference matched nothing is known only where all its users are.
	if lookup, ok := s.Spec.(*physical.Lookup); ok && !s.Sequential() && physical.AnyGivesRightAlone(lookup.Matches) {
		return false
	}
	// Hosts share out the pieces of a source that is not stored, and a sequential scan needs them all.
	if scan, ok := s.Spec.(*physical.Scan); ok && scan.Table() == 0 && s.Sequential() {
		return false
	}
	return portable.CanTravel(s)
}

// suitsHosts reports whether a stage gains by being there. With one node, that is the job's whole purpose.
func (pl *placer) suitsHosts(s *physical.Stage) bool {
	return !s.Sequential() || pl.nodes == 1
}

// placeEarliest puts on the hosts all that is parallel, or follows what is, and can go there.
func (pl *placer) placeEarliest() {
	for _, id := range pl.order {
		s, after := pl.score.Stages[id], beforeHosts
		for _, awaited := range pl.score.Awaited(id) {
			after = max(after, pl.after[awaited])
		}
		switch {
		case s.Site == physical.Everywhere:
		case after != afterHosts && (after == onHosts || pl.suitsHosts(s)) && canLeaveServer(s):
			s.Site, after = physical.Hosts, onHosts
		case after == beforeHosts:
			s.Site = physical.ServerFirst
		default:
			s.Site, after = physical.Server, afterHosts
		}
		pl.after[id] = after
	}
}

// gatherOnServer moves to the job's end what no host needs, unless it is work that hosts share.
func (pl *placer) gatherOnServer() {
	neededEarly := make([]bool, len(pl.score.Stages))
	for _, id := range slices.Backward(pl.order) {
		s := pl.score.Stages[id]
		if stays := s.Site == physical.Hosts && pl.suitsHosts(s); !stays && !neededEarly[id] {
			s.Site = physical.Server
			continue
		}
		for _, awaited := range pl.score.Awaited(id) {
			neededEarly[awaited] = true
		}
		// The server has no need of the bucket to bring a reference to its own Lookup.
		for i := 0; s.Site == physical.ServerFirst && i < len(s.Inputs); i++ {
			pl.score.Stages[s.Inputs[i].From].Site = physical.ServerFirst
		}
	}
}

// fitToSite drops the key filters that cannot be had at a stage's site, and gives a stage
// that runs everywhere the players of one host.
func (pl *placer) fitToSite(s *physical.Stage) {
	if s.Site == physical.Everywhere {
		const leastParallel = 2
		s.Partitions = min(s.Partitions, max(pl.nodes/pl.hosts, leastParallel))
	}
	if scan, ok := s.Spec.(*physical.Scan); ok {
		scan.KeyFilters = slices.DeleteFunc(scan.KeyFilters, func(f physical.KeyFilter) bool {
			site := pl.score.Stages[pl.score.Stages[f.Stage].Inputs[f.Match+1].From].Site
			return site != s.Site && (site != physical.Everywhere || s.Site == physical.ServerFirst)
		})
	}
}

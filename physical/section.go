package physical

import (
	"slices"

	"github.com/tutti-sql/tutti/catalog"
)

// Site says where a stage runs. On one machine every stage is on the Server.
type Site uint8

// A job on several hosts starts on the server, goes on to the hosts, and ends on the server.
const (
	Server Site = iota
	// ServerFirst is on the server, before the hosts, which read its rows.
	ServerFirst
	// Hosts shares the stage's pieces among the hosts of its nodes.
	Hosts
	// Everywhere runs the whole stage in each place that needs it. Such stages make a
	// Lookup's reference, and give the same rows wherever they run.
	Everywhere
)

// Section is operators that run together in one process, while no other section's need
// to. On the hosts it is one operator, with those that make the references that it uses.
type Section struct {
	Site      Site
	Operators []int
	// Hosts has the host of each part, which can be run, and run again, on its own.
	// A section on the server has one part, whose host is empty.
	Hosts []string
	// Parts has, on the hosts, the part that each partition belongs to.
	Parts []int
	// Inputs and Outputs are the data sets that pass through the bucket.
	Inputs, Outputs []VirtualDataSet
}

// Plays reports whether a part has the player of an operator's partition.
func (s *Section) Plays(part, operator, partition int) bool {
	if s.Site == Hosts && operator == s.Operators[0] {
		return s.Parts[partition] == part
	}
	return slices.Contains(s.Operators, operator)
}

// stripesForPlayer bounds how many stretches of adjacent pieces a partition has. With few,
// a host reads the same row groups however a table is cut. With several, a filter on the
// sort key leaves work for every host.
const stripesForPlayer, piecesInStripe = 4, 8

// Owner returns the part that takes one of so many pieces, or of a negative number if that is unknown.
// A nil section has one part.
func (s *Section) Owner(piece, pieces int) int {
	if s == nil || len(s.Hosts) == 1 {
		return 0
	}
	players := len(s.Parts)
	if pieces < 0 {
		return s.Parts[piece%players]
	}
	stripes := players * min(max(pieces/(piecesInStripe*players), 1), stripesForPlayer)
	return s.Parts[piece*stripes/pieces%players]
}

// Distributed reports whether the score uses other hosts.
func (s *Score) Distributed() bool { return s.Sections != nil }

// Link returns the link that a data set is.
func (s *Score) Link(set VirtualDataSet) *Link { return &s.Stages[set.To].Inputs[set.Input] }

// Crosses reports whether a data set passes through the bucket.
func (s *Score) Crosses(set VirtualDataSet) bool {
	link := s.Link(set)
	from, to := s.Stages[link.From].Site, s.Stages[set.To].Site
	return link.Method != Entire && (from != to || from == Hosts)
}

// Receiver returns the section whose parts share a data set's pieces, or nil if whoever
// reads it reads all of it.
func (s *Score) Receiver(set VirtualDataSet) *Section {
	for i := range s.Sections {
		if section := &s.Sections[i]; s.Stages[set.To].Site == Hosts && slices.Contains(section.Inputs, set) {
			return section
		}
	}
	return nil
}

// SharedTables lists the tables that other hosts read, write or cut rows by.
func (s *Score) SharedTables() (tables []catalog.ID) {
	onServer := func(stage *Stage) bool { return stage.Site == Server || stage.Site == ServerFirst }
	for _, stage := range s.Stages {
		for _, in := range stage.Inputs {
			if in.Method == Range && (!onServer(stage) || !onServer(s.Stages[in.From])) {
				tables = append(tables, in.Ranges.Table)
			}
		}
		if !onServer(stage) {
			tables = append(tables, stage.Traits().Tables...)
		}
	}
	slices.Sort(tables)
	return slices.DeleteFunc(slices.Compact(tables), func(id catalog.ID) bool { return id == 0 })
}

// divide groups the operators of a score that uses other hosts into sections. The first is
// that of ServerFirst and the last that of Server, though either may have no operator.
func divide(score *Score) {
	operatorOf := make([]int, len(score.Stages))
	first, last := Section{Site: ServerFirst, Hosts: []string{""}}, Section{Site: Server, Hosts: []string{""}}
	var shared []Section
	for i, op := range score.Operators {
		for _, id := range op.Stages {
			operatorOf[id] = i
		}
		switch score.Stages[op.Stages[0]].Site {
		case ServerFirst:
			first.Operators = append(first.Operators, i)
		case Server:
			last.Operators = append(last.Operators, i)
		case Hosts:
			shared = append(shared, sectionOnHosts(score, i))
		}
	}
	if shared == nil {
		return
	}
	score.Sections = slices.Concat([]Section{first}, shared, []Section{last})
	for i := range score.Sections {
		section := &score.Sections[i]
		section.addReferences(score, operatorOf)
		for _, set := range score.VirtualDataSets {
			if score.Crosses(set) && slices.Contains(section.Operators, operatorOf[set.To]) {
				section.Inputs = append(section.Inputs, set)
			}
			if score.Crosses(set) && slices.Contains(section.Operators, operatorOf[score.Link(set).From]) {
				section.Outputs = append(section.Outputs, set)
			}
		}
	}
}

func sectionOnHosts(score *Score, operator int) Section {
	section := Section{Site: Hosts, Operators: []int{operator}}
	for _, node := range score.Operators[operator].Nodes {
		if !slices.Contains(section.Hosts, score.Hosts[node]) {
			section.Hosts = append(section.Hosts, score.Hosts[node])
		}
		section.Parts = append(section.Parts, slices.Index(section.Hosts, score.Hosts[node]))
	}
	return section
}

func (s *Section) addReferences(score *Score, operatorOf []int) {
	for i := 0; i < len(s.Operators); i++ {
		for _, id := range score.Operators[s.Operators[i]].Stages {
			for _, awaited := range score.Awaited(id) {
				if score.Stages[awaited].Site == Everywhere && !slices.Contains(s.Operators, operatorOf[awaited]) {
					s.Operators = append(s.Operators, operatorOf[awaited])
				}
			}
		}
	}
}

package cluster

import (
	"crypto/rand"
	"fmt"
	"slices"
	"strings"

	"github.com/tutti-sql/tutti/physical"
)

// The types in this file are all that passes through Temporal. They must hold no more
// than numbers and the names of hosts and objects.

// plan is the workflow's input: the shape of a job.
type plan struct {
	// Job starts the keys of the job's objects.
	Job      string
	Sections []plannedSection
	// First is what the server's first section left.
	First attempt
	// Lost are the hosts that earlier jobs have just waited for in vain.
	Lost []string
}

type plannedSection struct {
	Hosts  []string
	Inputs []plannedInput
}

type plannedInput struct {
	Set physical.VirtualDataSet
	// From is the section that writes it. Whole says that each part reads all of it.
	From  int
	Whole bool
}

// progress is the workflow's result.
type progress struct {
	// Done has, for each section, the attempt that counts for each part.
	Done [][]attempt
	// Unanswered are the hosts that this job waited for in vain.
	Unanswered []string
}

// attempt is one run of a part that succeeded.
type attempt struct {
	Name    string
	Outputs []output
}

type output struct {
	Set    physical.VirtualDataSet
	Pieces int
	// Blocks has the number of them for each part of the reading section.
	Blocks []int
}

// task is an activity's input: one part of one section, and where its inputs lie.
type task struct {
	Job           string
	Section, Part int
	Inputs        []input
}

type input struct {
	Set            physical.VirtualDataSet
	Pieces, Reader int
	// Attempts wrote the data set, and Blocks says how many each has for this reader.
	Attempts []string
	Blocks   []int
}

func newPlan(score *physical.Score, job string) *plan {
	p := &plan{Job: job}
	for _, section := range score.Sections {
		planned := plannedSection{Hosts: section.Hosts}
		for _, set := range section.Inputs {
			from := slices.IndexFunc(score.Sections, func(s physical.Section) bool {
				return slices.Contains(s.Outputs, set)
			})
			planned.Inputs = append(planned.Inputs,
				plannedInput{Set: set, From: from, Whole: score.Receiver(set) == nil})
		}
		p.Sections = append(p.Sections, planned)
	}
	return p
}

// task describes a part whose inputs have all been written.
func (p *plan) task(done *progress, section, part int) task {
	t := task{Job: p.Job, Section: section, Part: part}
	for _, planned := range p.Sections[section].Inputs {
		in := input{Set: planned.Set, Reader: part}
		if planned.Whole {
			in.Reader = 0
		}
		for _, a := range done.Done[planned.From] {
			out := a.Outputs[slices.IndexFunc(a.Outputs, func(o output) bool { return o.Set == in.Set })]
			in.Pieces, in.Attempts, in.Blocks = out.Pieces, append(in.Attempts, a.Name),
				append(in.Blocks, out.Blocks[in.Reader])
		}
		t.Inputs = append(t.Inputs, in)
	}
	return t
}

func (t task) newAttemptName() string {
	return fmt.Sprintf("%d.%d.%s", t.Section, t.Part, strings.ToLower(rand.Text()[:10]))
}

// blocksOf names an input's blocks. It takes each writer's in order, and the writers in
// turn, so that pieces arrive about in the order of their numbers.
func (t task) blocksOf(set physical.VirtualDataSet) (names []string) {
	in := t.Inputs[slices.IndexFunc(t.Inputs, func(in input) bool { return in.Set == set })]
	for block := range slices.Max(in.Blocks) {
		for i, attempt := range in.Attempts {
			if block < in.Blocks[i] {
				names = append(names, blockName(attempt, set, in.Reader, block))
			}
		}
	}
	return names
}

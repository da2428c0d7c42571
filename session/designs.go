package session

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/physical"
)

const (
	designsFolder = "jobs"
	// keptDesigns is how many of the latest jobs have their design on disk.
	keptDesigns = 32
	// keptStages bounds the size of one design.
	keptStages = 500
)

// designs writes each job's design to disk before it starts (R2), where it tells what
// was running should the process die. A query waits for this, so the files are
// a ring that stays open, and a design costs one write and no sync.
type designs struct {
	folder string
	slots  [keptDesigns]designSlot
	warn   sync.Once
}

type designSlot struct {
	mu   sync.Mutex
	file *os.File
	size int
}

// design is a job's stages and links.
type design struct {
	Job       int64         `json:"job"`
	Started   time.Time     `json:"started"`
	User      string        `json:"user"`
	Statement string        `json:"statement"`
	Nodes     []string      `json:"nodes"`
	Stages    []designStage `json:"stages"`
	Omitted   int           `json:"omitted_stages,omitempty"`
}

type designStage struct {
	Name       string `json:"name"`
	Kind       string `json:"kind"`
	Partitions int    `json:"partitions"`
	// Inputs are positions in the list of stages.
	Inputs []physical.StageID `json:"inputs,omitempty"`
}

func openDesigns(folder string) (*designs, error) {
	return &designs{folder: folder}, os.MkdirAll(folder, 0o700)
}

// isMomentary reports whether one player should be through a job with one batch of rows.
// Saving the design of such a job would cost more than running it.
func isMomentary(score *physical.Score) bool {
	return score.Players() == 1 &&
		!slices.ContainsFunc(score.Stages, func(s *physical.Stage) bool { return s.Rows > column.BatchRows })
}

// save does not fail the job: a full disk should not stop queries that only read.
func (d *designs) save(record *jobRecord, score *physical.Score) {
	text, err := json.Marshal(newDesign(record, score))
	if err == nil {
		err = d.write(int(record.id%keptDesigns), text)
	}
	if err != nil {
		d.warn.Do(func() { slog.Warn("could not save a job's design", "job", record.id, "error", err) })
	}
}

func newDesign(record *jobRecord, score *physical.Score) design {
	stages := make([]designStage, min(len(score.Stages), keptStages))
	for i := range stages {
		stage := score.Stages[i]
		stages[i] = designStage{Name: stage.Name, Kind: stage.Spec.Kind(), Partitions: stage.Partitions}
		for _, link := range stage.Inputs {
			stages[i].Inputs = append(stages[i].Inputs, link.From)
		}
	}
	return design{
		Job: record.id, Started: record.started, User: record.user, Statement: record.statement,
		Nodes: score.Nodes, Stages: stages, Omitted: len(score.Stages) - len(stages),
	}
}

func (d *designs) write(number int, text []byte) (err error) {
	slot := &d.slots[number]
	slot.mu.Lock()
	defer slot.mu.Unlock()
	if slot.file == nil {
		path := filepath.Join(d.folder, fmt.Sprintf("%02d.json", number))
		if slot.file, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600); err != nil {
			return err
		}
	}
	// Spaces blot out a longer design for less than a truncation costs.
	slot.size = max(slot.size, len(text))
	text = append(text, bytes.Repeat([]byte{' '}, slot.size-len(text))...)
	_, err = slot.file.WriteAt(append(text, '\n'), 0)
	return err
}

func (d *designs) close() error {
	var errs []error
	for i := range d.slots {
		if file := d.slots[i].file; file != nil {
			errs = append(errs, file.Close())
		}
	}
	return errors.Join(errs...)
}

package cluster

import (
	"context"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io/fs"
	"slices"

	"github.com/tutti-sql/tutti/column/datetime"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/exec"
	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/physical/portable"
	"github.com/tutti-sql/tutti/storage/objectstore"
	"github.com/tutti-sql/tutti/storage/segment"
)

// A job's objects are its order, its parts' reports, and the blocks of its links.
const orderObject, reportsPrefix = "order", "report-"

// An attempt's final report is listed after its interim one.
func interimReport(attempt string) string { return reportsPrefix + attempt + "-0" }

func finalReport(attempt string) string { return reportsPrefix + attempt + "-1" }

// order is what the hosts are told of a job.
type order struct {
	Score  *physical.Score
	Tables *segment.Manifest
	// Chunks starts the keys of the row groups that the job writes.
	Chunks                     string
	Style                      *datetime.Style
	BatchRows                  int
	ForceSpill, Timed, Watched bool
}

// outcome is what one attempt at a part did, or has done so far.
type outcome struct {
	Section, Part int
	Host          string
	Report        physical.Report
	Changes       []exec.Change
	Failure       *sqlerr.Error
}

// forHosts returns a score without what only the server can do, or needs to know.
func forHosts(score *physical.Score) *physical.Score {
	shared := *score
	shared.Stages, shared.Decisions, shared.Advice = slices.Clone(score.Stages), nil, nil
	shared.Assumptions.Inputs, shared.Assumptions.Tables = nil, nil
	for id, s := range score.Stages {
		// A source other than a stored table may name files, which only their readers need to know of.
		scan, isScan := s.Spec.(*physical.Scan)
		private := isScan && scan.Table() == 0 && s.Site != physical.Hosts
		if portable.CanTravel(s) && !private {
			continue
		}
		stage := *s
		stage.Spec, shared.Stages[id] = &physical.Withheld{Feeds: s.Traits().Feeds}, &stage
		// A host may still index a Lookup's references, to filter its scans by their keys.
		if lookup, ok := s.Spec.(*physical.Lookup); ok {
			matches := slices.Clone(lookup.Matches)
			for i := range matches {
				matches[i].Conditions, matches[i].Test = nil, nil
			}
			stage.Spec = &physical.Lookup{Matches: matches}
		}
	}
	return &shared
}

// folder is one job's objects. Each ends in a checksum, as nothing that reads them checks for damage.
type folder struct {
	bucket objectstore.Bucket
	prefix string
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

const checksumBytes = 4

// put may append to data.
func (f folder) put(ctx context.Context, name string, data []byte) error {
	return bucketError(f.bucket.Put(ctx, f.prefix+name,
		binary.LittleEndian.AppendUint32(data, crc32.Checksum(data, castagnoli))))
}

func (f folder) get(ctx context.Context, name string) ([]byte, error) {
	data, err := f.bucket.Get(ctx, f.prefix+name, 0, -1)
	if err != nil {
		return nil, bucketError(err)
	}
	end := len(data) - checksumBytes
	if end < 0 || binary.LittleEndian.Uint32(data[end:]) != crc32.Checksum(data[:end], castagnoli) {
		return nil, sqlerr.New(sqlerr.IOError, `the bucket's object "%s" is damaged`, f.prefix+name)
	}
	return data[:end], nil
}

func store[T any](ctx context.Context, f folder, name string, value *T) error {
	data, err := portable.Marshal(value)
	if err != nil {
		return err
	}
	return f.put(ctx, name, data)
}

func load[T any](ctx context.Context, f folder, name string) (*T, error) {
	data, err := f.get(ctx, name)
	if err != nil {
		return nil, err
	}
	return portable.Unmarshal[T](data)
}

func bucketError(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, fs.ErrNotExist):
		return sqlerr.New(sqlerr.UndefinedFile, "the bucket lacks one of the job's objects: %v", err).
			WithHint("The server and every host must be given the same bucket.")
	}
	return sqlerr.New(sqlerr.IOError, "could not use the bucket: %v", err)
}

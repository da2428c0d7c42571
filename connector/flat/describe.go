package flat

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/connector"
)

// maxRemembered bounds the blocks, pieces and fields of all the surveys that a Surveyor keeps.
const maxRemembered = 500_000

// Surveyor describes files, and remembers what it finds by path, size and modification
// time. The zero value is ready, for any number of goroutines.
type Surveyor struct {
	mu         sync.Mutex
	known      map[surveyKey]*survey
	remembered int
}

type surveyKey struct {
	connector.Version
	options string
}

// Reserver waits until so many bytes may be held, and returns what gives them back.
type Reserver func(bytes int64) (release func(), err error)

// allowance is what the survey of one file may use, once admit has returned.
type allowance struct {
	workers, ahead int
	admit          func() error
}

func (a allowance) bytes(path string) int {
	const workerBytes = 8 * blockBytes
	bytes := 2*headBytes + a.workers*workerBytes
	if depth := connector.Depth(path, a.ahead, connector.RangeBytes); depth > 0 {
		bytes += (depth + 1) * connector.RangeBytes
	}
	return bytes
}

// Describe returns the file set that the paths make, working on so many goroutines.
// It reserves memory only if a file has to be surveyed.
func (sv *Surveyor) Describe(ctx context.Context, folder connector.Folder, paths []string, r *connector.Request, workers int, reserve Reserver) (*connector.FileSet, error) {
	layout, err := layoutOf(r.DateFormat)
	if err != nil {
		return nil, err
	}
	var release func()
	defer func() {
		if release != nil {
			release()
		}
	}()
	surveys := make([]*survey, len(paths))
	group, ctx := errgroup.WithContext(ctx)
	atOnce := workers
	if connector.IsRemote(r.Pattern) { // small objects take their time in round trips
		atOnce = max(workers, connector.Depth(r.Pattern, r.Ahead, connector.RangeBytes))
	}
	atOnce = min(atOnce, len(paths))
	group.SetLimit(atOnce)
	each := allowance{workers: max(workers/len(paths), min(workers, 2)), ahead: r.Ahead / atOnce}
	each.admit = sync.OnceValue(func() (err error) {
		release, err = reserve(int64(atOnce * each.bytes(r.Pattern)))
		return err
	})
	for i, path := range paths {
		group.Go(func() (err error) {
			defer sqlerr.Recover(&err)
			surveys[i], err = sv.survey(ctx, folder, path, &survey{request: r, dateLayout: layout}, each)
			return inFile(path, err)
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	u := union{set: &connector.FileSet{Request: *r}}
	for _, s := range surveys {
		if err := u.add(s); err != nil {
			return nil, inFile(s.Path, err)
		}
	}
	return u.set, u.settle()
}

func inFile(path string, err error) error {
	if err == nil {
		return nil
	}
	if known, ok := errors.AsType[*sqlerr.Error](err); ok && !strings.Contains(known.Where, `file "`) {
		switch known.Code {
		case sqlerr.BadCopyFileFormat, sqlerr.CharacterNotInRepertoire, sqlerr.UntranslatableCharacter:
			return known.Within(`file "%s"`, path)
		}
	}
	return connector.ReadError(path, err)
}

// survey runs a fresh survey and returns it, unless an equal one is remembered.
func (sv *Surveyor) survey(ctx context.Context, folder connector.Folder, path string, fresh *survey, allowed allowance) (_ *survey, err error) {
	if fresh.Version, err = folder.Stat(ctx, path); err != nil {
		return nil, err
	}
	telling := *fresh.request
	telling.Pattern, telling.FileColumn, telling.Rejects, telling.Ahead = "", "", connector.Rejects{}, 0
	options, err := json.Marshal(telling)
	if err != nil {
		return nil, err
	}
	key := surveyKey{fresh.Version, string(options)}
	sv.mu.Lock()
	known := sv.known[key]
	sv.mu.Unlock()
	if known != nil {
		return known, nil
	}
	if err := allowed.admit(); err != nil {
		return nil, err
	}
	careful := *fresh
	// What follows a wrong cut may seem to be one endless record.
	if err = fresh.read(ctx, folder, allowed); errors.Is(err, errMiscut) || err != nil && sqlerr.From(err).Code == sqlerr.ProgramLimitExceeded {
		fresh, careful.careful = &careful, true
		err = fresh.read(ctx, folder, allowed)
	}
	if err != nil {
		return nil, err
	}
	sv.mu.Lock()
	defer sv.mu.Unlock()
	size := 1 + int(fresh.Size/blockBytes) + len(fresh.pieces) + len(fresh.profiles)*maxSampled/16
	if sv.remembered += size; sv.known == nil || sv.remembered > maxRemembered {
		sv.known, sv.remembered = map[surveyKey]*survey{}, size
	}
	sv.known[key] = fresh
	return fresh, nil
}

func (s *survey) read(ctx context.Context, folder connector.Folder, allowed allowance) error {
	file, err := connector.Stream(ctx, folder, s.Version, allowed.ahead)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // it was only read
	return s.run(ctx, file, allowed.workers)
}

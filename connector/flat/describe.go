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

// maxRemembered bounds the blocks, pieces and fields of all the inferences that an Inferrer keeps.
const maxRemembered = 500_000

// Inferrer describes files, and remembers what it finds by path, size and modification
// time. The zero value is ready, for any number of goroutines.
type Inferrer struct {
	mu         sync.Mutex
	known      map[inferenceKey]*inference
	remembered int
}

type inferenceKey struct {
	connector.Version
	options string
}

// Reserver waits until so many bytes may be held, and returns what gives them back.
type Reserver func(bytes int64) (release func(), err error)

// allowance is what inferring one file's schema may use, once admit has returned.
type allowance struct {
	workers, ahead int
	admit          func() error
}

func (a allowance) bytes(path string) int {
	const workerBytes = 8 * blockBytes
	bytes := 2*headBytes + a.workers*workerBytes
	if depth := connector.PrefetchDepth(path, a.ahead, connector.RangeBytes); depth > 0 {
		bytes += (depth + 1) * connector.RangeBytes
	}
	return bytes
}

// Describe returns the file set that the paths make, working on so many goroutines.
// It reserves memory only if a file has to be read.
func (sv *Inferrer) Describe(
	ctx context.Context, folder connector.Folder, paths []string, r *connector.Request, workers int, reserve Reserver,
) (*connector.FileSet, error) {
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
	inferences := make([]*inference, len(paths))
	group, ctx := errgroup.WithContext(ctx)
	atOnce := workers
	if connector.IsRemote(r.Pattern) { // small objects take their time in round trips
		atOnce = max(workers, connector.PrefetchDepth(r.Pattern, r.PrefetchBytes, connector.RangeBytes))
	}
	atOnce = min(atOnce, len(paths))
	group.SetLimit(atOnce)
	each := allowance{workers: max(workers/len(paths), min(workers, 2)), ahead: r.PrefetchBytes / atOnce}
	each.admit = sync.OnceValue(func() (err error) {
		release, err = reserve(int64(atOnce * each.bytes(r.Pattern)))
		return err
	})
	for i, path := range paths {
		group.Go(func() (err error) {
			defer sqlerr.Recover(&err)
			inferences[i], err = sv.infer(ctx, folder, path, &inference{request: r, dateLayout: layout}, each)
			return inFile(path, err)
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	u := union{set: &connector.FileSet{Request: *r}}
	for _, s := range inferences {
		if err := u.add(s); err != nil {
			return nil, inFile(s.Path, err)
		}
	}
	return u.set, u.inferFields()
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

// infer runs a fresh inference and returns it, unless an equal one is remembered.
func (sv *Inferrer) infer(
	ctx context.Context, folder connector.Folder, path string, fresh *inference, allowed allowance,
) (_ *inference, err error) {
	if fresh.Version, err = folder.Stat(ctx, path); err != nil {
		return nil, err
	}
	telling := *fresh.request
	telling.Pattern, telling.FileColumn, telling.Rejects, telling.PrefetchBytes = "", "", connector.Rejects{}, 0
	options, err := json.Marshal(telling)
	if err != nil {
		return nil, err
	}
	key := inferenceKey{fresh.Version, string(options)}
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
	err = fresh.read(ctx, folder, allowed)
	if errors.Is(err, errMiscut) || err != nil && sqlerr.From(err).Code == sqlerr.ProgramLimitExceeded {
		fresh, careful.careful = &careful, true
		err = fresh.read(ctx, folder, allowed)
	}
	if err != nil {
		return nil, err
	}
	sv.mu.Lock()
	defer sv.mu.Unlock()
	size := 1 + int(fresh.Size/blockBytes) + len(fresh.pieces) + len(fresh.profiles)*maxSampled/16
	sv.remembered += size
	if sv.known == nil || sv.remembered > maxRemembered {
		sv.known, sv.remembered = map[inferenceKey]*inference{}, size
	}
	sv.known[key] = fresh
	return fresh, nil
}

func (s *inference) read(ctx context.Context, folder connector.Folder, allowed allowance) error {
	file, err := connector.Stream(ctx, folder, s.Version, allowed.ahead)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // it was only read
	return s.run(ctx, file, allowed.workers)
}

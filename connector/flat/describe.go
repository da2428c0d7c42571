package flat

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/connector"
	"github.com/tutti-sql/tutti/storage/catalog"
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
			surveys[i], err = sv.survey(ctx, folder, path, &survey{request: r, layout: layout}, each)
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
	if known, ok := errors.AsType[*sqlerr.Error](err); ok && known.Where == "" && known.Code == sqlerr.BadCopyFileFormat {
		return known.Within(`file "%s"`, path)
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

// union puts files together. Their columns are matched by name.
type union struct {
	set      *connector.FileSet
	names    keys
	profiles []profile
	// first is the path of the file that gave the columns.
	first string
}

func (u *union) add(s *survey) error {
	if s.empty {
		return nil
	}
	names, places, err := s.fields()
	if err != nil {
		return err
	}
	if u.first == "" {
		u.first = s.Path
	} else if u.set.Format != connector.JSON && !slices.Equal(slices.Sorted(slices.Values(names)), slices.Sorted(slices.Values(u.names.names))) {
		return badFormat(`the columns are not those of file "%s"`, u.first).WithDetail("They are %q, and there %q.", names, u.names.names)
	}
	file := s.File
	file.Places = make([]int, len(names))
	for i, name := range names {
		field := u.names.number(name)
		if field == len(u.profiles) {
			u.profiles = append(u.profiles, profile{})
		}
		if places[i] >= 0 {
			u.profiles[field].add(&s.profiles[places[i]])
		}
		if u.set.Format != connector.JSON {
			file.Places[field] = places[i]
		}
	}
	if u.set.Format == connector.JSON {
		file.Places = nil
	}
	for _, piece := range s.pieces {
		piece.File = len(u.set.Files)
		u.set.Pieces = append(u.set.Pieces, piece)
	}
	u.set.Files = append(u.set.Files, file)
	return nil
}

// fields returns the names of a file's columns, and the position of each in its records.
func (s *survey) fields() (names []string, places []int, err error) {
	declared := s.request.Columns
	if s.request.Format == connector.JSON {
		if names = s.names; declared != nil {
			names = namesOf(declared)
		}
		for _, name := range names {
			places = append(places, slices.Index(s.names, name))
		}
		return names, places, nil
	}
	var taken keys
	for i, name := range s.names {
		hollow := name == "" && s.profiles[i].traits&classes == 0
		if s.trailing && i == s.Width-1 && !hollow {
			return nil, nil, badFormat("the header has %d fields, and the records have %d", i, s.Width).
				WithHint("Read it with skip => 1 and header => false.")
		}
		if hollow && s.headed && len(declared) != s.Width {
			continue
		}
		if name == "" {
			name = "column" + strconv.Itoa(i+1)
		}
		for n, base := 2, name; taken.number(name) != len(places); n++ {
			name = base + "_" + strconv.Itoa(n)
		}
		places = append(places, i)
	}
	if declared == nil {
		return taken.names, places, nil
	}
	if len(declared) != len(places) {
		return nil, nil, badFormat("the file has %d columns, and %d are declared", len(places), len(declared))
	}
	return namesOf(declared), places, nil
}

func namesOf(columns []catalog.Column) []string {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = c.Name
	}
	return names
}

// settle gives the set its fields.
func (u *union) settle() error {
	set := u.set
	if u.first == "" {
		for _, c := range set.Request.Columns {
			u.names.number(c.Name)
			u.profiles = append(u.profiles, profile{})
		}
	}
	switch n := len(u.profiles); {
	case n > maxFields:
		return sqlerr.New(sqlerr.TooManyColumns, `"%s" has more than %d columns`, set.Pattern, maxFields)
	case n == 0 && set.Rows() == 0:
		return badFormat(`"%s" is empty, so its columns are not known`, set.Pattern).WithHint("Declare them, as in AS t (id bigint, name text).")
	}
	e := evidence{Request: &set.Request, commas: !slices.ContainsFunc(set.Files, func(f connector.File) bool { return f.Delimiter != ',' })}
	for i := range u.profiles {
		if p := &u.profiles[i]; p.class() != isText {
			e.traits |= p.traits
		}
	}
	set.Fields = make([]connector.Field, len(u.profiles))
	for _, c := range slices.Concat(set.Request.Columns, set.Types) {
		i, ok := u.names.numbers[c.Name]
		if !ok {
			return sqlerr.New(sqlerr.UndefinedColumn, `"%s" has no column "%s"`, set.Pattern, c.Name).WithDetail("Its columns are %q.", u.names.names)
		}
		set.Fields[i].Type, set.Fields[i].NotNull = c.Type, c.NotNull
	}
	for i, name := range u.names.names {
		f := &set.Fields[i]
		if f.Name = name; set.AllText && f.Type.Kind == column.Unknown {
			f.Type = column.Text.Type()
		}
		if err := e.settle(f, &u.profiles[i]); err != nil {
			return err
		}
	}
	return nil
}

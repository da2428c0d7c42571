// Package listing is the source behind list_files, which gives the files that a pattern matches.
package listing

import (
	"context"
	"fmt"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/datetime"
	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/connector"
	"github.com/tutti-sql/tutti/sql/plan"
	"github.com/tutti-sql/tutti/sql/source"
)

// Kind registers the source.
var Kind = source.Kind{
	Access: new(Listing),
	Functions: []source.Function{
		{Name: "list_files", Options: []string{"hidden"}, Example: "list_files('parts/*.csv')", Bind: bind},
	},
}

var columns = []catalog.Column{
	{Name: "path", Type: column.Text.Type()},
	{Name: "size", Type: column.Int8.Type()},
	{Name: "modified", Type: column.TimestampTZ.Type()},
}

// pathsInPiece is small because each file in a bucket costs a request, which the players should share.
const pathsInPiece = 32

// Listing is the paths that a pattern matched when the statement was bound. It is both the source and its Access.
type Listing struct {
	Pattern string
	Paths   []string
}

func bind(call *source.Call) (source.Source, []catalog.Column, error) {
	hidden := false
	if text, given := call.Options["hidden"]; given {
		value, err := format.ParseValue(column.Bool.Type(), text)
		if err != nil {
			return nil, nil, err
		}
		hidden = value.Word != 0
	}
	l := &Listing{Pattern: call.Argument}
	err := call.Inspect(l.Pattern, func(ctx context.Context, folder connector.Folder) (err error) {
		l.Paths, err = connector.List(ctx, folder, l.Pattern, hidden)
		return err
	})
	return l, columns, err
}

// Describe implements source.Source.
func (l *Listing) Describe() plan.SourceInfo {
	return plan.SourceInfo{Name: "list_files", Rows: float64(len(l.Paths))}
}

// PlanScan implements source.Source.
func (l *Listing) PlanScan(*source.Request) (*source.Plan, error) {
	const costStat = 5000
	return &source.Plan{
		Access: l, Rows: float64(len(l.Paths)), Cost: source.Cost{Row: costStat},
		MinReaders: l.pieces(), StageName: "list_files",
	}, nil
}

func (l *Listing) pieces() int { return (len(l.Paths) + pathsInPiece - 1) / pathsInPiece }

// Traits implements source.Access.
func (*Listing) Traits() source.Traits { return source.Traits{Kind: "External Source"} }

// Explain implements source.Access.
func (l *Listing) Explain([]int) []string {
	return []string{"pattern=" + l.Pattern, fmt.Sprintf("files=%d", len(l.Paths))}
}

// Memory implements source.Access.
func (*Listing) Memory([]int, int) int64 { return 0 }

// Open implements source.Access.
func (l *Listing) Open(o *source.Opening) (source.Pieces, error) {
	folder, err := o.Folder(l.Pattern)
	return &pieces{l, folder, o}, err
}

type pieces struct {
	listing *Listing
	folder  connector.Folder
	opening *source.Opening
}

func (p *pieces) Count() int { return p.listing.pieces() }

func (p *pieces) NewReader(player *source.Player) source.Reader {
	return &reader{p, player, player.NewBatch(p.opening.Output)}
}

type reader struct {
	*pieces
	player *source.Player
	batch  *column.Batch
}

func (r *reader) Read(piece int, emit source.Emit) error {
	paths := r.listing.Paths[piece*pathsInPiece:]
	var files []connector.Version
	for _, path := range paths[:min(len(paths), pathsInPiece)] {
		switch file, err := r.folder.Stat(r.player.Context, path); {
		case err == nil:
			files = append(files, file)
		case !isNoFile(err):
			return err
		}
	}
	return column.Windows(len(files), r.player.BatchRows, func(from, to int) error {
		r.fill(files[from:to])
		return emit(r.batch)
	})
}

// isNoFile reports whether a path names nothing, perhaps only by now, or something other than a regular file.
func isNoFile(err error) bool {
	code := sqlerr.From(err).Code
	return code == sqlerr.UndefinedFile || code == sqlerr.WrongObjectType
}

func (r *reader) fill(files []connector.Version) {
	r.batch.Rows = len(files)
	for i, position := range r.opening.Wanted() {
		v := r.batch.Columns[i]
		v.Reset(v.Type, len(files))
		for row, file := range files {
			switch columns[position].Name {
			case "path": // a name need not be UTF-8
				v.SetText(row, connector.Printable([]byte(file.Path), column.MaxValueBytes))
			case "size":
				v.Words[row] = file.Size
			case "modified":
				v.Words[row] = file.Modified/1000 + datetime.UnixEpoch*datetime.MicrosPerDay
			}
		}
	}
}

package session

import (
	"context"
	"io"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/connector"
)

var errNoFiles = sqlerr.New(sqlerr.InsufficientPrivilege, "permission denied to COPY to or from a file").
	WithHint(`Start the server with --files, or use psql's \copy.`)

// folderOf returns the folder that a path or pattern is for: the server's own, or its buckets.
func (e *Engine) folderOf(path string) (connector.Folder, error) {
	switch remote := connector.IsRemote(path); {
	case remote && e.buckets == nil:
		return nil, connector.OutsideBuckets(path)
	case remote:
		return e.buckets, nil
	case e.files == nil:
		return nil, errNoFiles
	}
	return e.files, nil
}

// openFile opens a file to be read from its start.
func (e *Engine) openFile(ctx context.Context, path string) (io.ReadCloser, connector.Version, error) {
	folder, err := e.folderOf(path)
	if err != nil {
		return nil, connector.Version{}, err
	}
	version, err := folder.Stat(ctx, path)
	if err != nil {
		return nil, version, err
	}
	file, err := connector.Stream(ctx, folder, version, e.transferBytes(path))
	return file, version, err
}

// writeFile makes a file that appears whole or not at all.
func (e *Engine) writeFile(ctx context.Context, path string, fill func(io.Writer) error) error {
	folder, err := e.folderOf(path)
	if err != nil {
		return err
	}
	return folder.Write(ctx, path, e.transferBytes(path), fill)
}

// transferBytes returns how much of a file may be on its way to or from a bucket.
func (e *Engine) transferBytes(path string) int {
	if !connector.IsRemote(path) {
		return 0
	}
	return e.fileShare(8, connector.RangeBytes, 256<<20)
}

// fileShare returns one of so many parts of the jobs' memory, within bounds.
func (e *Engine) fileShare(parts, least, most int) int {
	if e.budget == nil {
		return most
	}
	return min(max(int(e.shares.Jobs)/parts, least), most)
}

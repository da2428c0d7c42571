package connector

import (
	"context"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tutti-sql/tutti/column/sqlerr"
)

// Folder is the files that statements may use. It refuses a path that leads anywhere else.
type Folder interface {
	// Stat returns the version that a file now has.
	Stat(ctx context.Context, path string) (Version, error)
	// Glob returns the paths of the files that a pattern stands for, in order.
	Glob(ctx context.Context, pattern string) ([]string, error)
	// Open opens a file for as long as ctx lasts.
	Open(ctx context.Context, v Version) (Content, error)
	// Write makes a file of what fill writes. It appears whole or not at all.
	// Up to about buffer bytes may be held on their way to it.
	Write(ctx context.Context, path string, buffer int, fill func(io.Writer) error) error
	io.Closer
}

// Content is an open file. A read fails if the file is no longer of the version that was opened.
type Content interface {
	io.ReaderAt
	io.Closer
}

// Version tells one content of a file from another.
type Version struct {
	Path           string
	Size, Modified int64
	// Tag is what a bucket calls this content.
	Tag string `json:",omitzero"`
}

// Changed is the error for a file that is no longer of this version.
func (v Version) Changed() error {
	return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, `file "%s" changed while it was being read`, v.Path)
}

var urlScheme = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9]*://`)

// IsRemote reports whether a path is the URL of an object in a bucket. Each read of one
// takes a round trip, so reads should be few, large and early.
func IsRemote(path string) bool { return urlScheme.MatchString(path) }

// Wildcards are the characters that make a path a pattern.
const Wildcards = "*?["

// Match returns the paths of the data files that a pattern stands for, of which there is at least one.
func Match(ctx context.Context, folder Folder, pattern string) ([]string, error) {
	paths, err := List(ctx, folder, pattern, false)
	if err == nil && len(paths) == 0 {
		err = sqlerr.New(sqlerr.UndefinedFile, `no file matches "%s"`, pattern)
	}
	return paths, err
}

// List returns the paths that a pattern stands for. A wildcard matches hidden files and bookkeeping only if
// hidden is set. A path that names a file is taken as it is, whatever characters it has, and one without
// a wildcard is returned whether it names a file or not.
func List(ctx context.Context, folder Folder, pattern string, hidden bool) ([]string, error) {
	if !strings.ContainsAny(pattern, Wildcards) {
		return []string{pattern}, nil
	}
	if _, err := folder.Stat(ctx, pattern); err == nil {
		return []string{pattern}, nil
	}
	paths, err := folder.Glob(ctx, pattern)
	return slices.DeleteFunc(paths, func(p string) bool { return !hidden && isPassedOver(p, pattern) }), err
}

// bookkeeping matches what Hadoop, Spark and their like keep beside their data.
var bookkeeping = regexp.MustCompile(
	`^_(SUCCESS|(common_)?metadata|(started|committed)_\w+|temporary|delta_log|spark_metadata)$|_\$folder\$$`)

// isPassedOver reports whether a wildcard has matched a file or folder that holds no data: bookkeeping, or
// as in a shell a hidden one. Files that are still being written are hidden.
func isPassedOver(found, pattern string) bool {
	for pattern = path.Clean(pattern); strings.ContainsAny(pattern, Wildcards); {
		name, level := path.Base(found), path.Base(pattern)
		if name[0] != level[0] && (name[0] == '.' || bookkeeping.MatchString(name)) {
			return true
		}
		found, pattern = path.Dir(found), path.Dir(pattern)
	}
	return false
}

// ReadRange fills data from a position in a file.
func ReadRange(ctx context.Context, folder Folder, v Version, data []byte, offset int64) error {
	file, err := folder.Open(ctx, v)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // it was only read
	if _, err := file.ReadAt(data, offset); err != nil {
		return ReadError(v.Path, err)
	}
	return nil
}

// Package local is the files of one folder on the server's own disks.
package local

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/connector"
)

// Folder is a connector.Folder that no path, ".." or symbolic link leads out of.
type Folder struct{ root *os.Root }

// Open returns the files under a folder. It must be closed.
func Open(folder string) (*Folder, error) {
	folder, err := filepath.Abs(folder)
	if err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(folder)
	if err != nil {
		return nil, err
	}
	return &Folder{root}, nil
}

// Close lets go of the folder.
func (f *Folder) Close() error { return f.root.Close() }

// nameOf turns a path that a statement gives into one inside the folder.
// The root enforces the same for symbolic links.
func (f *Folder) nameOf(path string) (string, error) {
	name := path
	if filepath.IsAbs(path) {
		if inside, err := filepath.Rel(f.root.Name(), path); err == nil {
			name = inside
		}
	}
	if !filepath.IsLocal(name) {
		return "", sqlerr.New(sqlerr.InsufficientPrivilege, `path "%s" is outside the files folder`, path)
	}
	return name, nil
}

// Glob implements connector.Folder.
func (f *Folder) Glob(_ context.Context, pattern string) ([]string, error) {
	name, err := f.nameOf(pattern)
	if err != nil {
		return nil, err
	}
	found, err := fs.Glob(foldersOnly{f.root.FS().(fs.StatFS)}, filepath.ToSlash(filepath.Clean(name)))
	if err != nil {
		return nil, connector.BadPattern(pattern)
	}
	return slices.DeleteFunc(found, func(path string) bool {
		info, err := f.root.Stat(path)
		return err == nil && info.IsDir()
	}), nil
}

// foldersOnly lists a path only if it is a folder. To open a pipe that a wildcard has matched would block for ever.
type foldersOnly struct{ fs.StatFS }

func (f foldersOnly) ReadDir(name string) ([]fs.DirEntry, error) {
	if info, err := f.Stat(name); err != nil || !info.IsDir() {
		return nil, err
	}
	return fs.ReadDir(f.StatFS, name)
}

const notReadable = `could not open file "%s" for reading`

// Stat implements connector.Folder.
func (f *Folder) Stat(_ context.Context, path string) (connector.Version, error) {
	name, err := f.regularName(path)
	if err != nil {
		return connector.Version{}, err
	}
	info, err := f.root.Stat(name)
	if err != nil {
		return connector.Version{}, fileError(err, notReadable, path)
	}
	return versionOf(path, info), nil
}

func versionOf(path string, info fs.FileInfo) connector.Version {
	return connector.Version{Path: path, Size: info.Size(), Modified: info.ModTime().UnixNano()}
}

// Open implements connector.Folder.
func (f *Folder) Open(_ context.Context, v connector.Version) (connector.Content, error) {
	name, err := f.regularName(v.Path)
	if err != nil {
		return nil, err
	}
	file, err := f.root.Open(name)
	if err != nil {
		return nil, fileError(err, notReadable, v.Path)
	}
	return content{file, v}, nil
}

type content struct {
	*os.File
	version connector.Version
}

func (c content) ReadAt(p []byte, offset int64) (int, error) {
	n, err := c.File.ReadAt(p, offset)
	switch info, statErr := c.Stat(); {
	case statErr != nil:
		return 0, statErr
	case versionOf(c.version.Path, info) != c.version:
		return 0, c.version.Changed()
	}
	return n, err
}

// regularName is nameOf that refuses a folder, and a pipe or device, on which a job could block for ever.
func (f *Folder) regularName(path string) (string, error) {
	name, err := f.nameOf(path)
	if err != nil {
		return "", err
	}
	switch info, err := f.root.Stat(name); {
	case err != nil, info.Mode().IsRegular():
		return name, nil // opening the file says best what else is wrong
	case info.IsDir():
		return "", sqlerr.New(sqlerr.WrongObjectType, `"%s" is a directory`, name)
	}
	return "", sqlerr.New(sqlerr.WrongObjectType, `"%s" is not a regular file`, name)
}

// Write implements connector.Folder.
func (f *Folder) Write(_ context.Context, path string, _ int, fill func(io.Writer) error) error {
	name, err := f.regularName(path)
	if err != nil {
		return err
	}
	partial := filepath.Join(filepath.Dir(name), ".tutti-"+rand.Text())
	file, err := f.root.OpenFile(partial, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return fileError(err, `could not open file "%s" for writing`, path)
	}
	defer func() {
		_, _ = file.Close(), f.root.Remove(partial) // after success there is nothing left to do
	}()
	if err = fill(file); err == nil {
		err = errors.Join(file.Sync(), file.Close())
	}
	if err == nil {
		err = f.root.Rename(partial, name)
	}
	if err == nil {
		err = f.syncFolder(filepath.Dir(name))
	}
	if errors.As(err, new(syscall.Errno)) {
		return fileError(err, `could not write to file "%s"`, path)
	}
	return err
}

func fileError(err error, format, path string) error {
	errno, fromSystem := errors.AsType[syscall.Errno](err)
	code := sqlerr.IOError
	switch {
	case errors.Is(err, fs.ErrNotExist):
		code = sqlerr.UndefinedFile
	case errors.Is(err, fs.ErrPermission), !fromSystem: // the root's own refusal
		code = sqlerr.InsufficientPrivilege
	case errno == syscall.ENOSPC, errno == syscall.EDQUOT:
		code = sqlerr.DiskFull
	}
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	}
	return sqlerr.New(code, format+": %v", path, err)
}

// syncFolder makes a new name outlast a power cut.
func (f *Folder) syncFolder(name string) error {
	folder, err := f.root.Open(name)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}

package session

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/tutti-sql/tutti/column/sqlerr"
)

var errNoFiles = sqlerr.New(sqlerr.InsufficientPrivilege, "permission denied to COPY to or from a file").
	WithHint(`Start the server with --files, or use psql's \copy.`)

// fileName turns a path that a statement gives into one inside the files folder.
// The root enforces the same for symbolic links.
func (e *Engine) fileName(path string) (string, error) {
	if e.files == nil {
		return "", errNoFiles
	}
	name := path
	if filepath.IsAbs(path) {
		if inside, err := filepath.Rel(e.files.Name(), path); err == nil {
			name = inside
		}
	}
	if !filepath.IsLocal(name) {
		return "", sqlerr.New(sqlerr.InsufficientPrivilege, `path "%s" is outside the files folder`, path)
	}
	return name, nil
}

func (e *Engine) openFile(path string) (*os.File, error) {
	name, err := e.fileName(path)
	if err != nil {
		return nil, err
	}
	if err := e.checkRegular(name); err != nil {
		return nil, err
	}
	file, err := e.files.Open(name)
	if err != nil {
		return nil, fileError(err, `could not open file "%s" for reading`, path)
	}
	return file, nil
}

// checkRegular refuses a folder, and a pipe or device, on which a job could block for ever.
func (e *Engine) checkRegular(name string) error {
	switch info, err := e.files.Stat(name); {
	case err != nil, info.Mode().IsRegular():
		return nil // opening the file says best what else is wrong
	case info.IsDir():
		return sqlerr.New(sqlerr.WrongObjectType, `"%s" is a directory`, name)
	}
	return sqlerr.New(sqlerr.WrongObjectType, `"%s" is not a regular file`, name)
}

// writeFile makes a file that appears whole or not at all.
func (e *Engine) writeFile(path string, fill func(*os.File) error) error {
	name, err := e.fileName(path)
	if err != nil {
		return err
	}
	if err := e.checkRegular(name); err != nil {
		return err
	}
	partial := filepath.Join(filepath.Dir(name), ".tutti-"+rand.Text())
	file, err := e.files.OpenFile(partial, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return fileError(err, `could not open file "%s" for writing`, path)
	}
	defer func() {
		_, _ = file.Close(), e.files.Remove(partial) // after success there is nothing left to do
	}()
	if err = fill(file); err == nil {
		err = errors.Join(file.Sync(), file.Close())
	}
	if err == nil {
		err = e.files.Rename(partial, name)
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

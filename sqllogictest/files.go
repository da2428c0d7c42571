package sqllogictest

import (
	"io/fs"
	"os"
	"path/filepath"
)

// Load parses a file, or every .test file under a folder.
func Load(root string) ([]*File, error) {
	var files []*File
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || path != root && filepath.Ext(path) != ".test" {
			return err
		}
		text, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		file, err := Parse(path, string(text))
		if err == nil {
			files = append(files, file)
		}
		return err
	})
	return files, err
}

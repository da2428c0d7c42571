package sqllogictest

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Load parses a file, or every .test file under a folder. A file without records is an error.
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
		if err != nil {
			return err
		}
		if len(file.records) == 0 {
			return fmt.Errorf("%s: the file tests nothing", path)
		}
		files = append(files, file)
		return nil
	})
	return files, err
}

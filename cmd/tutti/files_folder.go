package main

import (
	"fmt"
	"path/filepath"

	"github.com/tutti-sql/tutti/configs"
)

// checkFilesFolder keeps the server's own files, which hold every table and password, out of COPY's reach.
func checkFilesFolder(settings configs.Settings) error {
	if settings.Files == "" {
		return nil
	}
	own := []string{settings.Data, settings.TLSKey}
	for _, node := range settings.Nodes {
		for _, disks := range [][]configs.Resource{node.Disks, node.ScratchDisks} {
			for _, disk := range disks {
				if !filepath.IsAbs(disk.Path) {
					disk.Path = filepath.Join(settings.Data, disk.Path)
				}
				own = append(own, disk.Path)
			}
		}
	}
	files := realPath(settings.Files)
	for _, path := range own {
		if path != "" && contains(files, realPath(path)) {
			return fmt.Errorf("files: %s contains %s, which clients must not read or write; choose a folder apart",
				settings.Files, path)
		}
	}
	if contains(realPath(settings.Data), files) {
		return fmt.Errorf("files: %s is inside the data folder; choose a folder apart", settings.Files)
	}
	return nil
}

func contains(folder, path string) bool {
	inside, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(inside)
}

// realPath follows the links in as much of a path as exists.
func realPath(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(realPath(parent), filepath.Base(path))
	}
	return path
}

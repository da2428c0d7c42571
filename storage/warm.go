package storage

import "github.com/cockroachdb/pebble/v2"

// maxFilesAhead is a little under the number of files that Pebble keeps open.
const maxFilesAhead = 900

// OpenFiles opens the files of each disk that has few enough to keep them all open. A row group
// is often a file, so a first scan would otherwise spend much of its time on that.
func (s *Store) OpenFiles() error {
	for _, d := range s.disks {
		if d == nil {
			continue
		}
		if err := d.use(func(db *pebble.DB) error {
			if metrics := db.Metrics(); metrics.Total().TablesCount <= maxFilesAhead {
				_, _ = db.SSTables(pebble.WithProperties()) // a damaged file fails the query that reads it
			}
			return nil
		}); err != nil {
			return err
		}
	}
	return nil
}

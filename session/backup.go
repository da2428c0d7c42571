package session

import (
	"bufio"
	"context"
	"path/filepath"

	"github.com/tutti-sql/tutti/storage"
	"github.com/tutti-sql/tutti/storage/backup"
)

// BackupStatement makes a server send a backup of all its databases, as COPY TO STDOUT sends rows.
const BackupStatement = "CALL tutti.backup()"

func (c *command) backup(ctx context.Context) error {
	const messageBytes = 256 << 10
	copies, err := c.engine.beginBackup()
	defer func() {
		for _, backup := range copies {
			backup.Close()
		}
	}()
	if err != nil {
		return err
	}
	out := c.client.CopyOut(1, false)
	buffered := bufio.NewWriterSize(out, messageBytes)
	if err := backup.WriteArchive(ctx, buffered, copies); err != nil {
		return err
	}
	if err := buffered.Flush(); err != nil {
		return err
	}
	return out.Close()
}

// beginBackup returns a backup of each database, by its folder inside the data folder. The first
// database comes last, so that its roles include all that the others name.
func (e *Engine) beginBackup() (map[string]*backup.Backup, error) {
	d := &e.databases
	d.mu.Lock()
	defer d.mu.Unlock()
	copies := map[string]*backup.Backup{}
	begin := func(folder string, store *storage.Store) error {
		backup, err := backup.Begin(store.Manager)
		if err == nil {
			copies[folder] = backup
		}
		return err
	}
	for _, db := range d.list {
		if err := d.ensureOpen(db); err != nil {
			return copies, err
		}
		if err := begin(filepath.Join(databasesFolder, filepath.Base(d.folderOf(db))), db.store); err != nil {
			return copies, err
		}
	}
	return copies, begin(".", d.first)
}

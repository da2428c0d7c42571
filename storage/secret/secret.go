// Package secret encrypts the passwords that the catalog must be able to give back, with
// AES-256-GCM. The key lies in a file of its own, which no backup holds.
package secret

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"io/fs"
	"os"
	"strings"
	"sync"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/storage/internal/durable"
)

// KeyFile is the name of the key's file in a data folder.
const KeyFile = "secret.key"

const keyBytes = 32

var encoding = base64.StdEncoding

// Key is the key of one data folder. It is read when first needed, and made when there is
// first something to seal. Goroutines may share it.
type Key struct {
	files vfs.FS
	path  string

	mu   sync.Mutex
	aead cipher.AEAD
	// unsaved is a new key that is not yet in its file.
	unsaved []byte
}

// KeyOf returns the key of a data folder, without touching its file.
func KeyOf(files vfs.FS, dataFolder string) *Key {
	return &Key{files: files, path: files.PathJoin(dataFolder, KeyFile)}
}

// Seal encrypts a text. Call Save before the result is stored.
func (k *Key) Seal(text string) (string, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	err := k.load()
	if errors.Is(err, fs.ErrNotExist) {
		k.unsaved = make([]byte, keyBytes)
		_, _ = rand.Read(k.unsaved) // it cannot fail
		err = k.use(k.unsaved)
	}
	if err != nil {
		return "", err
	}
	return encoding.EncodeToString(k.aead.Seal(nil, nil, []byte(text), nil)), nil
}

// Unseal decrypts what Seal returned. It reports false if the key is missing, damaged or another.
func (k *Key) Unseal(sealed string) (string, bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	data, err := encoding.DecodeString(sealed)
	if err != nil || k.load() != nil {
		return "", false
	}
	text, err := k.aead.Open(nil, nil, data, nil)
	return string(text), err == nil
}

// Save makes a new key durable.
func (k *Key) Save() error {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.unsaved == nil {
		return nil
	}
	err := durable.WriteFile(privateFS{k.files}, k.path, []byte(encoding.EncodeToString(k.unsaved)+"\n"))
	if err == nil {
		k.unsaved = nil
	}
	return err
}

func (k *Key) load() error {
	if k.aead != nil {
		return nil
	}
	text, err := durable.ReadFile(k.files, k.path)
	if err != nil {
		return err
	}
	key, err := encoding.DecodeString(strings.TrimSpace(string(text)))
	if err != nil || len(key) != keyBytes {
		return sqlerr.New(sqlerr.DataCorrupted, `the key file "%s" is damaged`, k.path).
			WithHint("Put back a copy of it, or delete it and set the password of every user mapping again.")
	}
	return k.use(key)
}

func (k *Key) use(key []byte) error {
	block, err := aes.NewCipher(key)
	if err == nil {
		k.aead, err = cipher.NewGCMWithRandomNonce(block)
	}
	return err
}

// privateFS creates files that only their owner may read.
type privateFS struct{ vfs.FS }

func (p privateFS) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	f, err := p.FS.Create(name, category)
	if err != nil || f.Fd() == vfs.InvalidFd { // a file in memory has no permissions
		return f, err
	}
	if err := os.Chmod(name, 0o600); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

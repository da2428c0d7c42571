package pgtest

import (
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// home is a temporary folder and the user who runs PostgreSQL in it.
type home struct {
	folder string
	owner  *user.User
	// credential is nil if the owner is the test's own user.
	credential *syscall.Credential
}

// newHome gives the folder to "nobody" if the test runs as root, which PostgreSQL refuses to do.
func newHome(t testing.TB) *home {
	t.Helper()
	folder, err := os.MkdirTemp("", "pgtest") // another user cannot reach into t.TempDir
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, os.RemoveAll(folder)) })
	h := &home{folder: folder}
	if os.Geteuid() != 0 {
		h.owner, err = user.Current()
		require.NoError(t, err)
		return h
	}
	h.owner, err = user.Lookup("nobody")
	require.NoError(t, err)
	h.credential = &syscall.Credential{Uid: number(t, h.owner.Uid), Gid: number(t, h.owner.Gid)}
	h.give(t, folder)
	return h
}

func number(t testing.TB, id string) uint32 {
	t.Helper()
	n, err := strconv.ParseInt(id, 10, 64)
	require.NoError(t, err)
	return uint32(n)
}

func (h *home) give(t testing.TB, path string) {
	t.Helper()
	if h.credential != nil {
		require.NoError(t, os.Chown(path, int(h.credential.Uid), int(h.credential.Gid)))
	}
}

// write makes a file that only the owner can read, and returns its path.
func (h *home) write(t testing.TB, name, text string) string {
	t.Helper()
	path := filepath.Join(h.folder, name)
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	h.give(t, path)
	return path
}

func (h *home) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = h.folder, []string{"PATH=" + os.Getenv("PATH"), "LC_ALL=C", "TZ=UTC"}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: h.credential}
	endWithParent(cmd.SysProcAttr)
	return cmd
}

package configs

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

const pooled = `/* "spare" is not
   in the default pool. */
{
  node "a" {
    fastname "host1" pools "" "wide"
    resource disk "/data/1" {pools ""}
    resource disk "/data/archive" {pools "archive"}
    resource scratchdisk "/fast" {pool "sort" "buffer"}
  }
  node b{fastname"host1"/**/resource disk "/data/1/" {} resource disk "near" {}}
  node "spare" { fastname "host2" pools "wide" resource disk "/data/3" {} }
}`

func TestParseAPT(t *testing.T) {
	nodes, err := ParseAPT("x.apt", pooled)
	require.NoError(t, err)
	assert.Equal(t, Node{
		Name: "a", FastName: "host1", Pools: []string{"", "wide"},
		Disks:        []Resource{{"/data/1", []string{""}}, {"/data/archive", []string{"archive"}}},
		ScratchDisks: []Resource{{"/fast", []string{"sort", "buffer"}}},
	}, nodes[0])
	assert.Equal(t, []string{"a", "b"}, nodes.Working())
	assert.Equal(t, []string{"/data/1", "/db/near"}, nodes.Disks("/db"))
}

func TestAPTErrorsNameTheLine(t *testing.T) {
	for text, want := range map[string]string{
		"":                                     `1: expected "{", found the end of the file`,
		"{\n}":                                 `2: no node is in the default pool ""`,
		"{\nnod a {}}":                         `2: expected "node" or "}", found "nod"`,
		"{node {}}":                            `1: expected a node's name, found "{"`,
		"{node a {\n\n}}":                      `3: node "a" has no fastname`,
		"{node a {\nfastname h}}":              `2: expected a host in double quotes, found "h"`,
		"{node a {\nfastname \"h\n\"}}":        `2: string is not closed`,
		"{/*\n*/\n/* node":                     `3: comment is not closed`,
		`{node a {fastname "h" fastname "i"}}`: `1: node "a" has two fastnames`,
		`{node a {fastname "h" pools}}`:        `1: expected a pool's name in double quotes, found "}"`,
		`{node a {fastname "h" pools "p"}}`:    `1: no node is in the default pool ""`,
		`{node a {resource tape "t" {}}}`:      `1: expected "disk" or "scratchdisk", found "tape"`,
		`{node a {resource disk "d" }}`:        `1: expected "{", found "}"`,
		`{node a {fastname "h"}} x`:            `1: expected the end of the file, found "x"`,
		"{node a {fastname \"h\"}\nnode a {}}": `2: node "a" is defined twice`,
	} {
		_, err := ParseAPT("x.apt", text)
		assert.EqualError(t, err, "x.apt:"+want, text)
	}
}

func TestDamagedAPTIsRefusedOrUsable(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		from := rapid.IntRange(0, len(pooled)).Draw(t, "from")
		to := rapid.IntRange(from, len(pooled)).Draw(t, "to")
		nodes, err := ParseAPT("x.apt",
			pooled[:from]+rapid.StringMatching(`[{}"/* a\n]{0,3}`).Draw(t, "patch")+pooled[to:])
		if err == nil {
			assert.NotEmpty(t, nodes.Working())
		} else {
			assert.True(t, strings.HasPrefix(err.Error(), "x.apt:"))
		}
	})
}

func TestSamples(t *testing.T) {
	for n := 1; n <= 4; n++ {
		nodes, err := ReadAPT(fmt.Sprintf("%dnode.apt", n))
		require.NoError(t, err)
		assert.Len(t, nodes.Working(), n)
		assert.Len(t, nodes.Disks("data"), n)
	}
}

package docs_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	link    = regexp.MustCompile(`\[([^\[\]]+)\]\(([^):#\s]*)(?:#([^)]+))?\)`)
	heading = regexp.MustCompile(`(?m)^#+ (.*)$`)
	// codeName is the text of a link to a declaration, such as `Session.Run`.
	codeName  = regexp.MustCompile("^`(?:\\w+\\.)?(\\w+)`$")
	notInSlug = regexp.MustCompile(`[^\w\- ]`)
)

// A link must lead to a file, to the heading that it names, and to the declaration that its text names.
func TestLinks(t *testing.T) {
	here, err := filepath.Glob("*.md")
	require.NoError(t, err)
	above, err := filepath.Glob("../*.md")
	require.NoError(t, err)
	for _, page := range append(here, above...) {
		for _, match := range link.FindAllStringSubmatch(readFile(t, page), -1) {
			text, target, anchor := match[1], filepath.Join(filepath.Dir(page), match[2]), match[3]
			if match[2] == "" {
				target = page
			}
			if _, err := os.Stat(target); !assert.NoError(t, err, page) {
				continue
			}
			if anchor != "" {
				assert.Contains(t, anchors(readFile(t, target)), anchor, "%s links to %s", page, target)
			}
			if name := codeName.FindStringSubmatch(text); name != nil && filepath.Ext(target) == ".go" {
				declaration := regexp.MustCompile(`(?m)^(func|type|var) (\([^)]*\) )?` + name[1] + `\b`)
				assert.True(t, declaration.MatchString(readFile(t, target)), "%s: %s is not in %s", page, text, target)
			}
		}
	}
}

func anchors(page string) []string {
	var slugs []string
	for _, match := range heading.FindAllStringSubmatch(page, -1) {
		slugs = append(slugs, strings.ReplaceAll(notInSlug.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return slugs
}

func readFile(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}

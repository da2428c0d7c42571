package settings

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestTableIsSortedAndDocumented(t *testing.T) {
	assert.True(t, slices.IsSortedFunc(table, func(a, b Setting) int {
		return strings.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name))
	}))
	page, err := os.ReadFile("../../docs/configuration.md")
	require.NoError(t, err)
	for _, s := range table {
		assert.True(t, strings.Contains(string(page), "`"+s.Name+"`"), s.Name)
	}
}

func TestShownForms(t *testing.T) {
	for _, tc := range [][3]string{
		{"statement_timeout", "3600000", "1h"}, {"statement_timeout", " 1.5 s", "1500ms"},
		{"statement_timeout", "10us", "0"},
		{"apt_dump_score", "Ye", "on"}, {"apt_dump_score", "0", "off"}, {"apt_nodes", "+07", "7"},
		{"datestyle", "iso", "ISO, MDY"}, {"timezone", "utc", "UTC"}, {"application_name", "é", `\xc3\xa9`},
	} {
		defaults := Defaults("u")
		before, _ := defaults.Get(tc[0])
		changed, err := defaults.With(tc[0], tc[1])
		require.NoError(t, err, tc)
		got, _ := changed.Get(tc[0])
		assert.Equal(t, tc[2], got, tc)
		after, _ := defaults.Get(tc[0])
		assert.Equal(t, before, after, "values never change")
	}
}

func TestPOSIXZoneCountsWestwards(t *testing.T) {
	v, err := Defaults("u").With("TimeZone", "GMT-05:30")
	require.NoError(t, err)
	offset := int(v.Style.Zone.Offset(0) / 1e6)
	assert.Equal(t, 5*3600+30*60, offset)
}

func TestSearchPathKeepsNames(t *testing.T) {
	setting, err := Find("search_path")
	require.NoError(t, err)
	rapid.Check(t, func(t *rapid.T) {
		names := rapid.SliceOfN(rapid.StringMatching(`[aZé", $1]{0,4}`), 1, 4).Draw(t, "names")
		value, err := setting.Join(names)
		require.NoError(t, err)
		v, err := Defaults("u").With("search_path", value)
		require.NoError(t, err)
		assert.Equal(t, names, v.SearchPath)
	})
	for _, bad := range []string{"a b", "a,", `"a`, ","} {
		_, err := Defaults("u").With("search_path", bad)
		assert.Error(t, err, bad)
	}
}

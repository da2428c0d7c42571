package datetime

import (
	"io"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestZoneAgreesWithTheStandardLibrary(t *testing.T) {
	names := []string{
		"Europe/Dublin", "America/Sao_Paulo", "Australia/Lord_Howe", "Pacific/Apia", "Asia/Kathmandu",
		"Africa/Casablanca",
	}
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.SampledFrom(names).Draw(t, "zone")
		zone, ok := LoadZone(name)
		require.True(t, ok)
		location, err := databaseLocation(name)
		require.NoError(t, err)
		first := time.Date(rapid.IntRange(1700, 4000).Draw(t, "year"), 1, 1, 0, 0, 0, 0, time.UTC).In(location)
		for at := first; at.Before(first.AddDate(1, 0, 0)); at = at.Add(61 * time.Hour) {
			abbreviation, seconds := at.Zone()
			instant := FromTime(at)
			require.Equal(t, int64(seconds)*MicrosPerSecond, zone.Offset(instant))
			require.Equal(t, abbreviation, zone.Abbreviation(instant))
			back, err := zone.Instant(zone.Local(instant))
			require.NoError(t, err)
			require.Equal(t, zone.Local(instant), zone.Local(back))
		}
	})
}

func TestZoneNames(t *testing.T) {
	for given, want := range map[string]string{
		"us/pacific": "US/Pacific", "ETC/gmt+5": "Etc/GMT+5", "america/port-au-prince": "America/Port-au-Prince",
		"europe/isle_of_man": "Europe/Isle_of_Man", "utc+3": "UTC+3",
		"abc5def,m3.2.0,m11.1.0": "ABC5DEF,M3.2.0,M11.1.0",
	} {
		zone, ok := LoadZone(given)
		require.True(t, ok, given)
		require.Equal(t, want, zone.String())
	}
	for _, name := range []string{"", "Local", "Europe", "Europe/Atlantis", "UTC+999", "abc5def,M13.1.0,M1.1.0"} {
		_, ok := LoadZone(name)
		require.False(t, ok, name)
	}
}

func TestZonesIgnoreTheHost(t *testing.T) {
	tokyo, err := zoneFiles().Open("Asia/Tokyo")
	require.NoError(t, err)
	data, err := io.ReadAll(tokyo)
	require.NoError(t, err)
	host := t.TempDir()
	for _, name := range []string{"Iceland", "Atlantis"} {
		require.NoError(t, os.WriteFile(filepath.Join(host, name), data, 0o600))
	}
	t.Setenv("ZONEINFO", host)
	zone, ok := LoadZone("Iceland")
	require.True(t, ok)
	require.Zero(t, zone.Offset(0))
	_, ok = LoadZone("Atlantis")
	require.False(t, ok)
}

func TestEveryZoneLoads(t *testing.T) {
	for key, name := range zoneSpellings() {
		require.Equal(t, name, databaseZone(key).String())
	}
	for _, name := range placeAbbreviations {
		require.True(t, IsDatabaseZone(name), name)
	}
}

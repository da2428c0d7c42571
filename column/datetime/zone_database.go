package datetime

import (
	"archive/zip"
	_ "embed"
	"io/fs"
	"strings"
	"sync"
	"time"
)

// zoneArchive is the tz database, as the Go distribution compiles it. It is the only source of zones, so that
// every host gives the same answers: time.LoadLocation would prefer the host's files, even to time/tzdata.
//
//go:generate sh -c "cat \"$GOROOT/lib/time/zoneinfo.zip\" > zoneinfo.zip"
//go:embed zoneinfo.zip
var zoneArchive string

var zoneFiles = sync.OnceValue(func() *zip.Reader {
	files, err := zip.NewReader(strings.NewReader(zoneArchive), int64(len(zoneArchive)))
	if err != nil {
		panic(err)
	}
	return files
})

// zoneSpellings has each name of the database under its lower case.
var zoneSpellings = sync.OnceValue(func() map[string]string {
	names := map[string]string{}
	for _, file := range zoneFiles().File {
		names[strings.ToLower(file.Name)] = file.Name
	}
	return names
})

// IsDatabaseZone reports whether the tz database has a name, in any case.
func IsDatabaseZone(name string) bool { return zoneSpellings()[strings.ToLower(name)] != "" }

func databaseLocation(name string) (*time.Location, error) {
	data, err := fs.ReadFile(zoneFiles(), name)
	if err != nil {
		return nil, err
	}
	return time.LoadLocationFromTZData(name, data)
}

// databaseZone returns the zone whose name in lower case is key, or nil.
func databaseZone(key string) *Zone {
	if key == "utc" {
		return UTC
	}
	location, err := databaseLocation(zoneSpellings()[key])
	if err != nil {
		return nil
	}
	return tabulate(location.String(), location, 1800)
}

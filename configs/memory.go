package configs

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"strconv"
	"strings"
	"unicode"
)

const (
	minMemory = 64 << 20
	// assumedMemory stands in on a system that does not say how much it has.
	assumedMemory = 4 << 30
	// defaultPercent leaves the rest to the page cache and to other programs.
	defaultPercent = 60
)

// A decimal unit's name means the binary unit, as it does in PostgreSQL.
var sizeUnits = map[string]float64{
	"": 1, "b": 1,
	"kb": 1 << 10, "mb": 1 << 20, "gb": 1 << 30, "tb": 1 << 40,
	"kib": 1 << 10, "mib": 1 << 20, "gib": 1 << 30, "tib": 1 << 40,
}

// DefaultMemory returns the bytes that a process uses unless it is told otherwise.
func DefaultMemory() int64 { return max(allowedMemory(os.DirFS("/"))/100*defaultPercent, minMemory) }

func chooseMemory(text string) (int64, error) {
	if text == "" {
		return DefaultMemory(), nil
	}
	size, ok := parseSize(text)
	if !ok {
		return 0, fmt.Errorf("%q is not a size such as 512MiB or 4GiB", text)
	}
	if size < minMemory {
		return 0, fmt.Errorf("%s is less than the least, %dMiB", text, minMemory>>20)
	}
	return size, nil
}

func parseSize(text string) (int64, bool) {
	text = strings.TrimSpace(text)
	digits := strings.TrimRightFunc(text, unicode.IsLetter)
	number, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	unit, known := sizeUnits[strings.ToLower(text[len(digits):])]
	size := number * unit
	return int64(size), err == nil && known && size >= 0 && size < 1<<60
}

// allowedMemory returns the least of the machine's memory and its cgroups' limits.
func allowedMemory(root fs.FS) int64 {
	allowed := int64(assumedMemory)
	for line := range strings.Lines(readText(root, "proc/meminfo")) {
		if total, found := strings.CutPrefix(line, "MemTotal:"); found {
			if size, ok := parseSize(total); ok {
				allowed = size
			}
		}
	}
	for _, file := range cgroupLimitFiles(root) {
		if limit, ok := parseSize(readText(root, file)); ok {
			allowed = min(allowed, limit)
		}
	}
	return allowed
}

// cgroupLimitFiles lists where the process's cgroup and its ancestors keep their
// limits, under either version of cgroups.
func cgroupLimitFiles(root fs.FS) []string {
	var files []string
	for line := range strings.Lines(readText(root, "proc/self/cgroup")) {
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3)
		if len(fields) != 3 {
			continue
		}
		mount, name := "sys/fs/cgroup", "memory.max"
		if fields[1] == "memory" {
			mount, name = "sys/fs/cgroup/memory", "memory.limit_in_bytes"
		} else if fields[1] != "" {
			continue
		}
		for group := path.Join("/", fields[2]); ; group = path.Dir(group) {
			files = append(files, path.Join(mount, group, name))
			if group == "/" {
				break
			}
		}
	}
	return files
}

// readText returns nothing for a file that this system lacks.
func readText(root fs.FS, name string) string {
	text, _ := fs.ReadFile(root, name)
	return string(text)
}

package catalog

import (
	"strconv"
	"strings"

	"github.com/tutti-sql/tutti/column"
)

// PartName returns the name that PostgreSQL gives to a part of a table: the table's,
// the columns' and a label, which takes a number if that is not free.
func PartName(table, columns, label string, taken func(string) bool) string {
	for attempt := 0; ; attempt++ {
		start, middle, end := table, columns, "_"+label
		if attempt > 0 {
			end += strconv.Itoa(attempt)
		}
		for len(start)+min(len(middle), 1)+len(middle)+len(end) > column.MaxNameBytes {
			if len(start) > len(middle) {
				start = start[:len(start)-1]
			} else {
				middle = middle[:len(middle)-1]
			}
		}
		if middle != "" {
			middle = "_" + middle
		}
		if name := strings.ToValidUTF8(start+middle+end, ""); !taken(name) {
			return name
		}
	}
}

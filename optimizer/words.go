package optimizer

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/sql/plan"
)

// countRows spells an estimate, as in "1 row" or "6,001,215 rows".
func countRows(rows float64) string { return count(rows, "row") }

func count(n float64, noun string) string {
	digits := strconv.FormatFloat(max(n, 1), 'f', 0, 64)
	if digits == "1" {
		return "1 " + noun
	}
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits + " " + noun + "s"
}

func percent(share float64) string {
	if share < 0.01 {
		return "under 1%"
	}
	return fmt.Sprintf("about %.0f%%", 100*share)
}

// list spells the names of some columns.
func (p *planner) list(columns []plan.ColumnID) string {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = p.columns.Name(c)
	}
	return strings.Join(names, ", ")
}

// joinedName names the rows of a join after its first few tables.
func joinedName(left, right string) string {
	const most, more = 3, "others"
	names := strings.Split(left+" + "+right, " + ")
	if len(names) > most {
		names = append(names[:most], more)
	}
	return strings.Join(names, " + ")
}

func describeLayout(table *catalog.Table, l catalog.Layout) string {
	var keys, order, parts []string
	for _, position := range l.Keys {
		keys = append(keys, table.Columns[position].Name)
	}
	for _, key := range l.Order {
		order = append(order, table.Columns[key.Column].Name)
	}
	if keys != nil {
		parts = append(parts, "partitioned by "+strings.Join(keys, ", "))
	}
	if order != nil {
		parts = append(parts, "sorted by "+strings.Join(order, ", "))
	}
	return strings.Join(parts, " and ")
}

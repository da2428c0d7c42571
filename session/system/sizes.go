package system

import (
	"math/big"
	"strings"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/format"
)

func declareSizes(t *functionTable) {
	stored := about((*snapshot).relation, func(c *Catalog, r *relation, args []column.Value) column.Value {
		return number(either(len(args) == 1 || args[1].Bytes == "main", c.contents(r).Bytes, 0))
	})
	for _, name := range []string{"pg_relation_size", "pg_table_size", "pg_total_relation_size"} {
		t.scalar(name, takes(tRegClass), tInt8, stored)
	}
	t.scalar("pg_relation_size", takes(tRegClass, tText), tInt8, stored)
	t.scalar("pg_indexes_size", takes(tRegClass), tInt8,
		about((*snapshot).relation, func(*Catalog, *relation, []column.Value) column.Value {
			return number(0) // an index stores nothing
		}))
	t.scalar("pg_stat_get_live_tuples", takes(tOID), tInt8,
		about((*snapshot).relation, func(c *Catalog, r *relation, _ []column.Value) column.Value {
			return number(c.contents(r).Rows)
		}))
	t.scalar("pg_database_size", takes(tName), tInt8, (*Catalog).databaseSize)
	t.scalar("pg_database_size", takes(tOID), tInt8, (*Catalog).databaseSize)
	for _, size := range takes(tInt8, column.Numeric.Type()) {
		t.scalar("pg_size_pretty", takes(size), tText, func(_ *Catalog, args []column.Value) (column.Value, error) {
			return text(prettySize(format.ValueText(size, args[0]))), nil
		})
	}
}

// prettySize takes the first unit in which a number of bytes is under 10,240, and rounds halves away from zero.
func prettySize(number string) string {
	const limit = 10 * 1024
	digits, negative := strings.CutPrefix(number, "-")
	whole, _, _ := strings.Cut(digits, ".")
	size, finite := new(big.Int).SetString(whole, 10)
	if !finite || size.Cmp(big.NewInt(limit)) < 0 {
		return number + " bytes"
	}
	units, halves := []string{"kB", "MB", "GB", "TB", "PB"}, size.Rsh(size, 9)
	for ; len(units) > 1 && halves.Cmp(big.NewInt(2*limit-1)) >= 0; units = units[1:] {
		halves.Rsh(halves, 10)
	}
	return either(negative, "-", "") + halves.Rsh(halves.Add(halves, big.NewInt(1)), 1).String() + " " + units[0]
}

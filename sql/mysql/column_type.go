package mysql

import (
	"cmp"
	"math/big"
	"strconv"
	"strings"

	"vitess.io/vitess/go/vt/sqlparser"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/mysql/kernel"
)

// columnType is what a MySQL type becomes.
type columnType struct {
	column.Type
	traits
	// limit, if set, is the condition on $1 that keeps out the values that only the PostgreSQL type has.
	limit string
}

var integerBits = map[string]uint{
	"bool": 8, "boolean": 8, "tinyint": 8, "smallint": 16, "mediumint": 24, "int": 32, "integer": 32, "bigint": 64,
}

func translateType(n *sqlparser.ColumnType, tableCollation string) columnType {
	name, length := strings.ToLower(n.Type), orDefault(n.Length, 0)
	withClock := func(kind column.Kind) columnType {
		return columnType{Type: column.Type{Kind: kind, Length: int32(min(length, microsecondDigits)) + 1}}
	}
	switch name {
	case "decimal", "numeric", "float", "float4", "float8", "double", "real":
		return fractionalType(name, n)
	case "bit":
		t := integerType(uint(max(1, min(length, 64))), true)
		t.Bits = max(1, length)
		return t
	case "year":
		return columnType{
			column.Int2.Type(), traits{IsYear: true, Unsigned: true}, "$1 = 0 OR $1 BETWEEN 1901 AND 2155",
		}
	case "date":
		return columnType{Type: column.Date.Type()}
	case "datetime":
		return withClock(column.Timestamp)
	case "timestamp":
		return withClock(column.TimestampTZ)
	case "time":
		return withClock(column.Interval)
	case "json":
		return columnType{Type: column.JSONB.Type()}
	case "binary":
		return columnType{
			column.Bytea.Type(), traits{Padded: max(1, length)}, "length($1) = " + strconv.Itoa(max(1, length)),
		}
	case "varbinary":
		return columnType{Type: column.Bytea.Type(), limit: "length($1) <= " + strconv.Itoa(length)}
	case "tinyblob", "blob", "mediumblob", "longblob":
		return columnType{Type: column.Bytea.Type()}
	case "char", "varchar", "tinytext", "text", "mediumtext", "longtext", "enum", "set":
		return stringType(name, n, tableCollation)
	}
	refuseIf(integerBits[name] == 0, "the MySQL type "+name)
	t := integerType(integerBits[name], n.Unsigned || n.Zerofill)
	if n.Zerofill {
		t.Zerofill = cmp.Or(length, len(strconv.FormatUint(1<<integerBits[name]-1, 10)))
	}
	return t
}

// integerType returns the narrowest type that holds so many bits.
func integerType(bits uint, unsigned bool) columnType {
	t := columnType{traits: traits{Unsigned: unsigned}}
	needed, least := bits, new(big.Int).Lsh(big.NewInt(-1), bits-1)
	if unsigned {
		needed, least = bits+1, new(big.Int)
	}
	switch {
	case needed <= 16:
		t.Kind = column.Int2
	case needed <= 32:
		t.Kind = column.Int4
	case needed <= 64:
		t.Kind = column.Int8
	default:
		t.Kind, t.Length, t.Integer = column.Numeric, 20, true
	}
	if unsigned || bits == 8 || bits == 24 {
		beyond := new(big.Int).Add(least, new(big.Int).Lsh(big.NewInt(1), bits))
		t.limit = "$1 >= " + least.String() + " AND $1 < " + beyond.String()
	}
	return t
}

func fractionalType(name string, n *sqlparser.ColumnType) (t columnType) {
	const singleBits, maxPrecision = 24, 65
	refuseIf(n.Zerofill, "ZEROFILL on other than an integer")
	switch {
	case name == "decimal" || name == "numeric":
		t.Type = column.Type{
			Kind: column.Numeric, Length: int32(min(orDefault(n.Length, 10), maxPrecision)),
			Scale: int16(min(orDefault(n.Scale, 0), maxScale)),
		}
	case name == "float4" || name == "float" && (n.Scale != nil || orDefault(n.Length, 0) <= singleBits):
		t.Kind = column.Float4
	default:
		t.Kind = column.Float8
	}
	if t.Kind != column.Numeric && n.Scale != nil {
		t.Rounded, t.traits.Scale = true, n.Scale
	}
	if n.Unsigned {
		t.limit = "$1 >= 0"
	}
	return t
}

func stringType(name string, n *sqlparser.ColumnType, tableCollation string) columnType {
	t := columnType{Type: column.Text.Type()}
	t.traits.Collation = collationFor(n.Charset.Name, n.Options.Collate, tableCollation)
	refuseIf(t.traits.Collation == "binary", "the character set binary, in place of a binary type,")
	if n.Charset.Binary {
		t.traits.Collation = characterSetOf(t.traits.Collation) + "_bin"
	}
	switch name {
	case "char", "varchar":
		t.Kind, t.Length, t.Trimmed = column.Varchar, int32(max(1, min(orDefault(n.Length, 1), 1<<16))), name == "char"
	case "enum", "set":
		t.Members = each(n.EnumValues, func(member string) string { return strings.TrimRight(unquote(member), " ") })
		t.IsSet = name == "set"
	}
	return t
}

// collationFor returns the collation that CHARACTER SET and COLLATE choose, either of which may be missing.
func collationFor(characterSet, collation, inherited string) string {
	normal := func(name string) string {
		name = strings.ToLower(strings.Trim(name, "`'\" "))
		if characterSetOf(name) == "utf8" {
			return "utf8mb3" + name[len("utf8"):]
		}
		return name
	}
	switch {
	case collation != "":
		return normal(collation)
	case characterSet == "":
		return inherited
	}
	if collation = normal(kernel.DefaultCollation(normal(characterSet))); collation == "" {
		failWith(sqlerr.UndefinedObject, "unknown character set %q", characterSet)
	}
	return collation
}

package system

import (
	"fmt"
	"strings"
	"time"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/sql/parse"
)

var serverStart = time.Now()

func declareServerFacts(t *functionTable) {
	t.scalar("pg_get_userbyid", takes(tOID), tName, func(c *Catalog, args []column.Value) (column.Value, error) {
		if name := c.Access.RoleName(idOf(args[0])); name != "" {
			return text(name), nil
		}
		return text(fmt.Sprintf("unknown (OID=%d)", args[0].Word)), nil
	})
	t.scalar("pg_encoding_to_char", takes(tInt4), tName, func(_ *Catalog, args []column.Value) (column.Value, error) {
		return text(either(args[0].Word == utf8Encoding, "UTF8", "")), nil
	})
	t.scalar("pg_char_to_encoding", takes(tName), tInt4, func(_ *Catalog, args []column.Value) (column.Value, error) {
		return number(either(strings.EqualFold(strings.ReplaceAll(args[0].Bytes, "-", ""), "UTF8"),
			utf8Encoding, -1)), nil
	})
	t.constant("getdatabaseencoding", nil, tName, text("UTF8"))
	t.constant("pg_client_encoding", nil, tName, text("UTF8"))
	t.constant("pg_postmaster_start_time", nil, column.TimestampTZ.Type(), instant(serverStart))
	t.constant("pg_advisory_unlock_all", nil, tText, text("")) // no session can hold one
	t.constant("pg_is_in_recovery", nil, tBool, boolean(false))
	t.constant("pg_tablespace_location", takes(tOID), tText, text(""))
	t.constant("pg_relation_is_publishable", takes(tRegClass), tBool, boolean(false))
	t.scalar("pg_sequence_last_value", takes(tRegClass), tInt8,
		func(c *Catalog, args []column.Value) (column.Value, error) {
			at, readable := c.position(args[0])
			return onlyIf(readable && at.Called, number(at.Last)), nil
		}).volatile = true
}

// position returns how far a sequence has come, if it is one and the user may know.
func (c *Catalog) position(id column.Value) (at catalog.Position, readable bool) {
	r := c.snapshot().relation(idOf(id))
	if r == nil || r.sequence == nil || c.isOthers(r.name.Schema) ||
		!c.Rights.May(catalog.Select|catalog.Usage, catalog.SequenceKind, r.about) {
		return at, false
	}
	return c.Txn.Catalog.Counter(r.sequence).Position(), true
}

func declareLists(t *functionTable) {
	type rows = [][]column.Value
	t.setReturning("pg_get_sequence_data", takes(tRegClass),
		[]column.Field{field("last_value", tInt8), field("is_called", tBool)},
		func(c *Catalog, args []column.Value) (rows, error) {
			at, readable := c.position(args[0])
			return rows{{onlyIf(readable, number(at.Last)), onlyIf(readable, boolean(at.Called))}}, nil
		})
	t.setReturning("pg_options_to_table", takes(column.ArrayOf(tText)),
		[]column.Field{field("option_name", tText), field("option_value", tText)},
		func(_ *Catalog, args []column.Value) (all rows, _ error) {
			for _, option := range elementsOf(column.Text, args[0]) {
				name, value, given := strings.Cut(option.Bytes, "=")
				all = append(all, []column.Value{text(name), onlyIf(given, text(value))})
			}
			return all, nil
		})
	t.setReturning("pg_available_extensions", nil,
		[]column.Field{field("name", tName), field("default_version", tText), field("comment", tText)},
		func(*Catalog, []column.Value) (rows, error) {
			return rows{{text(catalog.Wrapper), text(extensionVersion), column.Null}}, nil
		})
	t.setReturning("pg_partition_ancestors", takes(tRegClass), []column.Field{field("relid", tRegClass)},
		func(*Catalog, []column.Value) (rows, error) { return nil, nil }) // no table is a partition
	t.setReturning("pg_get_keywords", nil,
		[]column.Field{
			field("word", tText), field("catcode", tLetter), field("barelabel", tBool), field("catdesc", tText),
			field("baredesc", tText),
		},
		func(*Catalog, []column.Value) (all rows, _ error) {
			for _, k := range parse.Keywords() {
				labelling := either(k.BareLabel, "can be bare label", "requires AS")
				all = append(all, []column.Value{
					text(k.Word), letter(k.Category), boolean(k.BareLabel), text(keywordCategories[k.Category]),
					text(labelling),
				})
			}
			return all, nil
		})
}

var keywordCategories = map[byte]string{
	'U': "unreserved", 'C': "unreserved (cannot be function or type name)",
	'T': "reserved (can be function or type name)", 'R': "reserved",
}

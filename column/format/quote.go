package format

import (
	"slices"
	"strings"
)

// keywords lists, in order, the words that SQL does not take as a name everywhere.
var keywords = strings.Fields(`
	all analyse analyze and any array as asc asymmetric authorization between bigint binary bit boolean both case cast
	char character check coalesce collate collation column concurrently constraint create cross current_catalog
	current_date current_role current_schema current_time current_timestamp current_user dec decimal default
	deferrable desc distinct do else end except exists extract false fetch float for foreign freeze from full grant
	greatest group grouping having ilike in initially inner inout int integer intersect interval into is isnull join
	json json_array json_arrayagg json_exists json_object json_objectagg json_query json_scalar json_serialize
	json_table json_value lateral leading least left like limit localtime localtimestamp merge_action national natural
	nchar none normalize not notnull null nullif numeric offset on only or order out outer overlaps overlay placing
	position precision primary real references returning right row select session_user setof similar smallint some
	substring symmetric system_user table tablesample then time timestamp to trailing treat trim true union unique
	user using values varchar variadic verbose when where window with xmlattributes xmlconcat xmlelement xmlexists
	xmlforest xmlnamespaces xmlparse xmlpi xmlroot xmlserialize xmltable`)

// AppendIdentifier appends a name, in double quotes if SQL needs them.
func AppendIdentifier(dst []byte, name string) []byte {
	_, keyword := slices.BinarySearch(keywords, name)
	if !keyword && name != "" && name[0] > '9' && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789_") == "" {
		return append(dst, name...)
	}
	return appendDoubling(dst, name, '"', '"')
}

// AppendLiteral appends s as a string literal.
func AppendLiteral[T string | []byte](dst []byte, s T) []byte {
	for i := range len(s) {
		if s[i] == '\\' {
			dst = append(dst, 'E')
			break
		}
	}
	return appendDoubling(dst, s, '\'', '\\')
}

// appendDoubling puts s in quotes, and doubles each quote and escape in it.
func appendDoubling[T string | []byte](dst []byte, s T, quote, escape byte) []byte {
	dst = append(dst, quote)
	for i := range len(s) {
		dst = append(dst, s[i])
		if s[i] == quote || s[i] == escape {
			dst = append(dst, s[i])
		}
	}
	return append(dst, quote)
}

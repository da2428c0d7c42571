package record

import (
	"bytes"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// notStored lists the fields that a record leaves out on purpose.
var notStored = map[string]bool{"Table.Contents": true}

// A field that is added to a definition must be added to its record too.
func TestEveryFieldIsStored(t *testing.T) {
	// These have encodings of their own.
	seen := map[reflect.Type]bool{
		reflect.TypeFor[column.Type](): true, reflect.TypeFor[catalog.Name](): true, reflect.TypeFor[time.Time](): true,
	}
	var check func(reflect.Type)
	check = func(typ reflect.Type) {
		for typ.Kind() == reflect.Pointer || typ.Kind() == reflect.Slice || typ.Kind() == reflect.Map {
			typ = typ.Elem()
		}
		if typ.Kind() != reflect.Struct || seen[typ] {
			return
		}
		seen[typ] = true
		value := reflect.New(typ)
		listed := map[uintptr]bool{}
		for _, pointer := range fieldsOf(value.Interface()) {
			listed[reflect.ValueOf(pointer).Pointer()] = true
		}
		for i := range typ.NumField() {
			if name := typ.Name() + "." + typ.Field(i).Name; !notStored[name] {
				assert.True(t, listed[value.Elem().Field(i).Addr().Pointer()], name)
				check(typ.Field(i).Type)
			}
		}
	}
	for _, kind := range kinds {
		check(reflect.TypeOf(kind.make()))
	}
	check(reflect.TypeFor[Roles]())
	assert.Greater(t, len(seen), 20)
}

// stored are records of version 1. Every later build must read them, or migrate them.
var stored = map[catalog.ID]string{
	16384: `{"version":1,"kind":"schema","fields":{"about":{"acl":[],"owner":10},"id":16384,"name":"s"}}`,
	16385: `{"version":1,"kind":"table","schema":16384,"fields":{"columns":[` +
		`{"id":2,"name":"m","type":{"v":1,"oid":16387,"array":true}},` +
		`{"id":3,"name":"n","not_null":true,"type":{"v":1,"oid":1700,"modifier":327686}}],"id":16385,` +
		`"indexes":[{"id":16386,"keys":[{"column":1,"direction":{"descending":true}}],"name":"x"}],` +
		`"last_column":3,"name":"t"}}`,
	16387: `{"version":1,"kind":"type","schema":16384,"fields":{"enum":` +
		`{"name":"e","oid":16387,"arrayOID":16388,` +
		`"labels":[{"id":0,"name":"a","sortOrder":1}]},"id":16387,"name":"e"}}`,
	16389: `{"version":1,"kind":"sequence","schema":16384,"fields":{"column":3,"id":16389,` +
		`"max":9223372036854775807,"name":"q","table":16385,"type":{"v":1,"oid":20}}}`,
}

func load(from, to string) (*catalog.Snapshot, error) {
	records := map[catalog.ID][]byte{}
	for id, record := range stored {
		records[id] = []byte(strings.Replace(record, from, to, 1))
	}
	return Load(records)
}

func TestRecordsRoundTrip(t *testing.T) {
	s, err := load("", "")
	require.NoError(t, err)
	table := s.Get(16385).(*catalog.Table)
	assert.Equal(t, catalog.Name{Schema: "s", Name: "t"}, table.Name)
	assert.Equal(t, "e[] numeric(5,2)", fmt.Sprint(table.Columns[0].Type, table.Columns[1].Type))
	assert.NotNil(t, s.Get(16384).Object().ACL, "no grants are not the initial ones")
	for id, want := range stored {
		got, err := Encode(s, id)
		require.NoError(t, err)
		assert.Equal(t, want, string(got))
	}
}

func TestADamagedRecordIsAnError(t *testing.T) {
	for _, damage := range [][2]string{
		{`"version":1`, `"version":2`}, {`"kind":"table"`, `"kind":"chair"`}, {`"not_null"`, `"not_nul"`},
		{`"name":"t"}}`, `"name":"t"}`},
		{`"schema":16384`, `"schema":16999`}, {`"oid":16387,"array"`, `"oid":16999,"array"`},
		{`"table":16385`, `"table":16999`},
		{`"column":3`, `"column":1`}, {`"column":1`, `"column":7`}, {`"id":16389`, `"id":16390`},
		{`"name":"q"`, `"name":"x"`},
		{`"id":0`, `"id":5`}, {`"last_column":3`, `"last_column":"3"`}, {`"last_column":3`, `"last_column":2`},
		{`"last_column":3`, `"last_column":3,"primary_key":[2]`},
	} {
		_, err := load(damage[0], damage[1])
		require.Error(t, err, damage)
		assert.Equal(t, sqlerr.DataCorrupted, sqlerr.From(err).Code, damage)
	}
}

func TestRolesRoundTrip(t *testing.T) {
	want := &Roles{
		Access:    catalog.NewAccess("admin"),
		Verifiers: map[catalog.ID]Verifier{10: {4096, []byte{1}, []byte{2}, []byte{3}}}, Changes: 7,
	}
	want.Access.Databases["d"] = catalog.About{Owner: 10, ACL: catalog.ACL{}}
	want.Access.Roles[0].ValidUntil, want.Access.Roles[0].Settings = catalog.Infinity,
		map[string]string{"timezone": "UTC"}
	stored, err := want.Encode()
	require.NoError(t, err)
	got, err := DecodeRoles(stored)
	require.NoError(t, err)
	assert.Equal(t, want, got)
	_, err = DecodeRoles(bytes.Replace(stored, []byte(`"login"`), []byte(`"logon"`), 1))
	assert.Equal(t, sqlerr.DataCorrupted, sqlerr.From(err).Code)
}

package session

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tutti-sql/tutti/column/sqlerr"
)

// expectRows checks what a call of a reader gives, as JSON without quotes.
func (s withFiles) expectRows(call, want string) {
	s.expect(`SELECT translate(string_agg(row_to_json(t)::text, ' '), '"', '''') FROM (SELECT * FROM `+call+") t", want)
}

func TestOrdinaryFilesAreReadRightly(t *testing.T) {
	s := newWithFiles(t)
	const items = "{'item':'pen','qty':4} {'item':'ink','qty':6}"
	for i, c := range []struct{ content, options, want string }{
		// Headers
		{"sku,2024-01-01\nA,10\n", "", "{'sku':'A','2024-01-01':10}"},
		{"id,2023,2024\n1,5,9\n", "", "{'id':1,'2023':5,'2024':9}"},
		{"id,2023\n1,$5\n", "", "{'id':1,'2023':'$5'}"},
		{"1,2,3\n4,5,6\n", "", "{'column1':1,'column2':2,'column3':3} {'column1':4,'column2':5,'column3':6}"},
		{"A,2021\nB,1999\n", "", "{'column1':'A','column2':2021} {'column1':'B','column2':1999}"},
		{"7,NA\n8,5\n", "", "{'column1':7,'column2':null} {'column1':8,'column2':5}"},
		{"a,10.0.0.1\nb,10.0.0.2\n", "", "{'column1':'a','column2':'10.0.0.1'} {'column1':'b','column2':'10.0.0.2'}"},
		{"a@b.org\nc@d.org\n", "", "{'column1':'a@b.org'} {'column1':'c@d.org'}"},
		// Titles and comments
		{"Sales report, March\n\nitem,qty\npen,4\nink,6\n", "", items},
		{"Sales report, March\nitem,qty\npen,4\nink,6\n", "", items},
		{"Sales, north, March\nby Ann\nitem,qty\npen,4\nink,6\n", "", items},
		{"Sales;March\n\nitem;qty\npen;4\nink;6\n", "", items},
		{"# made 2024-01-01,noon\n# units: boxes,crates\nitem,qty\npen,4\nink,6\n", "", items},
		{"item,qty\n\npen,4\nink,6\n", "", items},
		{"#item,qty\npen,4\n", "", "{'#item':'pen','qty':4}"},
		{"Staff, March\n\nname,town\nAnn,Ely\n", "", "{'name':'Ann','town':'Ely'}"},
		// Delimiters
		{"item\x01qty\npen\x014\nink\x016\n", "", items},
		{"item::qty\r\npen::4\r\nink::6\r\n", ", delimiter => '::'", items},
		{"1::\"A\": b::\n", ", delimiter => '::', quote => ''", `{'column1':1,'column2':'\'A\': b','column3':null}`},
		{"at\n10:30\n11:30\n", "", "{'at':'10:30'} {'at':'11:30'}"},
		// Numbers, and what only looks like them
		{"ip;n\n192.168.100.101;1,5\n", "", "{'ip':'192.168.100.101','n':1.5}"},
		{"a;n\nx;1.100.100.100\ny;2.500,5\n", "", "{'a':'x','n':1100100100.0} {'a':'y','n':2500.5}"},
		{"a,n\nx,\"1,3\"\ny,\"0,25\"\n", "", "{'a':'x','n':1.30} {'a':'y','n':0.25}"},
		{"a,n\nx,\"1,3\"\n", ", decimal_mark => '.'", "{'a':'x','n':'1,3'}"},
		{"at\n2024-01-02T03:04:05.123456789\n", "", "{'at':'2024-01-02T03:04:05.123457'}"},
		{"n\n-inf\n1.5\n", "", "{'n':'-Infinity'} {'n':1.5}"},
		// Missing values
		{"n,d,b,s,x\n9,NULL,true,NA,NA\n n/a ,2024-02-13,\\N,US,NA\n", "",
			"{'n':9,'d':null,'b':true,'s':'NA','x':'NA'} {'n':null,'d':'2024-02-13','b':null,'s':'US','x':'NA'}"},
		{"n\n9\nNA\nten\n", "", "{'n':'9'} {'n':'NA'} {'n':'ten'}"},
		{"n\n9\nNA\n", ", all_text => true", "{'n':'9'} {'n':'NA'}"},
	} {
		s.write(fmt.Sprint(i), c.content)
		s.expectRows(fmt.Sprintf("read_csv('%d'%s)", i, c.options), c.want)
	}
	s.write("json", `{"n": 9, "s": "NA"}`+"\n"+`{"n": "NA", "s": "US"}`)
	s.expectRows("read_json('json')", "{'n':9,'s':'NA'} {'n':null,'s':'US'}")
}

func TestAmbiguousFilesNameTheOption(t *testing.T) {
	s := newWithFiles(t)
	for content, want := range map[string]string{
		"region,2022\nNorth,-12.5\n":                 "header =>",
		"region,2020,2024\nNorth,15,20\n":            "header =>",
		"sku,202412,202501\nA,15,20\n":               "header =>",
		"sku,1,2,3\nA,10,7,30\n":                     "header =>",
		"age,10,20,30\nA,10,7,30\n":                  "header =>",
		"0,1\n0.5,0.25\n":                            "header =>",
		"id,answers\n1,\"1,3\"\n2,2\n":               "decimal_mark =>",
		"id;answers;w\n1;1,3;1.5\n":                  "decimal_mark =>",
		"name,phone\nAnn,555.123.456\n":              "decimal_mark =>",
		"1::20::5\n1::21::3\n":                       "delimiter => '::'",
		"1::Up, Up::a|b\n2::Go::c\n3::So::d\n":       "delimiter => '::'",
		"a~|~b\n1~|~2\n":                             "delimiter => '~|~'",
		"x y\n1.5  2\n3 4\n":                         "delimiter => ' '",
		"Account,12\nYear,2024\n\nitem,qty\npen,4\n": "skip => 3 or skip => 0",
		"town,temp\n,C\nEly,1\nRye,2\nBath,4\n":      "units",
		"town,n\nEly,1\nRye,2\nTotal,3\n":            "footer =>",
		"len,mass\nm,kg\n1,2\n3,5\n":                 "skip => 1 or skip => 0",
	} {
		name := fmt.Sprintf("%x", content)
		s.write(name, content)
		assert.Contains(t, s.refusal("SELECT * FROM read_csv('"+name+"')"), want, content)
	}
}

func TestFoldersGiveColumns(t *testing.T) {
	s := newWithFiles(t)
	for i, folder := range []string{
		"t/year=2023/town=St%20Ives/m=01", "t/year=2024/town=__HIVE_DEFAULT_PARTITION__/m=12",
	} {
		s.write(folder+"/_SUCCESS", "")
		for _, format := range []string{"csv, HEADER", "json", "parquet"} {
			s.run(fmt.Sprintf("COPY (SELECT %d AS v) TO '%s/p.%.3s' (FORMAT %s)", i, folder, format, format))
		}
	}
	s.write("t/.old/town=x/m=1/p.csv", "v\n9\n")
	s.run("CREATE TABLE u (v int, year int)")
	for _, format := range []string{"csv", "json", "parquet"} {
		call := fmt.Sprintf("read_%s('t/*/*/*/*.%.3s')", format, format)
		s.expect("SELECT * FROM "+call+" ORDER BY v", "0, 2023, St Ives, 01", "1, 2024, NULL, 12")
		s.expect("SELECT pg_typeof(year), pg_typeof(m) FROM "+call+" LIMIT 1", "bigint, text")
		s.expect("SELECT v FROM "+call+" WHERE year > 2023", "1")
		s.expect("SELECT v FROM "+call+" WHERE town IS NULL", "1")
		s.expect("SELECT sum(year) FROM "+call, "4047")
		if format != "csv" {
			s.expect(fmt.Sprintf("TRUNCATE u; COPY u FROM 't/*/*/*/*.%.3s' (FORMAT %s); TABLE u", format, format),
				"0, 2023", "1, 2024")
		}
	}
	assert.Contains(t, strings.Join(s.run("EXPLAIN SELECT v FROM read_parquet('t/*/*/*/*.par') WHERE year = 2024").rows,
		"\n"), "1 of 2")
	s.expect("SELECT sum(m), min(f) FROM read_csv('t/*/*/*/*.csv', types => 'm int', file_column => 'f')",
		"13, t/year=2023/town=St%20Ives/m=01/p.csv")
	s.fails(sqlerr.InvalidTextRepresentation, "SELECT 1 FROM read_csv('t/*/*/*/*.csv', types => 'town int')")
	s.write("v=5/_own.csv", "v\n6\n")
	s.expectRows("read_csv('v=5/*')", "{'v':6}")
}

func TestParquetOfOtherWriters(t *testing.T) {
	s := newWithFiles(t)
	for from, to := range map[string]string{
		"wide_deltas": "deltas", "legacy_timestamp": "t/0", "summary": "t/_metadata", "old_decimal_bounds": "decimals",
	} {
		content, err := os.ReadFile(filepath.Join("testdata", from+".parquet"))
		require.NoError(t, err)
		s.write(to, string(content))
	}
	s.expect("SELECT sum(i32::bigint) FROM read_parquet('deltas')", "24")
	s.expect("SELECT count(*) FROM read_parquet('decimals') WHERE price > 1.5", "1")
	s.expect("SET timezone = 'America/New_York'; SELECT t::text FROM read_parquet('t/*')", "2024-07-01 08:00:00-04")
	s.fails(sqlerr.FeatureNotSupported, "SELECT count(*) FROM read_parquet('t/_metadata')")
}

func TestCharactersAreNeverReplaced(t *testing.T) {
	s := newWithFiles(t)
	s.write("f", "caf\xe9\na\x81\n")
	s.run("CREATE TABLE t (s text)")
	for _, load := range []string{
		"COPY t FROM 'f' (ENCODING 'WIN1252')", "SELECT * FROM read_csv('f', encoding => 'windows-1252')",
	} {
		said := s.refusal(load)
		assert.Contains(t, said,
			`character with byte sequence 0x81 in encoding "WIN1252" has no equivalent in encoding "UTF8"`)
		assert.Contains(t, said, "line 2")
	}
	s.fails(sqlerr.UntranslatableCharacter, `SELECT convert_from('\x81', 'WIN1252')`)
	s.fails(sqlerr.UntranslatableCharacter, `SELECT convert_to('€', 'LATIN1')`)
	assert.Contains(t, s.refusal("COPY (SELECT 'a€') TO 'out' (ENCODING 'LATIN1')"),
		`character with byte sequence 0xe2 0x82 0xac in encoding "UTF8" has no equivalent in encoding "LATIN1"`)
	s.expect("COPY t FROM 'f' (ENCODING 'LATIN2'); SELECT ascii(right(s, 1)) FROM t", "233", "129")
}

func TestNoRecordIsLostUnseen(t *testing.T) {
	s := newWithFiles(t)
	s.write("marker", "a\n\\.\n")
	s.expect("CREATE TABLE t (s text); COPY t FROM 'marker' (FORMAT csv); TABLE t", "a", `\.`)
	s.write("quote", "a,b\n1,x\n2,y\n3,\"z\n4,w\n")
	assert.Contains(t, s.refusal("SELECT * FROM read_csv('quote', on_error => 'ignore')"), "unterminated")
}

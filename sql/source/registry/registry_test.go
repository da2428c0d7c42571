package registry_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tutti-sql/tutti/physical"
	"github.com/tutti-sql/tutti/physical/portable"
	"github.com/tutti-sql/tutti/sql/source/files"
	"github.com/tutti-sql/tutti/sql/source/foreign"
	"github.com/tutti-sql/tutti/sql/source/registry"
	"github.com/tutti-sql/tutti/sql/source/stdin"
	"github.com/tutti-sql/tutti/sql/source/stored"
	"github.com/tutti-sql/tutti/sqllogictest/pgtest"
	"github.com/tutti-sql/tutti/wire/wiretest"
)

const sample = `CREATE TABLE sample (id int PRIMARY KEY, name text, day date);
	INSERT INTO sample SELECT g, 'name ' || g % 7, CASE WHEN g % 11 > 0 THEN date '2024-01-01' + g / 3 END
	FROM generate_series(1, 200) g`

// withSample returns a database that has the table sample, and its rows in parts/*.csv and parts/*.parquet.
func withSample(t *testing.T) *wiretest.Database {
	db := wiretest.OpenDatabase(t)
	db.Rows(sample)
	db.Write("parts/.keep", "")
	for part := range 40 {
		for suffix, options := range map[string]string{"csv": "FORMAT csv, HEADER", "parquet": "FORMAT parquet"} {
			db.Rows(fmt.Sprintf("COPY (SELECT * FROM sample WHERE (id - 1) / 5 = %d) TO 'parts/%02[1]d.%s' (%s)",
				part, suffix, options))
		}
	}
	return db
}

// others checks the kinds of source that no table function of the registry makes.
var others = map[reflect.Type]func(*testing.T, *wiretest.Database){
	reflect.TypeOf(stored.Kind.Access): func(t *testing.T, db *wiretest.Database) { checkSource(t, db, "sample") },
	reflect.TypeOf(files.Kind.Access): func(t *testing.T, db *wiretest.Database) {
		checkSource(t, db, "read_csv('parts/*.csv')")
		checkSource(t, db, "read_parquet('parts/*.parquet')")
	},
	reflect.TypeOf(foreign.Kind.Access): checkForeign,
	reflect.TypeOf(stdin.Kind.Access): func(t *testing.T, db *wiretest.Database) {
		db.Rows("CREATE TABLE loaded (day date, id int)")
		_, err := db.Conn.CopyFrom(t.Context(), strings.NewReader("1,2024-01-02\n2,\n"),
			"COPY loaded (id, day) FROM STDIN (FORMAT csv)")
		require.NoError(t, err)
		assert.Equal(t, []string{"2024-01-02|1", "|2"}, db.Rows("TABLE loaded"))
	},
}

func checkForeign(t *testing.T, db *wiretest.Database) {
	config := pgtest.Start(t).Config(t)
	db.Rows(fmt.Sprintf(
		`CREATE SERVER s FOREIGN DATA WRAPPER postgres_fdw OPTIONS (host '%s', port '%d', dbname 'postgres');
		CREATE USER MAPPING FOR CURRENT_USER SERVER s OPTIONS (user '%s', password '%s');
		CREATE FOREIGN TABLE far (id int, name text, day date) SERVER s OPTIONS (table_name 'sample')`,
		config.Host, config.Port, config.User, config.Password))
	far, err := pgconn.ConnectConfig(t.Context(), config)
	require.NoError(t, err)
	require.NoError(t, far.Exec(t.Context(), sample).Close())
	checkSource(t, db, "far")
}

func TestEverySourceBehavesAsATable(t *testing.T) {
	for _, kind := range registry.Kinds {
		require.NotNil(t, kind.Access, "a kind has no Access")
		t.Run(reflect.TypeOf(kind.Access).Elem().String(), func(t *testing.T) {
			db := withSample(t)
			check := others[reflect.TypeOf(kind.Access)]
			require.True(t, check != nil || len(kind.Functions) > 0, "nothing makes this kind of source")
			if check != nil {
				check(t, db)
			}
			for _, f := range kind.Functions {
				require.True(t, strings.HasPrefix(f.Example, f.Name+"("), "%s has no example", f.Name)
				checkSource(t, db, f.Example)
			}
		})
	}
}

// ways are settings that take a scan through each of its paths.
var ways = []string{
	"SET apt_nodes = 1",
	"SET apt_force_parallel = on; SET apt_batch_rows = 3; SET apt_force_join = 'lookup'",
	"SET apt_force_parallel = on; SET apt_disable_combination = on; SET apt_force_join = 'join'",
	"SET apt_force_join = 'sparse'; SET apt_batch_rows = 3",
}

// questions are asked of each column. $T stands for the source, $C for the column and $V for one of its values.
var questions = []string{
	"SELECT $C FROM $T t",
	"SELECT $C, * FROM $T t WHERE $C = $V",
	"SELECT count(*) FROM $T t WHERE $C > $V OR $C IS NULL",
	"SELECT count(*) FROM (SELECT $C FROM $T t WHERE $C <> $V LIMIT 2) some_rows",
	"SELECT $C FROM $T t ORDER BY 1 LIMIT 7",
	"SELECT $C FROM $T t ORDER BY 1 DESC LIMIT 25",
	"SELECT $C FROM $T t ORDER BY 1 DESC NULLS LAST LIMIT 7",
	"SELECT t.* FROM $T t JOIN few USING ($C)",
	"SELECT t.* FROM $T t WHERE $C < ANY (SELECT $C FROM few)",
	"SELECT few.$C, t.$C FROM few LEFT JOIN $T t USING ($C)",
	"SELECT few.$C, 3 IN (SELECT length(t.$C::text) FROM $T t WHERE t.$C = few.$C) FROM few",
}

// checkSource requires each question to have the same answer on a source as on a stored copy of it.
func checkSource(t *testing.T, db *wiretest.Database, from string) {
	db.Rows("RESET ALL; DROP TABLE IF EXISTS copied, few; CREATE TABLE copied AS SELECT * FROM " + from)
	db.Rows("CREATE TABLE few AS SELECT * FROM copied LIMIT 4 OFFSET 9")
	require.Len(t, db.Rows("TABLE few"), 4, "%s has too few rows to be checked", from)
	assert.NotContains(t, strings.Join(db.Rows("EXPLAIN SELECT * FROM "+from), "\n"), "%!")

	names := db.Rows("SELECT quote_ident(attname) FROM pg_attribute WHERE attrelid = 'copied'::regclass AND attnum > 0")
	for _, name := range names {
		value := db.Rows("SELECT quote_nullable(max(" + name + ")) FROM few")[0]
		for _, question := range questions {
			about := func(table string) string {
				return strings.NewReplacer("$T", table, "$C", name, "$V", value).Replace(question)
			}
			want := db.Rows("RESET ALL; " + about("copied"))
			for _, way := range ways {
				assert.ElementsMatch(t, want, db.Rows("RESET ALL; "+way+"; "+about(from)), "%s; %s", way, about(from))
			}
		}
	}
	// Pieces follow each other in one order, however many players read them.
	for _, way := range ways {
		assert.Equal(t, db.Rows("RESET ALL; TABLE copied"), db.Rows(way+"; SELECT * FROM "+from), "%s; %s", way, from)
	}
}

func TestEveryAccessIsPlainData(t *testing.T) {
	for _, kind := range registry.Kinds {
		var spec physical.Spec = &physical.Scan{Access: kind.Access}
		data, err := portable.Marshal(&spec)
		require.NoError(t, err, "%T", kind.Access)
		again, err := portable.Unmarshal[physical.Spec](data)
		require.NoError(t, err)
		assert.Equal(t, spec, *again)
	}
}

func TestFunctionsHaveTheirOwnNames(t *testing.T) {
	for _, kind := range registry.Kinds {
		for i := range kind.Functions {
			f := &kind.Functions[i]
			assert.Same(t, f, registry.Function(f.Name))
		}
	}
}

package bind

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// Database is CREATE DATABASE or DROP DATABASE.
type Database struct {
	Name           string
	Drop, IfExists bool
	Owner          catalog.ID
}

func (*Database) statement() {}

var byteOrderLocales = []string{"c", "posix", "c.utf8", "c.utf-8"}

// databaseOptions has the values of each option that ask for what every database is.
var databaseOptions = map[string][]string{
	"template": {"template0", "template1"}, "encoding": {"utf8", "utf-8", "unicode"},
	"locale": byteOrderLocales, "lc_collate": byteOrderLocales, "lc_ctype": byteOrderLocales, "builtin_locale": byteOrderLocales,
	"locale_provider": {"libc", "builtin"}, "strategy": {"wal_log", "file_copy"}, "tablespace": {"pg_default"},
	"connection_limit": {"-1"}, "allow_connections": {"true"}, "is_template": {"false"},
}

func (b *binder) createDatabase(n *pg.CreatedbStmt) (_ Statement, err error) {
	create := &Database{Name: n.Dbname, Owner: b.ctx.Rights.Role}
	for i, o := range optionList(n.Options) {
		switch value := o.text(); {
		case n.Options[i].GetDefElem().Arg == nil:
		case o.name == "owner":
			if create.Owner, err = b.roleID(&pg.RoleSpec{Rolename: value}); err != nil {
				return nil, err
			}
		case databaseOptions[o.name] == nil:
			return nil, b.errorAt(o.at, sqlerr.SyntaxError, `option "%s" not recognized`, o.name)
		case !slices.Contains(databaseOptions[o.name], strings.ToLower(value)):
			return nil, b.unsupported(o.at, "CREATE DATABASE with %s %s", strings.ToUpper(o.name), value)
		}
	}
	return create, nil
}

// dropDatabase takes FORCE, but ends no session: a database that is in use stays.
func dropDatabase(n *pg.DropdbStmt) Statement {
	return &Database{Name: n.Dbname, Drop: true, IfExists: n.MissingOk}
}

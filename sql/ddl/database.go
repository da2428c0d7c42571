package ddl

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/parse"
)

var byteOrderLocales = []string{"c", "posix", "c.utf8", "c.utf-8"}

// databaseOptions has the values of each option that ask for what every database is.
var databaseOptions = map[string][]string{
	"template": {"template0", "template1"}, "encoding": {"utf8", "utf-8", "unicode"},
	"locale": byteOrderLocales, "lc_collate": byteOrderLocales, "lc_ctype": byteOrderLocales,
	"builtin_locale":  byteOrderLocales,
	"locale_provider": {"libc", "builtin"}, "strategy": {"wal_log", "file_copy"}, "tablespace": {"pg_default"},
	"connection_limit": {"-1"}, "allow_connections": {"true"}, "is_template": {"false"},
}

func (d *definer) createDatabase(n *pg.CreatedbStmt) (err error) {
	owner := d.ctx.Rights.Role
	for i, o := range parse.OptionList(n.Options) {
		switch value := o.Text(); {
		case n.Options[i].GetDefElem().Arg == nil:
		case o.Name == "owner":
			if owner, err = d.RoleID(&pg.RoleSpec{Rolename: value}); err != nil {
				return err
			}
		case databaseOptions[o.Name] == nil:
			return d.source.ErrorAt(o.At, sqlerr.SyntaxError, `option "%s" not recognized`, o.Name)
		case !slices.Contains(databaseOptions[o.Name], strings.ToLower(value)):
			return d.source.Unsupported(o.At, "CREATE DATABASE with %s %s", strings.ToUpper(o.Name), value)
		}
	}
	if !d.CurrentRole().CreateDB {
		return sqlerr.Denied("permission denied to create database")
	}
	if err := cmp.Or(d.NeedToBecome(owner), d.host.OutsideBlock("CREATE DATABASE")); err != nil {
		return err
	}
	d.host.EditAccess().Databases[n.Dbname] = catalog.About{Owner: owner}
	return d.host.CreateDatabase(n.Dbname)
}

// dropDatabase takes FORCE, but ends no session: a database that is in use stays.
func (d *definer) dropDatabase(n *pg.DropdbStmt) error {
	switch err := d.host.OutsideBlock("DROP DATABASE"); {
	case err != nil:
		return err
	case !d.host.HasDatabase(n.Dbname):
		return d.excuse(n.MissingOk, sqlerr.New(sqlerr.InvalidCatalogName, `database "%s" does not exist`, n.Dbname))
	case !d.ctx.Rights.Has(d.ctx.Access.Database(n.Dbname).Owner):
		return sqlerr.Denied("must be owner of database %s", n.Dbname)
	case n.Dbname == d.ctx.Database:
		return sqlerr.New(sqlerr.ObjectInUse, "cannot drop the currently open database")
	}
	delete(d.host.EditAccess().Databases, n.Dbname)
	return d.host.DropDatabase(n.Dbname)
}

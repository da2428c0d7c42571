package ddl

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/parse"
)

// createExtension creates nothing in the schema that it may name.
func (d foreignDefiner) createExtension(n *pg.CreateExtensionStmt) error {
	if n.Extname != catalog.Wrapper {
		return sqlerr.New(sqlerr.FeatureNotSupported, `extension "%s" is not available`, n.Extname)
	}
	if d.txn.Catalog.Extension() != nil {
		return d.excuse(n.IfNotExists, errObjectExists("extension", n.Extname))
	}
	for _, o := range parse.OptionList(n.Options) {
		if err := d.CheckSchema(o.Text()); err != nil && o.Name == "schema" {
			return err
		}
	}
	return d.ensureExtension()
}

func (d foreignDefiner) ensureExtension() error {
	if d.txn.Catalog.Extension() != nil {
		return nil
	}
	return d.txn.Catalog.Put(&catalog.Extension{
		ID: d.txn.Catalog.NewID(), Wrapper: d.txn.Catalog.NewID(),
		Comment: "foreign-data wrapper for remote PostgreSQL servers",
	})
}

func (d foreignDefiner) commentOnExtension(n *pg.CommentStmt) error {
	name, extension := n.Object.GetString_().GetSval(), d.txn.Catalog.Extension()
	switch {
	case name != catalog.Wrapper || extension == nil:
		return errNoObject("extension", name)
	case !d.ctx.Rights.Superuser:
		return sqlerr.Denied("must be owner of extension %s", name)
	}
	extension.Comment = n.Comment
	return d.txn.Catalog.Put(extension)
}

func (d foreignDefiner) dropExtensions(n *pg.DropStmt) (err error) {
	for _, name := range parse.Identifiers(n.Objects) {
		if extension := d.txn.Catalog.Extension(); name == catalog.Wrapper && extension != nil {
			err = d.remove([]catalog.ID{extension.ID}, n.Behavior == pg.DropBehavior_DROP_CASCADE)
		} else {
			err = d.excuse(n.MissingOk, errNoObject("extension", name))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

package bind

import (
	"cmp"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// createExtension creates nothing in the schema that it may name.
func (d *definer) createExtension(n *pg.CreateExtensionStmt) error {
	if n.Extname != catalog.Wrapper {
		return sqlerr.New(sqlerr.FeatureNotSupported, `extension "%s" is not available`, n.Extname)
	}
	if d.editor.Extension() != nil {
		return d.excuse(n.IfNotExists, errObjectExists("extension", n.Extname))
	}
	for _, o := range optionList(n.Options) {
		if err := d.checkSchema(o.text()); err != nil && o.name == "schema" {
			return err
		}
	}
	return d.ensureExtension()
}

func (d *definer) ensureExtension() error {
	if d.editor.Extension() != nil {
		return nil
	}
	return d.editor.PutExtension(&catalog.Extension{ID: d.ctx.NewID(), Wrapper: d.ctx.NewID(), Comment: "foreign-data wrapper for remote PostgreSQL servers"})
}

func (d *definer) commentOnExtension(n *pg.CommentStmt) error {
	name, extension := n.Object.GetString_().GetSval(), d.editor.Extension()
	switch {
	case name != catalog.Wrapper || extension == nil:
		return errNoObject("extension", name)
	case !d.ctx.Rights.Superuser:
		return denied("must be owner of extension %s", name)
	}
	extension.Comment = n.Comment
	return d.editor.PutExtension(extension)
}

func (d *definer) dropExtensions(n *pg.DropStmt) (err error) {
	for _, name := range identifiers(n.Objects) {
		switch servers := d.editor.Servers(); {
		case name != catalog.Wrapper || d.editor.Extension() == nil:
			err = d.excuse(n.MissingOk, errNoObject("extension", name))
		case len(servers) > 0 && n.Behavior != pg.DropBehavior_DROP_CASCADE:
			err = errDependents("extension "+name, "server "+servers[0].Name+" depends on foreign-data wrapper "+name)
		default:
			for _, server := range servers {
				d.noticeCascade([]string{"server " + server.Name})
				err = cmp.Or(err, d.dropServer(server, true))
			}
			err = cmp.Or(err, d.editor.DropExtension())
		}
		if err != nil {
			return err
		}
	}
	return nil
}

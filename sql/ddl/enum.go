package ddl

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/parse"
)

// enumDefiner runs the statements on enum types.
type enumDefiner struct{ *definer }

func (d *definer) enums() enumDefiner { return enumDefiner{d} }

// maxLabelBytes is PostgreSQL's limit on a label.
const maxLabelBytes = 63

func checkLabel(label string) error {
	if len(label) > maxLabelBytes {
		return sqlerr.New(sqlerr.InvalidName, `invalid enum label "%s"`, label).
			WithDetail("Labels must be %d bytes or less.", maxLabelBytes)
	}
	return nil
}

func (d enumDefiner) createEnum(n *pg.CreateEnumStmt) error {
	v, err := parse.DottedName(n.TypeName)
	if err != nil {
		return err
	}
	labels, seen := parse.Identifiers(n.Vals), map[string]bool{}
	for _, label := range labels {
		if err := checkLabel(label); err != nil {
			return err
		}
		if seen[label] {
			return sqlerr.New(sqlerr.UniqueViolation, `enum label "%s" used more than once`, label)
		}
		seen[label] = true
	}
	name, err := d.NewName(v)
	if err != nil {
		return err
	}
	if err := d.host.PrepareSchema(name); err != nil {
		return err
	}
	_, exists := d.txn.Catalog.Enum(name)
	if exists || d.txn.Catalog.Table(name) != nil || d.txn.Catalog.View(name) != nil {
		return sqlerr.New(sqlerr.DuplicateObject, `type "%s" already exists`, name.Name)
	}
	e := column.Enumeration{
		Name: name.Name, OID: uint32(d.txn.Catalog.NewID()), ArrayOID: uint32(d.txn.Catalog.NewID()),
		Labels: column.NewLabels(labels...),
	}
	return d.txn.Catalog.Put(&catalog.Type{
		ID: catalog.ID(e.OID), Name: name, About: catalog.About{Owner: d.ctx.Rights.Role}, Type: e.Type(),
	})
}

func (d enumDefiner) alterEnum(n *pg.AlterEnumStmt) error {
	t, name, err := d.FindEnum(n.TypeName)
	if err != nil {
		return err
	}
	if err := cmp.Or(d.NeedToOwn(d.TypeObject(name)), checkLabel(n.NewVal)); err != nil {
		return err
	}
	e := t.Enumeration()
	if e.Position(n.NewVal) >= 0 {
		return d.excuse(n.SkipIfNewValExists,
			sqlerr.New(sqlerr.DuplicateObject, `enum label "%s" already exists`, n.NewVal))
	}
	// The parse tree does not tell an empty label from none, but the text does.
	words := func(choices ...string) bool {
		return slices.ContainsFunc(d.source.Tokens(), func(t parse.Token) bool {
			return slices.Contains(choices, strings.ToLower(t.Text))
		})
	}
	other := n.OldVal + n.NewValNeighbor
	at := e.Position(other)
	switch renames := words("rename"); {
	case !renames && !words("before", "after"):
		e.AddLabel(len(e.Labels), n.NewVal)
	case at < 0:
		return sqlerr.InvalidValue(`"%s" is not an existing enum label`, other)
	case renames:
		e.RenameLabel(at, n.NewVal)
	case n.NewValIsAfter:
		e.AddLabel(at+1, n.NewVal)
	default:
		e.AddLabel(at, n.NewVal)
	}
	// Rows and stored expressions hold the labels' IDs, so only the type's own record changes.
	altered := *d.txn.Catalog.TypeByID(catalog.ID(e.OID))
	altered.Type = e.Type()
	return d.txn.Catalog.Put(&altered)
}

func (d enumDefiner) dropEnums(n *pg.DropStmt) error {
	var names []catalog.Name
	for _, node := range n.Objects {
		_, name, err := d.FindEnum(node.GetTypeName().Names)
		switch {
		case err != nil && n.MissingOk && isMissing(err):
			d.inform("%v, skipping", err)
		case err != nil:
			return err
		case len(node.GetTypeName().ArrayBounds) > 0:
			return sqlerr.New(sqlerr.DependentObjectsStillExist,
				"cannot drop type %s[] because type %[1]s requires it", name.Name)
		case !slices.Contains(names, name):
			names = append(names, name)
		}
	}
	var ids []catalog.ID
	for _, name := range names {
		o := d.TypeObject(name)
		if err := d.NeedToDrop(o); err != nil {
			return err
		}
		ids = append(ids, o.ID)
	}
	return d.remove(ids, n.Behavior == pg.DropBehavior_DROP_CASCADE)
}

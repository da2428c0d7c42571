package system

import (
	"slices"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
)

// The values of deptype.
const (
	normalDependency    = 'n'
	automaticDependency = 'a'
	internalDependency  = 'i'
)

// dependency is a row of pg_depend. pg_dump orders its output by these.
type dependency struct {
	of, on address
	kind   byte
}

type dependencies struct {
	*snapshot
	all []dependency
}

func (d *dependencies) add(of, on address, kind byte) {
	d.all = append(d.all, dependency{of, on, kind})
}

func relationAddress(id catalog.ID) address { return addressOf("pg_class", id) }

func (d *dependencies) onSchema(of address, name catalog.Name) {
	d.add(of, addressOf("pg_namespace", d.schemaIDs[name.Schema]), normalDependency)
}

func (d *dependencies) onType(of address, t column.Type) {
	if t.Element().Kind == column.Enum {
		d.add(of, addressOf("pg_type", catalog.ID(t.OID())), normalDependency)
	}
}

// onRefs adds the dependencies of an expression. Those on the table that owns it, if one is given, are automatic.
func (d *dependencies) onRefs(of address, e *catalog.Expr, owner catalog.ID) {
	refs, all := e.References(), d.stored.Definitions()
	for _, ref := range refs {
		on := relationAddress(ref.Object)
		switch all.Get(ref.Object).(type) {
		case *catalog.Function:
			on = addressOf("pg_proc", ref.Object)
		case *catalog.Type:
			on = addressOf("pg_type", ref.Object)
		case *catalog.Schema:
			on = addressOf("pg_namespace", ref.Object)
		case nil: // the primary key that lets a query leave columns out of GROUP BY
			if x := d.relation(ref.Object); x != nil && x.index.Constraint != nil {
				on = addressOf("pg_constraint", x.index.Constraint.ID)
			}
		}
		isPart := func(other catalog.Ref) bool { return other.Object == ref.Object && other.Column != 0 }
		if ref.Column != 0 {
			on = on.column(ref.Column)
		} else if slices.ContainsFunc(refs, isPart) {
			continue
		}
		d.add(of, on, either[byte](ref.Object == owner, automaticDependency, normalDependency))
	}
}

func (d *dependencies) ofRelation(r *relation) {
	self := relationAddress(r.id)
	switch {
	case r.index != nil && r.index.Constraint != nil:
		d.add(self, addressOf("pg_constraint", r.index.Constraint.ID), internalDependency)
	case r.index != nil:
		d.onRefs(self, r.index.Where, r.table.ID)
		for _, key := range r.index.Keys {
			d.onRefs(self, key.Expression, r.table.ID)
		}
		for _, id := range indexedColumns(r.table, r.index) {
			d.add(self, relationAddress(r.table.ID).column(id), automaticDependency)
		}
	default:
		d.onSchema(self, r.name)
	}
	for _, c := range r.columns {
		d.onType(self.column(c.ID), c.Type)
	}
	if q := r.sequence; q != nil && q.Table != 0 {
		identity := d.relation(q.Table).table.Column(q.Column).Identity != 0
		d.add(self, relationAddress(q.Table).column(q.Column),
			either[byte](identity, internalDependency, automaticDependency))
	}
	if r.hasRule() {
		rule := addressOf("pg_rewrite", r.id)
		d.add(rule, self, internalDependency)
		d.onRefs(rule, r.query(), 0)
	}
}

func (d *dependencies) ofConstraint(c *constraint) {
	self := addressOf("pg_constraint", c.ID)
	for _, id := range c.table.ColumnIDs(c.columns) {
		d.add(self, relationAddress(c.table.ID).column(id), automaticDependency)
	}
	if c.check != nil {
		d.onRefs(self, c.check.Expression, 0)
	}
	if c.key != nil {
		d.add(self, relationAddress(c.key.ParentIndex), normalDependency)
		for _, id := range c.key.ParentColumns {
			d.add(self, relationAddress(c.key.Parent).column(id), normalDependency)
		}
	}
}

func (d *dependencies) ofType(t *dataType) {
	switch self := addressOf("pg_type", t.id); {
	case t.name.Schema == catalogSchema || t.name.Schema == informationSchema:
	case t.form.IsArray():
		d.add(self, addressOf("pg_type", t.element), internalDependency)
	case t.relation != 0:
		d.add(self, relationAddress(t.relation), internalDependency)
	default:
		d.onSchema(self, t.name)
	}
}

func (s *snapshot) listDependencies() []dependency {
	d := &dependencies{snapshot: s}
	for _, r := range s.relationsWhere(func(r *relation) bool { return r.shape == nil }) {
		d.ofRelation(&r)
	}
	for _, c := range s.constraints().all {
		d.ofConstraint(&c)
	}
	for _, t := range s.types().all {
		d.ofType(&t)
	}
	for _, c := range s.defaults() {
		self := addressOf("pg_attrdef", c.id)
		d.add(self, relationAddress(c.of.id).column(c.ID),
			either[byte](c.Generated != nil, internalDependency, automaticDependency))
		d.onRefs(self, expressionOf(c.Column), 0)
	}
	for _, r := range s.routines().all {
		if self := addressOf("pg_proc", r.id); r.defined != nil {
			d.onSchema(self, r.name)
			for _, e := range append(r.defaults(), r.defined.SQLBody) {
				d.onRefs(self, e, 0)
			}
			for _, c := range slices.Concat(r.defined.Results, r.defined.Parameters) {
				d.onType(self, c.Type)
			}
		}
	}
	d.ofForeignData()
	return d.all
}

func dependencyTable(s *snapshot) table {
	return tableOf(s.listDependencies(), fields[dependency]{
		"classid":     func(d *dependency) column.Value { return oid(d.of.class) },
		"objid":       func(d *dependency) column.Value { return oid(d.of.id) },
		"objsubid":    func(d *dependency) column.Value { return number(d.of.part) },
		"refclassid":  func(d *dependency) column.Value { return oid(d.on.class) },
		"refobjid":    func(d *dependency) column.Value { return oid(d.on.id) },
		"refobjsubid": func(d *dependency) column.Value { return number(d.on.part) },
		"deptype":     func(d *dependency) column.Value { return letter(d.kind) },
	})
}

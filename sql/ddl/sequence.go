package ddl

import (
	"math"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/parse"
)

// sequenceDefiner runs the statements on sequences.
type sequenceDefiner struct{ *definer }

func (d *definer) sequenceDDL() sequenceDefiner { return sequenceDefiner{d} }

// newSequence returns a sequence that still needs setSequenceOptions.
func (d sequenceDefiner) newSequence(name catalog.Name) catalog.Sequence {
	return catalog.Sequence{
		ID: d.txn.Catalog.NewID(), Name: name, About: catalog.About{Owner: d.ctx.Rights.Role},
		Kind: column.Int8, Cache: 1,
	}
}

func (d sequenceDefiner) createSequence(n *pg.CreateSeqStmt) error {
	name, err := d.NewName(n.Sequence)
	if err != nil {
		return err
	}
	if _, exists := d.ctx.Relation(name.Schema, name.Name); exists {
		return d.excuse(n.IfNotExists, errRelationExists(name.Name))
	}
	return d.putSequence(d.newSequence(name), n.Options)
}

func (d sequenceDefiner) alterSequence(n *pg.AlterSeqStmt) error {
	found, err := d.find(n.Sequence, catalog.SequenceKind, n.MissingOk)
	if found == nil || err != nil {
		return err
	}
	return d.putSequence(*found.Sequence, n.Options)
}

func (d sequenceDefiner) putSequence(q catalog.Sequence, options []*pg.Node) error {
	if err := d.setSequenceOptions(&q, options); err != nil {
		return err
	}
	for _, node := range options {
		if o := node.GetDefElem(); o.Defname == "owned_by" {
			if err := d.setOwnedBy(&q, parse.Identifiers(o.Arg.GetList().GetItems())); err != nil {
				return err
			}
		}
	}
	return d.storeSequence(q)
}

func (d sequenceDefiner) setOwnedBy(q *catalog.Sequence, parts []string) error {
	if table := d.txn.Catalog.TableByID(q.Table); table != nil && table.Column(q.Column).Identity != 0 {
		return sqlerr.New(sqlerr.FeatureNotSupported, "cannot change ownership of identity sequence")
	}
	if slices.Equal(parts, []string{"none"}) {
		q.Table, q.Column = 0, 0
		return nil
	} else if len(parts) == 1 {
		return sqlerr.New(sqlerr.SyntaxError, "invalid OWNED BY option").
			WithHint("Specify OWNED BY table.column or OWNED BY NONE.")
	}
	v, err := parse.RangeVarOf(parts[:len(parts)-1])
	if err != nil {
		return err
	}
	found, err := d.find(v, catalog.TableKind, false)
	if err != nil {
		return err
	}
	if found.name.Schema != q.Schema {
		return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState,
			"sequence must be in same schema as table it is linked to")
	}
	position, err := catalog.FindColumn(found.Table, parts[len(parts)-1])
	if err == nil {
		q.Table, q.Column = found.id, found.Table.Columns[position].ID
	}
	return err
}

// sequenceOptions holds the options that were written. One without a value is nil.
type sequenceOptions map[string]*pg.Node

// number returns an option's value, absent if it was not written, or bare if it has none.
func (o sequenceOptions) number(name string, absent, bare int64) (int64, error) {
	switch node, written := o[name]; {
	case !written:
		return absent, nil
	case node == nil:
		return bare, nil
	case node.GetInteger() != nil:
		return int64(node.GetInteger().Ival), nil
	default:
		value, err := format.ParseValue(column.Int8.Type(), node.GetFloat().GetFval())
		return value.Word, err
	}
}

func integerRange(kind column.Kind) (least, greatest int64) {
	greatest = math.MaxInt64 >> (64 - 8*kind.Type().Size())
	return -greatest - 1, greatest
}

// setSequenceOptions applies all options but OWNED BY, to a new sequence or a stored one.
func (d sequenceDefiner) setSequenceOptions(q *catalog.Sequence, nodes []*pg.Node) error {
	options, isNew := sequenceOptions{}, q.Counter == 0
	for _, node := range nodes {
		o := node.GetDefElem()
		if _, repeated := options[o.Defname]; repeated {
			return d.source.ErrorAt(o.Location, sqlerr.SyntaxError, "conflicting or redundant options")
		}
		options[o.Defname] = o.Arg
	}
	if node := options["as"]; node != nil {
		t, err := d.TypeName(node.GetTypeName())
		if err != nil {
			return err
		}
		if !t.Kind.IsInteger() {
			return sqlerr.InvalidValue("sequence type must be smallint, integer, or bigint")
		}
		setSequenceKind(q, t.Kind)
	}
	if node := options["cycle"]; node != nil {
		q.Cycle = node.GetBoolean().GetBoolval()
	}
	if err := options.setNumbers(q, isNew); err != nil {
		return err
	}
	at := catalog.Position{Last: q.Start}
	if _, restarts := options["restart"]; restarts || isNew {
		var err error
		if at.Last, err = options.number("restart", q.Start, q.Start); err != nil {
			return err
		}
		q.Counter, q.Initial = 0, at
	} else {
		at = d.ctx.Sequences.Position(q)
	}
	return checkSequence(q, at.Last)
}

// setSequenceKind also moves the bounds that were the old kind's own.
func setSequenceKind(q *catalog.Sequence, kind column.Kind) {
	oldLeast, oldGreatest := integerRange(q.Kind)
	least, greatest := integerRange(kind)
	q.Kind = kind
	if q.Min == oldLeast {
		q.Min = least
	}
	if q.Max == oldGreatest {
		q.Max = greatest
	}
}

func (o sequenceOptions) setNumbers(q *catalog.Sequence, isNew bool) (err error) {
	set := func(field *int64, name string, standard int64) {
		if isNew {
			*field = standard
		}
		if err == nil {
			*field, err = o.number(name, *field, standard)
		}
	}
	set(&q.Increment, "increment", 1)
	set(&q.Cache, "cache", 1)
	if least, greatest := integerRange(q.Kind); q.Increment > 0 {
		set(&q.Min, "minvalue", 1)
		set(&q.Max, "maxvalue", greatest)
		set(&q.Start, "start", q.Min)
	} else {
		set(&q.Min, "minvalue", least)
		set(&q.Max, "maxvalue", -1)
		set(&q.Start, "start", q.Max)
	}
	return err
}

func checkSequence(q *catalog.Sequence, last int64) error {
	switch least, greatest := integerRange(q.Kind); {
	case q.Increment == 0:
		return sqlerr.InvalidValue("INCREMENT must not be zero")
	case q.Max < least || q.Max > greatest:
		return sqlerr.InvalidValue("MAXVALUE (%d) is out of range for sequence data type %s", q.Max, q.Kind)
	case q.Min < least || q.Min > greatest:
		return sqlerr.InvalidValue("MINVALUE (%d) is out of range for sequence data type %s", q.Min, q.Kind)
	case q.Min >= q.Max:
		return sqlerr.InvalidValue("MINVALUE (%d) must be less than MAXVALUE (%d)", q.Min, q.Max)
	case q.Start < q.Min:
		return sqlerr.InvalidValue("START value (%d) cannot be less than MINVALUE (%d)", q.Start, q.Min)
	case q.Start > q.Max:
		return sqlerr.InvalidValue("START value (%d) cannot be greater than MAXVALUE (%d)", q.Start, q.Max)
	case last < q.Min:
		return sqlerr.InvalidValue("RESTART value (%d) cannot be less than MINVALUE (%d)", last, q.Min)
	case last > q.Max:
		return sqlerr.InvalidValue("RESTART value (%d) cannot be greater than MAXVALUE (%d)", last, q.Max)
	case q.Cache <= 0:
		return sqlerr.InvalidValue("CACHE (%d) must be greater than zero", q.Cache)
	}
	return nil
}

// sequencesOf returns copies of the sequences that a table owns.
func (d sequenceDefiner) sequencesOf(table catalog.ID) (owned []catalog.Sequence) {
	for _, q := range d.txn.Catalog.SequencesOf(table) {
		owned = append(owned, *q)
	}
	return owned
}

// storeSequence gives a new sequence its owner and grants.
func (d sequenceDefiner) storeSequence(q catalog.Sequence) error {
	if err := d.host.PrepareSchema(q.Name); err != nil {
		return err
	}
	if d.txn.Catalog.SequenceByID(q.ID) == nil {
		d.own(&q.About, catalog.SequenceKind, q.Schema)
	}
	return d.txn.Catalog.PutSequence(q)
}

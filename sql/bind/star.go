package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/sql/parse"
)

// star expands * or name.*.
func (s *scope) star(node *pg.Node) ([]target, error) {
	n := node.GetColumnRef()
	home, ranges := s, visible(s.ranges)
	if len(n.Fields) > 1 {
		found, r, err := s.findRange(parse.Identifiers(n.Fields[:len(n.Fields)-1]), n.Location)
		if err != nil {
			return nil, err
		}
		home, ranges = found, []*rangeVar{r}
	} else if len(ranges) == 0 {
		return nil, s.errorAt(n.Location, sqlerr.SyntaxError, "SELECT * with no tables specified is not valid")
	}
	s.resolution.star(s, node, ranges)
	targets := home.readAll(ranges, n.Location)
	return targets, s.spend(len(targets))
}

func (s *scope) readAll(ranges []*rangeVar, at int32) (targets []target) {
	for _, r := range ranges {
		targets = append(targets, s.readFields(r, r.fields, at)...)
	}
	return targets
}

func (s *scope) readFields(via *rangeVar, fields []field, at int32) []target {
	targets := make([]target, len(fields))
	for i, f := range fields {
		targets[i] = target{term: s.read(via, f, at), name: f.name}
	}
	return targets
}

// visible returns the ranges whose columns need no qualifier.
func visible(ranges []*rangeVar) []*rangeVar {
	return slices.DeleteFunc(slices.Clone(ranges), func(r *rangeVar) bool { return r.qualifiedOnly })
}

// expand returns the columns that a node for which isStar holds stands for.
func (s *scope) expand(node *pg.Node) ([]target, error) {
	n := node.GetAIndirection()
	if n == nil {
		return s.star(node)
	}
	s.resolution.selectsField()
	before := len(s.block.aggregatesAt)
	record, err := s.operand(&pg.Node{Node: &pg.Node_AIndirection{
		AIndirection: &pg.A_Indirection{Arg: n.Arg, Indirection: n.Indirection[:len(n.Indirection)-1]},
	}})
	if err != nil {
		return nil, err
	}
	if !isRecord(record.Type) {
		return nil, s.errorAt(record.at, sqlerr.WrongObjectType, "type %s is not composite", record.Type.Bare())
	}
	targets, err := s.fieldsOf(record)
	for i := range targets {
		targets[i].aggregatesAt = s.block.aggregatesAt[before:]
	}
	return targets, err
}

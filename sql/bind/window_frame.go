package bind

import (
	"math"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/datetime"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/function"
	"github.com/tutti-sql/tutti/sql/parse"
	"github.com/tutti-sql/tutti/sql/plan"
)

var errFrameSize = sqlerr.New(sqlerr.InvalidPrecedingOrFollowingSize,
	"invalid preceding or following size in window function")

// window is a bound window definition.
type window struct {
	partition, order []*plan.Expr
	directions       []column.Direction
	frame            plan.Frame
	framed           bool
	// key and limits are the frame's Key and the Limit of each of its bounds, or nil.
	key    *plan.Expr
	limits [2]*plan.Expr
}

// over binds what follows OVER.
func (s windowScope) over(def *pg.WindowDef) (*window, error) {
	all := len(s.block.windows.clause)
	if def.Name != "" {
		return s.namedWindow(def.Name, def.Location, all)
	}
	return s.windowDefinition(def, all)
}

// namedWindow finds a window among the first few of the WINDOW clause.
func (s windowScope) namedWindow(name string, at int32, visible int) (_ *window, err error) {
	w := &s.block.windows
	i := slices.IndexFunc(w.clause[:visible], func(n *pg.Node) bool { return n.GetWindowDef().Name == name })
	if i < 0 {
		return nil, s.errorAt(at, sqlerr.UndefinedObject, `window "%s" does not exist`, name)
	}
	if w.named == nil {
		w.named = map[string]*window{}
	}
	if w.named[name] == nil {
		w.named[name], err = s.windowDefinition(w.clause[i].GetWindowDef(), i)
	}
	return w.named[name], err
}

func (s windowScope) windowDefinition(def *pg.WindowDef, visible int) (*window, error) {
	if err := s.enter(); err != nil {
		return nil, err
	}
	defer s.leave()
	w, err := s.inheritedWindow(def, visible)
	if err != nil {
		return nil, err
	}
	s.block.windows.inDefinition = true
	defer func() { s.block.windows.inDefinition = false }()
	for _, item := range def.OrderClause {
		key, direction, err := s.sortExpr(item.GetSortBy())
		if err != nil {
			return nil, err
		}
		w.order, w.directions = append(w.order, key), append(w.directions, direction)
	}
	for _, item := range def.PartitionClause {
		key, _, err := s.sortExpr(&pg.SortBy{Node: item})
		if err != nil {
			return nil, err
		}
		w.partition = append(w.partition, key)
	}
	return w, s.bindFrame(w, def)
}

// inheritedWindow returns what a definition copies from the window that it names.
func (s windowScope) inheritedWindow(def *pg.WindowDef, visible int) (*window, error) {
	if def.Refname == "" {
		return &window{}, nil
	}
	base, err := s.namedWindow(def.Refname, def.Location, visible)
	switch {
	case err != nil:
		return nil, err
	case len(def.PartitionClause) > 0:
		return nil, s.errorAt(def.Location, sqlerr.WindowingError, `cannot override PARTITION BY clause of window "%s"`,
			def.Refname)
	case len(def.OrderClause) > 0 && len(base.order) > 0:
		return nil, s.errorAt(def.Location, sqlerr.WindowingError, `cannot override ORDER BY clause of window "%s"`,
			def.Refname)
	case base.framed:
		return nil, s.errorAt(def.Location, sqlerr.WindowingError,
			`cannot copy window "%s" because it has a frame clause`, def.Refname)
	}
	return &window{partition: base.partition, order: base.order, directions: base.directions}, nil
}

func (s windowScope) bindFrame(w *window, def *pg.WindowDef) error {
	options, f := def.FrameOptions, &w.frame
	w.framed = options&parse.FrameWritten != 0
	switch {
	case options&parse.FrameRows != 0:
		f.Unit = plan.RowsFrame
	case options&parse.FrameGroups != 0 && len(w.order) == 0:
		return s.errorAt(def.Location, sqlerr.WindowingError, "GROUPS mode requires an ORDER BY clause")
	case options&parse.FrameGroups != 0:
		f.Unit = plan.GroupsFrame
	}
	switch {
	case options&parse.FrameExcludeCurrent != 0:
		f.Exclude = plan.ExcludeCurrentRow
	case options&parse.FrameExcludeGroup != 0:
		f.Exclude = plan.ExcludeGroup
	case options&parse.FrameExcludeTies != 0:
		f.Exclude = plan.ExcludeTies
	}
	for side, bound := range []*plan.FrameBound{&f.Start, &f.End} {
		switch {
		case options>>side&parse.FrameStartCurrent != 0:
			bound.Kind = plan.CurrentRow
		case options>>side&parse.FrameStartPreceding != 0:
			bound.Kind = plan.Preceding
		case options>>side&parse.FrameStartFollowing != 0:
			bound.Kind = plan.Following
		}
		var err error
		switch offset := []*pg.Node{def.StartOffset, def.EndOffset}[side]; {
		case offset == nil:
		case f.Unit != plan.RangeFrame:
			bound.Offset, err = s.countOffset(offset, f.Unit, side)
		case len(w.order) != 1:
			err = s.errorAt(def.Location, sqlerr.WindowingError,
				"RANGE with offset PRECEDING/FOLLOWING requires exactly one ORDER BY column")
		default:
			err = s.rangeOffset(w, bound, offset, side)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

var frameSides = [...]string{"starting", "ending"}

// frameOffset computes an offset, which convert gives its type.
func (s windowScope) frameOffset(
	node *pg.Node, unit string, side int, convert func(term) (*plan.Expr, error),
) (*plan.Expr, error) {
	around, firstUse := s.block.clause, len(s.block.uses)
	s.block.clause = clause("window " + unit)
	t, err := s.expr(node)
	s.block.clause = around
	if err != nil {
		return nil, err
	}
	e, err := convert(t)
	switch {
	case err != nil:
		return nil, err
	case len(s.block.uses) > firstUse:
		return nil, s.errorAt(s.block.uses[firstUse].at, sqlerr.InvalidColumnReference,
			"argument of %s must not contain variables", unit)
	case readsRows(e):
		return nil, s.unsupported(t.at, "a subquery or an outer column in a frame's offset")
	}
	value, err := s.evaluate(e)
	if err == nil && value.Null && !s.ctx.Describe {
		err = sqlerr.New(sqlerr.NullValueNotAllowed, "frame %s offset must not be null", frameSides[side])
	}
	return plan.Constant(e.Type, value), err
}

func (s windowScope) countOffset(node *pg.Node, unit plan.FrameUnit, side int) (int64, error) {
	name := "ROWS"
	if unit == plan.GroupsFrame {
		name = "GROUPS"
	}
	offset, err := s.frameOffset(node, name, side, func(t term) (*plan.Expr, error) {
		return s.argument(t, bigintType, name)
	})
	if err != nil {
		return 0, err
	}
	if offset.Value.Word < 0 {
		return 0, sqlerr.New(sqlerr.InvalidPrecedingOrFollowingSize, "frame %s offset must not be negative",
			frameSides[side])
	}
	return offset.Value.Word, nil
}

// rangeKinds returns the kinds in which a key and an offset from it are added.
func rangeKinds(key column.Type) (sum, offset column.Kind, ok bool) {
	switch k := key.Kind; {
	case key.IsArray():
	case k.IsInteger():
		return k, column.Int8, true
	case k.IsFloat():
		return column.Float8, column.Float8, true
	case k == column.Numeric:
		return k, k, true
	case k == column.Date:
		return column.Timestamp, column.Interval, true
	case k == column.Timestamp, k == column.TimestampTZ, k == column.Time, k == column.Interval:
		return k, column.Interval, true
	}
	return 0, 0, false
}

// rangeOffset sets the bound's Offset where it is a distance between words, and else its limit.
func (s windowScope) rangeOffset(w *window, bound *plan.FrameBound, node *pg.Node, side int) error {
	key := w.order[0]
	sum, offsetKind, ok := rangeKinds(key.Type)
	offset, err := s.frameOffset(node, "RANGE", side, func(t term) (*plan.Expr, error) {
		const refusal = "RANGE with offset PRECEDING/FOLLOWING is not supported for column type %s"
		switch {
		case !ok:
			return nil, s.errorAt(t.at, sqlerr.FeatureNotSupported, refusal, key.Type.Bare())
		case !CanCoerce(t.Type, offsetKind.Type(), function.Implicit):
			return nil, s.errorAt(t.at, sqlerr.FeatureNotSupported, refusal+" and offset type %s", key.Type.Bare(),
				t.Type.Bare())
		}
		return s.coerce(t, offsetKind.Type(), function.Implicit)
	})
	if err != nil || offset.Value.Null {
		return err
	}
	sign, finite := offsetSign(offset)
	switch {
	case sign < 0:
		return errFrameSize
	case sum.IsInteger():
		bound.Offset = offset.Value.Word
		return nil
	case sum == column.Time && finite:
		bound.Offset = datetime.DecodeInterval([]byte(offset.Value.Bytes)).Micros
		if bound.Offset < 0 {
			return errFrameSize
		}
		return nil
	case !finite:
		return sqlerr.Unsupported("an infinite offset in a RANGE frame")
	}
	w.key = key
	if key.Type.Kind != sum {
		w.key = plan.Cast(key, sum.Type())
	}
	op := "+"
	if bound.Kind == plan.Preceding != w.directions[0].Descending {
		op = "-"
	}
	w.limits[side], err = s.operator(op, noLocation, term{Expr: w.key, at: noLocation},
		term{Expr: offset, at: noLocation})
	return err
}

// offsetSign counts NaN as negative, as both are refused.
func offsetSign(offset *plan.Expr) (sign int, finite bool) {
	switch v := offset.Value; offset.Type.Kind {
	case column.Interval:
		interval := datetime.DecodeInterval([]byte(v.Bytes))
		return interval.Sign(), interval.Infinity() == 0
	case column.Numeric:
		if d := v.Numeric(); !d.IsNaN() {
			return d.Sign(), d.IsFinite()
		}
	case column.Float8:
		if f := math.Float64frombits(uint64(v.Word)); f >= 0 {
			return 1, !math.IsInf(f, 0)
		}
	default:
		return int(v.Word >> 63), true
	}
	return -1, false
}

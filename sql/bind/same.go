package bind

import (
	"cmp"
	"slices"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/tutti-sql/tutti/sql/plan"
)

// same reports whether two expressions of one block are written alike, subqueries included.
func (b *binder) same(x, y *plan.Expr) bool {
	if x.Equal(y) {
		return true
	}
	if left, right := b.operands[x.Column], b.operands[y.Column]; left != nil || right != nil {
		return b.same(cmp.Or(left, x), cmp.Or(right, y))
	}
	if len(b.subqueryTrees) < 2 || x.Op != y.Op || x.Type != y.Type || x.Func != y.Func {
		return false
	}
	if x.Op != plan.SubqueryOp {
		return len(x.Args) > 0 && slices.EqualFunc(x.Args, y.Args, b.same)
	}
	left, right := b.subqueryTrees[x.Subquery], b.subqueryTrees[y.Subquery]
	if left == nil || right == nil || !sameTree(left.ProtoReflect(), right.ProtoReflect()) {
		return false
	}
	b.resolution.sameSubquery(left, right)
	return true
}

// sameTree compares parse trees of one type without regard to their locations.
func sameTree(x, y protoreflect.Message) bool {
	fields := x.Descriptor().Fields()
	for i := range fields.Len() {
		f := fields.Get(i)
		if f.Name() != "location" && (x.Has(f) != y.Has(f) || x.Has(f) && !sameField(f, x.Get(f), y.Get(f))) {
			return false
		}
	}
	return true
}

func sameField(f protoreflect.FieldDescriptor, x, y protoreflect.Value) bool {
	switch {
	case f.Message() == nil:
		return x.Equal(y)
	case !f.IsList():
		return sameTree(x.Message(), y.Message())
	}
	same := x.List().Len() == y.List().Len()
	for i := 0; same && i < x.List().Len(); i++ {
		same = sameTree(x.List().Get(i).Message(), y.List().Get(i).Message())
	}
	return same
}

package props

import (
	"slices"

	"github.com/tutti-sql/tutti/sql/plan"
)

func ofJoin(n *plan.Join, left, right *Props) *Props {
	if n.Lateral {
		// What holds for the right rows of one left row need not hold across them.
		right = &Props{Output: right.Output, NotNull: right.NotNull}
	}
	switch n.Kind {
	case plan.InnerJoin:
		return product(left, right).filtered(n.Conditions)
	case plan.LeftJoin, plan.SingleJoin:
		return ofLeftJoin(n, left, right)
	case plan.RightJoin:
		return ofLeftJoin(n, right, left)
	case plan.FullJoin:
		p := &Props{Output: left.Output.Union(right.Output)}
		p.dependencies = append(left.padded(), right.padded()...)
		return p
	case plan.RightSemiJoin, plan.RightAntiJoin:
		return right
	case plan.MarkJoin:
		p, mark := left.extended(), plan.SetOf(n.Mark)
		p.Output = p.Output.Union(mark)
		if n.Test == nil || NeverNull(n.Test, left.NotNull.Union(right.NotNull)) {
			p.NotNull = p.NotNull.Union(mark)
		}
		return p
	}
	return left
}

func product(left, right *Props) *Props {
	return &Props{
		Output:       left.Output.Union(right.Output),
		NotNull:      left.NotNull.Union(right.NotNull),
		dependencies: slices.Concat(left.dependencies, right.dependencies),
		key:          left.key.Union(right.key),
		keyed:        left.keyed && right.keyed,
	}
}

func ofLeftJoin(n *plan.Join, kept, optional *Props) *Props {
	p := kept.extended()
	p.Output = kept.Output.Union(optional.Output)
	matched := *optional
	matched.NotNull = optional.filtered(n.Conditions).NotNull
	p.dependencies = append(p.dependencies, matched.padded()...)

	if n.Kind != plan.SingleJoin && !optional.MatchesAtMostOnce(n.Conditions) {
		p.key, p.keyed = kept.key.Union(optional.key), kept.keyed && optional.keyed
		return p
	}
	if p.keyed {
		p.depend(p.key, p.Output)
	}
	if !n.Lateral && all(n.Conditions, RespectsEquality) {
		p.depend(plan.Reads(n.Conditions...).Without(optional.Output), optional.Output)
	}
	return p
}

// padded returns the dependencies that still hold when rows of nulls are added:
// those whose determinant tells such a row from a real one.
func (p *Props) padded() []dependency {
	var kept []dependency
	for _, d := range p.dependencies {
		if d.from.Intersects(p.NotNull) {
			kept = append(kept, dependency{d.from, d.to.Intersect(p.Output)})
		}
	}
	return kept
}

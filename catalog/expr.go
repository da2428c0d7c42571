package catalog

// Expr is a stored expression or query. It is never changed, so definitions may share one.
type Expr struct {
	// Tree is its syntax tree with every name resolved to an ID, as package sql/resolved encodes it.
	// Its meaning depends neither on the search path nor on what anything is called now.
	Tree string
	// Source is SQL text, in place of Tree, whose names are looked up at each use. The system's own
	// views have it, and so has a definition from an older release until it can be resolved.
	Source string
	// Refs lists the objects and columns that it names. They are its owner's edges in the dependency graph.
	Refs []Ref
}

// References returns Refs, and nothing for a nil Expr.
func (e *Expr) References() []Ref {
	if e == nil {
		return nil
	}
	return e.Refs
}

// IdentitySequence returns the sequence of an identity column, which is all that its default names.
func (c Column) IdentitySequence() ID { return c.Default.Refs[0].Object }

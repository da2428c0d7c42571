package memory

// Shares is how a process's memory is divided, in bytes. With no limit, all are 0.
type Shares struct {
	// Cache holds decoded chunks, and Jobs is the budget of all that run.
	Cache, Jobs int64
	// Load is what one writer may take of Jobs, and Lookup one reference.
	Load, Lookup int64
}

// Divide sets aside room for Pebble, connections, the program and its garbage,
// and shares out the rest.
func Divide(memory int64) Shares {
	const fixedOverhead, maxLoad = 128 << 20, 1 << 30
	rest := max(memory-memory/8-fixedOverhead, memory/2)
	jobs := rest * 3 / 5
	return Shares{Cache: rest - jobs, Jobs: jobs, Load: min(jobs/3, maxLoad), Lookup: jobs / 3}
}

// NewBudget returns the budget for jobs, which is nil if there is no limit.
func (s Shares) NewBudget() *Budget {
	if s.Jobs == 0 {
		return nil
	}
	return NewBudget(s.Jobs)
}

package eval

// Conjunction tries n conditions on some rows. try(i) drops the rows that fail condition i,
// and reports whether any are left.
//
// SQL leaves the order of a conjunction open, and people write the guard on either side of the
// cast that needs it. So a condition that raises an error is tried again after the others, and
// its error counts only if no other condition can be decided first. A volatile condition is
// never tried twice.
func Conjunction(n int, volatile func(i int) bool, try func(i int) (left bool, err error)) error {
	var waiting []int
	for i := range n {
		switch left, err := try(i); {
		case err != nil && (n == 1 || volatile(i)):
			return err
		case err != nil:
			waiting = append(waiting, i)
		case !left:
			return nil
		}
	}
	for len(waiting) > 0 {
		var first error
		var still []int
		for _, i := range waiting {
			switch left, err := try(i); {
			case err != nil && first == nil:
				first, still = err, append(still, i)
			case err != nil:
				still = append(still, i)
			case !left:
				return nil
			}
		}
		if len(still) == len(waiting) {
			return first
		}
		waiting = still
	}
	return nil
}

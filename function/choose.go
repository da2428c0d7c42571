package function

import "github.com/tutti-sql/tutti/column"

// Choose is ResolveScalar for overloads from outside the table. Each is given as the
// parameters that would take the arguments. It returns the position of the best.
func Choose(name string, overloads [][]column.Type, given []column.Type) (int, error) {
	args := genericTypes(given)
	var found []candidate
	for i, params := range overloads {
		if c := (candidate{i, genericTypes(params)}); c.count(args, coerces) == len(args) {
			found = append(found, c)
		}
	}
	if found = narrow(found, args, false); len(found) != 1 {
		return -1, resolutionError(name, given, len(found) > 1)
	}
	return found[0].position, nil
}

package explain

import (
	"strings"

	"github.com/tutti-sql/tutti/physical"
)

// title is a stage's name with its kind, unless the name says that already.
func title(s *physical.Stage) string {
	switch s.Spec.(type) {
	case *physical.LookupCreate:
		if strings.HasPrefix(s.Name, "APT_") {
			return s.Name
		}
		return "APT_LUTCreateOp in " + s.Name
	case *physical.Buffer:
		return s.Name
	}
	kind := s.Spec.Kind()
	if squeezed := strings.ReplaceAll(kind, " ", ""); strings.HasPrefix(strings.ReplaceAll(s.Name, "_", ""), squeezed) {
		return s.Name
	}
	return kind + " " + s.Name
}

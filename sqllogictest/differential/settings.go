package differential

import (
	"fmt"
	"math/rand/v2"

	"github.com/tutti-sql/tutti/optimizer"
)

// switches lists the settings that must not change an answer, with the values to draw. "" is the default.
var switches = []struct {
	name   string
	values []string
}{
	{"apt_nodes", []string{"", "1", "2", "3", "5"}},
	{"apt_force_parallel", []string{"", "on", "on"}},
	{"apt_force_join", []string{"", "", "lookup", "sparse", "join", "merge"}},
	{"apt_force_aggregator", []string{"", "", "hash", "sort"}},
	{"apt_disable_combination", []string{"", "", "", "on"}},
	{"apt_force_spill", []string{"", "", "", "", "on"}},
	{"apt_batch_rows", []string{"", "", "", "1", "3", "16", "64", "64"}},
	{"apt_disable_optimizations", append(make([]string, 50), optimizer.Optimizations()...)},
}

var timeZones = []string{"UTC", "UTC", "America/New_York", "Asia/Kolkata"}

// drawSettings returns SET statements.
func drawSettings(random *rand.Rand) []string {
	var statements []string
	for _, s := range switches {
		if value := s.values[random.IntN(len(s.values))]; value != "" {
			statements = append(statements, fmt.Sprintf("SET %s = '%s'", s.name, value))
		}
	}
	return statements
}

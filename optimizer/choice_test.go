package optimizer_test

import (
	"fmt"
	"runtime"
	"testing"

	"github.com/tutti-sql/tutti/optimizer"
)

// BenchmarkJoinChoice sweeps the sizes and stored order of a join's inputs. In each
// case "any" should be about as fast as the best of the forced stages.
func BenchmarkJoinChoice(b *testing.B) {
	for _, stored := range []string{"unordered", "sorted"} {
		db := openDatabase(b, 0)
		with := map[string]string{"sorted": "WITH (sort_by = 'k')"}[stored]
		for _, reference := range []int{1e3, 1e5, 2e6} {
			for _, spacing := range []int{1, 1000} {
				// 7919 is prime, so multiplying by it shuffles the keys.
				fill := func(table string, rows int) {
					db.run(b, fmt.Sprintf("DROP TABLE IF EXISTS %s; CREATE TABLE %[1]s %s AS SELECT g::bigint * 7919 %% %d * %d AS k, g AS v FROM generate_series(1, %d) g",
						table, with, reference, spacing, rows), false)
				}
				fill("r", reference)
				for _, primary := range []int{1e3, 1e5, 4e6} {
					fill("p", primary)
					for _, method := range optimizer.JoinMethods {
						name := fmt.Sprintf("%s/reference=%d/spacing=%d/primary=%d/%s", stored, reference, spacing, primary, method)
						b.Run(name, func(b *testing.B) {
							db.run(b, fmt.Sprintf("SET apt_nodes = %d; SET apt_force_join = '%s'", min(runtime.GOMAXPROCS(0), testNodes), method), false)
							for b.Loop() {
								db.run(b, "SELECT sum(p.v), sum(r.v) FROM p JOIN r USING (k)", false)
							}
						})
					}
				}
			}
		}
	}
}

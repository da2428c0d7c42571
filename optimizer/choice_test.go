package optimizer_test

import (
	"fmt"
	"math"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/tutti-sql/tutti/optimizer"
)

const sumOfJoin = "SELECT sum(p.v), sum(r.v) FROM p JOIN r USING (k)"

// bestTimes runs the scripts in turn, many times over, and returns each one's least seconds.
func bestTimes(b *testing.B, db *database, scripts []string) []float64 {
	db.run(b, fmt.Sprintf("SET apt_nodes = %d", min(runtime.GOMAXPROCS(0), testNodes)), false)
	best := slices.Repeat([]float64{math.Inf(1)}, len(scripts))
	for b.Loop() {
		for i, script := range scripts {
			db.run(b, script, false) // so that none pays for the caches that another emptied
			start := time.Now()
			db.run(b, script, false)
			best[i] = min(best[i], time.Since(start).Seconds())
		}
	}
	return best
}

// BenchmarkJoinChoice sweeps the sizes and stored order of a join's inputs, and
// reports the time of the chosen stage over that of the best forced one.
func BenchmarkJoinChoice(b *testing.B) {
	var scripts []string
	for _, method := range optimizer.JoinMethods {
		scripts = append(scripts, fmt.Sprintf("SET apt_force_join = '%s'; %s", method, sumOfJoin))
	}
	for _, stored := range []string{"unordered", "sorted"} {
		db := openDatabase(b, 0)
		with := map[string]string{"sorted": "WITH (sort_by = 'k')"}[stored]
		for _, reference := range []int{1e3, 1e5, 2e6} {
			for _, spacing := range []int{1, 1000} {
				// 7919 is prime, so multiplying by it shuffles the keys.
				fill := func(table string, rows int) {
					db.run(b,
						fmt.Sprintf(
							"DROP TABLE IF EXISTS %s; CREATE TABLE %[1]s %s AS "+
								"SELECT g::bigint * 7919 %% %d * %d AS k, g AS v FROM generate_series(1, %d) g",
							table, with, reference, spacing, rows), false)
				}
				fill("r", reference)
				for _, primary := range []int{1e3, 1e5, 4e6} {
					fill("p", primary)
					b.Run(fmt.Sprintf("%s/reference=%d/spacing=%d/primary=%d", stored, reference, spacing, primary),
						func(b *testing.B) {
							times := bestTimes(b, db, scripts)
							for i, method := range optimizer.JoinMethods {
								b.ReportMetric(times[i]*1e3, "ms-"+method)
							}
							b.ReportMetric(times[0]/slices.Min(times[1:]), "chosen/best")
						})
				}
			}
		}
	}
}

// BenchmarkSkew reports the time of a Join with nine tenths of its rows on one key
// over that of an even one.
func BenchmarkSkew(b *testing.B) {
	db := openDatabase(b, 0)
	db.run(b,
		`CREATE TABLE r AS SELECT g::bigint * 7919 % 2000000 * 1000 AS k, g AS v FROM generate_series(1, 2000000) g;
		CREATE TABLE even AS SELECT g::bigint * 104729 % 2000000 * 1000 AS k, g AS v FROM generate_series(1, 8000000) g;
		CREATE TABLE skewed AS SELECT CASE WHEN v % 10 = 0 THEN k ELSE 5000 END AS k, v FROM even;
		SET apt_force_join = 'join'`, false)
	times := bestTimes(b, db, []string{"WITH p AS (TABLE skewed) " + sumOfJoin, "WITH p AS (TABLE even) " + sumOfJoin})
	b.ReportMetric(times[0]/times[1], "skewed/even")
}

package rewrite

import "testing"

func BenchmarkNormalize(b *testing.B) {
	const sql = `select a, sum(d) from t, u, v
		where a = c and c = f and (b = 1 and g = 2 or b = 2 and g = 3)
		and d < (select 0.2 * avg(d) from u where c = a) and not exists (select from v where f = b)
		group by a, b`
	for b.Loop() {
		b.StopTimer()
		q := bound(b, sql)
		b.StartTimer()
		if err := Normalize(q); err != nil {
			b.Fatal(err)
		}
	}
}

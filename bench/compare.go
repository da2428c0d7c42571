package main

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

func compare(got, want [][]string) error {
	if len(got) != len(want) {
		return fmt.Errorf("%d rows, want %d", len(got), len(want))
	}
	for i := range want {
		if len(got[i]) != len(want[i]) {
			return fmt.Errorf("%d columns, want %d", len(got[i]), len(want[i]))
		}
		for j := range want[i] {
			if !sameValue(got[i][j], want[i][j]) {
				return fmt.Errorf("row %d, column %d: %q, want %q", i+1, j+1, got[i][j], want[i][j])
			}
		}
	}
	return nil
}

// sameValue allows for DuckDB computing averages and quotients in floating point.
func sameValue(got, want string) bool {
	if got == want || strings.TrimSuffix(strings.TrimSuffix(got, "+00"), " 00:00:00") == want {
		return true
	}
	a, errA := strconv.ParseFloat(got, 64)
	b, errB := strconv.ParseFloat(want, 64)
	return errA == nil && errB == nil && math.Abs(a-b) <= 1e-11*max(math.Abs(a), math.Abs(b), 1)
}

package bind

import (
	"cmp"
	"slices"
)

// positions returns 0 to n-1.
func positions(n int) []int {
	all := make([]int, n)
	for i := range all {
		all[i] = i
	}
	return all
}

func pick[T any](items []T, positions []int) []T {
	picked := make([]T, len(positions))
	for i, position := range positions {
		picked[i] = items[position]
	}
	return picked
}

// sortedSet returns each item once, in ascending order.
func sortedSet[T cmp.Ordered](items []T) []T {
	return slices.Compact(slices.Sorted(slices.Values(items)))
}

func moved(positions []int, move func(int) int) (result []int) {
	for _, position := range positions {
		result = append(result, move(position))
	}
	return result
}

// Package xslices has the operations on lists of positions that the slices package lacks.
package xslices

import (
	"cmp"
	"slices"
)

// Positions returns 0 to n-1.
func Positions(n int) []int {
	all := make([]int, n)
	for i := range all {
		all[i] = i
	}
	return all
}

// Pick returns the items at some positions.
func Pick[T any](items []T, positions []int) []T {
	picked := make([]T, len(positions))
	for i, position := range positions {
		picked[i] = items[position]
	}
	return picked
}

// SortedSet returns each item once, in ascending order.
func SortedSet[T cmp.Ordered](items []T) []T {
	return slices.Compact(slices.Sorted(slices.Values(items)))
}

// Moved maps each of some positions.
func Moved(positions []int, move func(int) int) (result []int) {
	for _, position := range positions {
		result = append(result, move(position))
	}
	return result
}

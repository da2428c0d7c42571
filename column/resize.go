package column

import "slices"

// Resize returns n elements, in s's memory if they fit. Their values are whatever was there.
func Resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

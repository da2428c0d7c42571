//go:build !amd64

package simd

func eachImplementation[T any](t T, test func(T)) { test(t) }

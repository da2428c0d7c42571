package simd

func eachImplementation[T interface{ Run(string, func(T)) bool }](t T, test func(T)) {
	if useAVX512 {
		t.Run("avx512", test)
		useAVX512 = false
		defer func() { useAVX512 = true }()
	}
	if useAVX2 {
		t.Run("avx2", test)
		useAVX2 = false
		defer func() { useAVX2 = true }()
	}
	t.Run("go", test)
}

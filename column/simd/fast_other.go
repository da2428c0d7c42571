//go:build !amd64

package simd

const useAVX2 = false

// Without vector code, every kernel leaves all its rows to the Go loop.

func maskToRowsFast([]int32, []uint64) bool                           { return false }
func trueRowsFast([]int32, []int64) (done, n int)                     { return 0, 0 }
func andBetweenFast[T Packed]([]uint64, []T, T, T) int                { return 0 }
func andMemberFast[T Packed]([]uint64, []T, int64, []uint64) int      { return 0 }
func widenFast[T Packed]([]int64, []T, int64) int                     { return 0 }
func compareFast(_, _, _ []int64, _ uint8) int                        { return 0 }
func addFast(_, _, _ []int64) (done int, signs int64)                 { return 0, 0 }
func subtractFast(_, _, _ []int64) (done int, signs int64)            { return 0, 0 }
func multiplyFast(_, _, _ []int64) int                                { return 0 }
func multiplyByFast(_, _ []int64, _ int64) int                        { return 0 }
func minMaxFast(_ []int64, least, greatest int64) (int, int64, int64) { return 0, least, greatest }
func sumFast([]int64) (done int, high int64, low uint64)              { return 0, 0, 0 }
func orFieldFast(_, _ []int64, _ int64, _ uint) int                   { return 0 }
func orFlippedFast(_, _ []int64, _ []bool, _ int64) int               { return 0 }
func unpackFast[T Packed]([]T, []byte, int) int                       { return 0 }
func greatestFast[T Packed]([]T) (done int, greatest T)               { return 0, 0 }
func indexFast(_, _ []byte) (at int, found bool)                      { return 0, false }
func byteMaskFast(_ []uint64, _ []byte, _, _, _, _ byte) int          { return 0 }
func textFaultsFast([]byte) (end int, ok bool)                        { return 0, true }

func (*Records) markEndsFast([]uint64, []byte) int { return 0 }

func sumFourGroupsFast([]int32, []int64, int32, int64) (done int, sums [4]int64, biased int64) {
	return 0, sums, 0
}

package simd

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestIsText(t *testing.T) {
	edges := []byte{0, 1, 0x7f, 0x80, 0x8f, 0x90, 0x9f, 0xa0, 0xbf, 0xc0, 0xc1, 0xc2, 0xdf, 0xe0, 0xe1, 0xed, 0xef, 0xf0, 0xf1, 0xf4, 0xf5, 0xff}
	n := len(edges)
	for _, at := range []int{0, 1, 2, 20, 33, 63, 64, 65, 66} {
		data := bytes.Repeat([]byte("a"), 70)
		for i := range n * n * n * n {
			data[at], data[at+1], data[at+2], data[at+3] = edges[i%n], edges[i/n%n], edges[i/n/n%n], edges[i/n/n/n]
			if IsText(data) != isText(data) {
				t.Fatalf("% x at %d", data[at:at+4], at)
			}
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		data := []byte(rapid.StringN(0, 100, -1).Draw(t, "text"))
		for end := range data {
			require.Equal(t, isText(data[:end]), IsText(data[:end]))
			require.Equal(t, isText(data[end:]), IsText(data[end:]))
		}
	})
}

func TestByteMasks(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		wanted := [4]byte{0xff, 'c', 0, 'f'}
		data := rapid.SliceOfN(rapid.SampledFrom([]byte("\xffabc\x00f")), rapid.IntRange(0, 200).Draw(t, "least"), 200).Draw(t, "data")
		masks := make([][4]uint64, MaskWords(len(data)))
		ByteMasks(masks, data, wanted)
		for k, c := range wanted {
			for i, want := range maskOf(len(data), func(i int) bool { return data[i] == c }) {
				require.Equal(t, want, masks[i][k])
			}
		}
	})
}

package simd

import (
	"bytes"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestIsText(t *testing.T) {
	edges := []byte{
		0, 1, 0x7f, 0x80, 0x8f, 0x90, 0x9f, 0xa0, 0xbf, 0xc0, 0xc1, 0xc2, 0xdf, 0xe0, 0xe1, 0xed, 0xef,
		0xf0, 0xf1, 0xf4, 0xf5, 0xff,
	}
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

func TestRecordEnds(t *testing.T) {
	parts := rapid.SampledFrom([]string{
		"a,", ",", ",,,,,,,,,,", "abcdefghijklmnopqrstuvw\n", "\r\n", `"a,""b",`, "\"\n\"\r\n", `"",`,
	})
	rapid.Check(t, func(t *rapid.T) {
		data := []byte(strings.Join(rapid.SliceOfN(parts, 70, 90).Draw(t, "parts"), ""))
		data[rapid.IntRange(0, len(data)-1).Draw(t, "at")] = rapid.SampledFrom([]byte("a,\"\r\n")).Draw(t, "byte")
		strictness := rapid.SampledFrom([]Strictness{
			{}, {}, {NoQuotes: true}, {NoReturns: true}, {NeedsReturns: true},
		}).Draw(t, "strictness")
		fast := NewRecords(',', '"', strictness)
		plain, want, wantRegular := fast, []uint64{}, true
		for at := 0; at < len(data) && wantRegular; at += 64 {
			var found uint64
			found, wantRegular = plain.word(data[at:min(at+64, len(data))])
			want = append(want, found)
		}
		mask, regular := fast.AppendEnds(nil, data[:64])
		if regular {
			mask, regular = fast.AppendEnds(mask, data[64:])
		}
		require.Equal(t, want, mask)
		require.Equal(t, wantRegular, regular)
		require.Equal(t, plain, fast)
	})
}

package regex

import (
	"fmt"
	"testing"
)

func BenchmarkSearch(b *testing.B) {
	var subjects []string
	for i := range 1000 {
		host := []string{"www.example", "news.site", "a"}[i%3]
		subjects = append(subjects,
			fmt.Sprintf("https://%s%d.org/some/page-%d?from=user%d@mail.com&q=special requests", host, i*7919, i*i, i))
	}
	for name, pattern := range map[string]string{
		"host": `^https?://(?:www\.)?([^/]+)/.*$`, "digits": `[0-9]+`, "mail": `(\w+)@(\w+)\.com`,
		"words":  `special.*requests`,
		"absent": `(foo|bar)\d`, "vowel": `[aeiou]`,
	} {
		re, _ := new(Cache).Compile(pattern, "")
		b.Run(name+"/match", func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				_, _ = re.Match(subjects[i%len(subjects)])
			}
		})
		b.Run(name+"/each", func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				_ = re.Each(subjects[i%len(subjects)], 0, func([]int) bool { return true })
			}
		})
	}
	for _, patterns := range []int{100, 10000} {
		b.Run(fmt.Sprint("patterns/", patterns), func(b *testing.B) {
			var cache Cache
			for i := 0; b.Loop(); i++ {
				re, _ := cache.Compile(fmt.Sprintf(`user%d\d*@mail`, i%patterns), "")
				_, _ = re.Match(subjects[i%len(subjects)])
			}
		})
	}
}

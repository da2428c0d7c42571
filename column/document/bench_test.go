package document

import "testing"

func BenchmarkDocument(b *testing.B) {
	const written = `{"id" : 123456, "name" : "user123456", "tags" : ["a","b6"], "geo" : {"lat" : ` +
		`66.5, "city" : "c456"}, "score" : 56}`
	var p Parser
	buffer, _ := p.AppendCanonical(nil, written)
	value := string(buffer)
	for name, run := range map[string]func(){
		"check":     func() { _ = p.Check(written) },
		"canonical": func() { buffer, _ = p.AppendCanonical(buffer[:0], written) },
		"field":     func() { Field(value, "score", false) },
		"contains":  func() { Contains(value, `{"score": 5}`) },
		"key":       func() { buffer = AppendKey(buffer[:0], value) },
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				run()
			}
		})
	}
}

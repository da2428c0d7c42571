package configs

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
)

// ReadAPT reads a configuration file.
func ReadAPT(path string) (Nodes, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("apt-config: %w", err)
	}
	return ParseAPT(path, string(text))
}

// ParseAPT parses the text of a configuration file. Errors begin "name:line: ".
//
//	file     = "{" node... "}"
//	node     = "node" name "{" item... "}"
//	item     = "fastname" string | "pools" string... | resource
//	resource = "resource" ("disk" | "scratchdisk") string "{" ["pools" string...] "}"
func ParseAPT(name, text string) (Nodes, error) {
	p := aptParser{file: name, rest: text, line: 1}
	p.advance()
	p.expect("{")
	var nodes Nodes
	for p.accept("node") {
		nodes = append(nodes, p.node(nodes))
	}
	if !p.at("}") {
		p.unexpected(`"node" or "}"`)
	}
	if len(nodes.Working()) == 0 {
		p.fail(`no node is in the default pool ""`)
	}
	p.advance()
	if p.token.kind != endOfFile {
		p.unexpected("the end of the file")
	}
	if p.err != nil {
		return nil, p.err
	}
	return nodes, nil
}

type tokenKind uint8

const (
	endOfFile tokenKind = iota
	bare
	quoted
)

type aptToken struct {
	kind tokenKind
	text string
}

// aptParser keeps its first error and then sees only the end of the file.
type aptParser struct {
	file  string
	rest  string
	token aptToken
	line  int
	err   error
}

func (p *aptParser) node(earlier Nodes) Node {
	node := Node{Name: p.token.text}
	switch {
	case p.token.kind == endOfFile, p.at("{"), p.at("}"), node.Name == "":
		p.unexpected("a node's name")
	case slices.ContainsFunc(earlier, func(n Node) bool { return n.Name == node.Name }):
		p.fail("node %q is defined twice", node.Name)
	case len(earlier) == MaxNodes:
		p.fail("more than %d nodes", MaxNodes)
	}
	p.advance()
	p.expect("{")
	for p.err == nil && !p.at("}") {
		p.item(&node)
	}
	if node.FastName == "" {
		p.fail("node %q has no fastname", node.Name)
	}
	p.advance()
	if node.Pools == nil {
		node.Pools = []string{DefaultPool}
	}
	return node
}

func (p *aptParser) item(node *Node) {
	switch {
	case p.at("fastname") && node.FastName != "":
		p.fail("node %q has two fastnames", node.Name)
	case p.accept("fastname"):
		node.FastName = p.name("a host")
	case p.accept("pools"), p.accept("pool"):
		node.Pools = append(node.Pools, p.pools()...)
	case !p.accept("resource"):
		p.unexpected(`"fastname", "pools", "resource" or "}"`)
	case p.accept("disk"):
		node.Disks = append(node.Disks, p.resource())
	case p.accept("scratchdisk"):
		node.ScratchDisks = append(node.ScratchDisks, p.resource())
	default:
		p.unexpected(`"disk" or "scratchdisk"`)
	}
}

func (p *aptParser) resource() Resource {
	resource := Resource{Path: p.name("a folder"), Pools: []string{DefaultPool}}
	p.expect("{")
	if p.accept("pools") || p.accept("pool") {
		resource.Pools = p.pools()
	}
	p.expect("}")
	return resource
}

func (p *aptParser) pools() []string {
	var pools []string
	for ; p.token.kind == quoted; p.advance() {
		pools = append(pools, p.token.text)
	}
	if pools == nil {
		p.unexpected("a pool's name in double quotes")
	}
	return pools
}

func (p *aptParser) name(what string) string {
	text := p.token.text
	if p.token.kind != quoted || text == "" {
		p.unexpected(what + " in double quotes")
	}
	p.advance()
	return text
}

func (p *aptParser) at(word string) bool { return p.token == aptToken{bare, word} }

func (p *aptParser) accept(word string) bool {
	found := p.at(word)
	if found {
		p.advance()
	}
	return found
}

func (p *aptParser) expect(word string) {
	if !p.accept(word) {
		p.unexpected(strconv.Quote(word))
	}
}

func (p *aptParser) unexpected(wanted string) {
	found := strconv.Quote(p.token.text)
	if p.token.kind == endOfFile {
		found = "the end of the file"
	}
	p.fail("expected %s, found %s", wanted, found)
}

func (p *aptParser) fail(format string, args ...any) {
	if p.err == nil {
		p.err = fmt.Errorf("%s:%d: %s", p.file, p.line, fmt.Sprintf(format, args...))
	}
	p.rest, p.token = "", aptToken{}
}

const aptSpace = " \t\r\n\f\v"

// advance reads the next token.
func (p *aptParser) advance() {
	p.skipSpace()
	switch {
	case p.rest == "":
		p.token = aptToken{}
	case p.rest[0] == '"':
		text, rest, closed := strings.Cut(p.rest[1:], `"`)
		p.token, p.rest = aptToken{quoted, text}, rest
		if !closed || strings.Contains(text, "\n") {
			p.fail("string is not closed")
		}
	default:
		end := strings.IndexAny(p.rest, aptSpace+`{}"/`)
		if end < 0 {
			end = len(p.rest)
		}
		end = max(end, 1)
		p.token, p.rest = aptToken{bare, p.rest[:end]}, p.rest[end:]
	}
}

func (p *aptParser) skipSpace() {
	for {
		p.skip(len(p.rest) - len(strings.TrimLeft(p.rest, aptSpace)))
		comment, found := strings.CutPrefix(p.rest, "/*")
		if !found {
			return
		}
		end := strings.Index(comment, "*/")
		if end < 0 {
			p.fail("comment is not closed")
			return
		}
		p.skip(len("/*") + end + len("*/"))
	}
}

func (p *aptParser) skip(n int) {
	p.line += strings.Count(p.rest[:n], "\n")
	p.rest = p.rest[n:]
}

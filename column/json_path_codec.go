package column

import (
	"github.com/tutti-sql/tutti/column/pathsyntax"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// A jsonpath's binary form is as a jsonb's: a version, and then the text.
var jsonPathCodec = FixedCodec(EachSpan(parseJSONPath), EachSpan(receiveJSONPath), appendRaw, sendJSONB)

func parseJSONPath(dst []byte, _ Type, s string) ([]byte, error) {
	if err := CheckUTF8(s); err != nil {
		return nil, err
	}
	path, err := pathsyntax.Parse(s)
	if err != nil {
		return nil, err
	}
	return append(dst, path.String()...), nil
}

func receiveJSONPath(dst []byte, t Type, s string) ([]byte, error) {
	if s == "" {
		return nil, errShortBinary
	}
	if s[0] != jsonbVersion {
		return nil, sqlerr.New(sqlerr.InvalidBinaryRepresentation, "unsupported jsonpath version number %d", s[0])
	}
	return parseJSONPath(dst, t, s[1:])
}

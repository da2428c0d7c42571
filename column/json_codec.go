package column

import (
	"github.com/tutti-sql/tutti/column/document"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// jsonbVersion starts the binary form of jsonb, which is otherwise its text.
const jsonbVersion = 1

var (
	jsonCodec  = FixedCodec(parseJSON, parseJSON, appendRaw, appendRaw)
	jsonbCodec = FixedCodec(parseJSONB(false), parseJSONB(true), appendRaw, sendJSONB)
)

func parseJSON(in, out *Vector) (int, error) {
	var p document.Parser
	ascii := IsASCII(in)
	out.ShareData(in.Data)
	for i, span := range in.Words {
		out.Words[i] = 0
		if in.IsNull(i) {
			continue
		}
		if !ascii {
			if err := CheckUTF8(in.Text(i)); err != nil {
				return i, err
			}
		}
		if err := p.Check(in.Text(i)); err != nil {
			return i, err
		}
		out.Words[i] = span
	}
	return 0, nil
}

func parseJSONB(versioned bool) Parser {
	return func(in, out *Vector) (int, error) {
		var p document.Parser
		ascii := IsASCII(in)
		return EachSpan(func(dst []byte, _ Type, s string) ([]byte, error) {
			if versioned {
				if s == "" {
					return nil, errShortBinary
				}
				if s[0] != jsonbVersion {
					return nil, sqlerr.New(sqlerr.InvalidBinaryRepresentation,
						"unsupported jsonb version number %d", s[0])
				}
				s = s[1:]
			}
			if !ascii {
				if err := CheckUTF8(s); err != nil {
					return nil, err
				}
			}
			return p.AppendCanonical(dst, s)
		})(in, out)
	}
}

func sendJSONB(dst []byte, v *Vector, row int) []byte {
	return append(append(dst, jsonbVersion), v.Bytes(row)...)
}

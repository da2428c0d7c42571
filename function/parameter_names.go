package function

import "strings"

// NamedParameter is a parameter that a call may name. Default is a literal, or empty if it has none.
type NamedParameter struct{ Name, Default string }

// parameterNames has a list for each family of overloads, with any defaults after "=".
var parameterNames = map[string][]string{
	"make_interval":         {"years=0 months=0 weeks=0 days=0 hours=0 mins=0 secs=0"},
	"make_date":             {"year month day"},
	"make_time":             {"hour min sec"},
	"make_timestamp":        {"year month mday hour min sec"},
	"make_timestamptz":      {"year month mday hour min sec timezone"},
	"random":                {"min max"},
	"random_normal":         {"mean=0 stddev=1"},
	"regexp_count":          {"string pattern start flags"},
	"regexp_instr":          {"string pattern start N endoption flags subexpr"},
	"regexp_like":           {"string pattern flags"},
	"regexp_match":          {"string pattern flags"},
	"regexp_replace":        {"string pattern replacement flags", "string pattern replacement start N flags"},
	"regexp_split_to_array": {"string pattern flags"},
	"regexp_substr":         {"string pattern start N flags subexpr"},
}

// NamedParameters returns the lists of parameters by which a function can be called with names.
func NamedParameters(function string) [][]NamedParameter {
	lists := make([][]NamedParameter, len(parameterNames[function]))
	for i, list := range parameterNames[function] {
		for word := range strings.FieldsSeq(list) {
			name, value, _ := strings.Cut(word, "=")
			lists[i] = append(lists[i], NamedParameter{name, value})
		}
	}
	return lists
}

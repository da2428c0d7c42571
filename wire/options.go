package wire

import (
	"slices"
	"strings"

	"github.com/tutti-sql/tutti/column/sqlerr"
)

// startupSettings returns the settings among the start-up parameters, with those
// that "options" gives as -c name=value or --name=value.
func startupSettings(parameters map[string]string) (map[string]string, error) {
	settings := make(map[string]string)
	words := splitOptions(parameters["options"])
	for i := 0; i < len(words); i++ {
		word := words[i]
		if word == "-c" && i+1 < len(words) {
			i++
			word += words[i]
		}
		name, value, found := strings.Cut(word, "=")
		if !found || !strings.HasPrefix(name, "-c") && !strings.HasPrefix(name, "--") {
			return nil, sqlerr.New(sqlerr.SyntaxError, "invalid command-line argument for server process: %s", words[i])
		}
		settings[strings.ToLower(strings.ReplaceAll(name[2:], "-", "_"))] = value
	}
	for name, value := range parameters {
		switch name {
		case "user", "database", "options":
		case "replication":
			if !slices.Contains([]string{"false", "off", "no", "0"}, value) {
				return nil, sqlerr.Unsupported("replication")
			}
		default:
			settings[strings.ToLower(name)] = value
		}
	}
	return settings, nil
}

// splitOptions splits at white space that no backslash precedes.
func splitOptions(options string) []string {
	var words []string
	var word []byte
	for i := 0; i <= len(options); i++ {
		if i == len(options) || strings.IndexByte(" \t\r\n", options[i]) >= 0 {
			if len(word) > 0 {
				words, word = append(words, string(word)), word[:0]
			}
			continue
		}
		if options[i] == '\\' && i+1 < len(options) {
			i++
		}
		word = append(word, options[i])
	}
	return words
}

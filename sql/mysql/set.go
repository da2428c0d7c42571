package mysql

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"vitess.io/vitess/go/vt/sqlparser"

	"github.com/tutti-sql/tutti/column/sqlerr"
)

const defaultCollation = "utf8mb4_0900_ai_ci"

// options holds the system variables, and what those that count mean.
type options struct {
	system map[string]string
	// collation is that of literals.
	collation                                  string
	autocommit, foreignKeyChecks, uniqueChecks bool
	// zeroIsValue says that storing 0 in an AUTO_INCREMENT column does not draw a number.
	zeroIsValue      bool
	groupConcatBytes uint64
	lockedTables     bool
}

var systemDefaults = map[string]string{
	"autocommit": "1", "foreign_key_checks": "1", "unique_checks": "1", "group_concat_max_len": "1024",
	"character_set_client": "utf8mb4", "collation_connection": defaultCollation,
	"sql_mode": "ONLY_FULL_GROUP_BY,STRICT_TRANS_TABLES,NO_ZERO_IN_DATE,NO_ZERO_DATE,ERROR_FOR_DIVISION_BY_ZERO,NO_ENGINE_SUBSTITUTION",
	// These have no effect.
	"character_set_results": "utf8mb4", "sql_notes": "1", "sql_log_bin": "1", "sql_quote_show_create": "1", "note_verbosity": "",
}

// followedModes are those that bear only on what MySQL refuses, apart from NO_AUTO_VALUE_ON_ZERO.
var followedModes = append(strings.Split(systemDefaults["sql_mode"], ","),
	"", "STRICT_ALL_TABLES", "TRADITIONAL", "NO_AUTO_CREATE_USER", "NO_DIR_IN_CREATE", "NO_AUTO_VALUE_ON_ZERO")

func defaultOptions() options {
	o := options{system: maps.Clone(systemDefaults)}
	for name, text := range systemDefaults {
		o.assign(name, text)
	}
	return o
}

func (o *options) assign(name, text string) {
	var err error
	truth := func() bool {
		on := slices.Contains([]string{"1", "on", "true"}, strings.ToLower(text))
		if !on && !slices.Contains([]string{"0", "off", "false"}, strings.ToLower(text)) {
			failWith(sqlerr.InvalidParameterValue, "parameter %q requires a Boolean value", name)
		}
		text = digitFor(on)
		return on
	}
	switch name {
	case "autocommit":
		o.autocommit = truth()
	case "foreign_key_checks":
		o.foreignKeyChecks = truth()
	case "unique_checks":
		o.uniqueChecks = truth()
	case "collation_connection":
		o.collation = collationFor("", text, "")
	case "group_concat_max_len":
		if o.groupConcatBytes, err = strconv.ParseUint(text, 10, 64); err != nil {
			failWith(sqlerr.InvalidParameterValue, "invalid value for parameter %q: %q", name, text)
		}
	case "sql_mode":
		modes := strings.Split(strings.ToUpper(text), ",")
		for _, mode := range modes {
			refuseIf(!slices.Contains(followedModes, mode), "the sql_mode "+mode)
		}
		o.zeroIsValue = slices.Contains(modes, "NO_AUTO_VALUE_ON_ZERO")
	}
	o.system[name] = text
}

func (o *options) clientUsesUTF8() bool {
	return strings.HasPrefix(strings.ToLower(o.system["character_set_client"]), "utf8")
}

func (t *translation) set(n *sqlparser.Set) {
	committed := t.autocommit
	for _, e := range n.Exprs {
		name := e.Var.Name.Lowered()
		switch e.Var.Scope {
		case sqlparser.VariableScope:
			t.variables[name] = t.evaluate(t.rootScope().expr(e.Expr))
		case sqlparser.NoScope, sqlparser.SessionScope:
			t.setSystem(name, e.Expr)
		default:
			refuseNode(n)
		}
	}
	if t.autocommit && !committed {
		t.endBlock("COMMIT")
	}
	t.finishPostponed()
}

func (t *translation) setSystem(name string, e sqlparser.Expr) {
	initial, known := systemDefaults[name]
	_, toDefault := e.(*sqlparser.Default)
	switch {
	case known && toDefault:
		t.assign(name, initial)
	case known:
		t.assign(name, t.settingText(e))
	case name == "names":
		t.assign("collation_connection", collationFor(t.settingText(e), namesCollation(t.text), ""))
		t.assign("character_set_client", t.settingText(e))
	case name == "time_zone" && (toDefault || strings.EqualFold(t.settingText(e), "system")):
		t.exec("RESET TimeZone")
	case name == "time_zone":
		t.exec("SET TimeZone = " + quote(zoneName(t.settingText(e))))
	case toDefault:
		t.exec("RESET " + quoteName(name))
	default:
		t.exec("SET " + quoteName(name) + " = " + quote(t.settingText(e)))
	}
}

// namesCollation finds the COLLATE of SET NAMES, which the parser drops.
func namesCollation(statement string) string {
	for l := (lexer{text: statement}); l.peek().kind != endToken; {
		if l.next().is("names") && l.next().kind != endToken && l.next().is("collate") {
			return l.next().text
		}
	}
	return ""
}

// settingText returns the value that SET gives, in which a bare word is a string.
func (t *translation) settingText(e sqlparser.Expr) string {
	if word, ok := e.(*sqlparser.ColName); ok {
		return word.Name.String()
	}
	return t.evaluate(t.rootScope().expr(e).asTextUnlessLiteral()).literal.text
}

func (v value) asTextUnlessLiteral() value {
	if v.literal != nil {
		return v
	}
	return v.text()
}

// evaluate computes a value now, and returns it as a user variable holds it.
func (t *translation) evaluate(v value) value {
	if v.literal != nil {
		return v
	}
	if v = v.plain(); !v.class.isNumber() {
		v = v.text()
	}
	text, valid, err := t.host.Value("SELECT " + v.sql)
	switch check(err); {
	case !valid:
		return null
	case v.class == textClass:
		return literal{stringLiteral, text}.value(v.Collation)
	case v.class == doubleClass && !strings.Contains(text, "e"):
		text += "e0"
	}
	return numberOf(text)
}

func (s *scope) variable(n *sqlparser.Variable) value {
	name := n.Name.Lowered()
	if n.Scope == sqlparser.VariableScope {
		refuseIf(s.variables == nil, "a variable in a view")
		if v, ok := s.variables[name]; ok {
			return v
		}
		return null
	}
	text, known := s.system[name]
	switch {
	case name == "time_zone":
		text = offsetZone.ReplaceAllString(s.host.Setting("TimeZone"), "$1")
	case name == "sql_dialect":
		text = s.host.Setting(name)
	case !known:
		refuse("the system variable %s", name)
	case plainNumber.MatchString(text):
		return numberOf(text)
	}
	return literal{stringLiteral, text}.value(s.collation)
}

var zoneOffset, offsetZone = regexp.MustCompile(`^[-+]\d\d?:\d\d$`), regexp.MustCompile(`^<([-+]\d\d?:\d\d)>.*`)

// zoneName spells an offset as POSIX does, which counts westwards.
func zoneName(zone string) string {
	if !zoneOffset.MatchString(zone) {
		return zone
	}
	westwards := "+"
	if zone[0] == '+' {
		westwards = "-"
	}
	return "<" + zone + ">" + westwards + zone[1:]
}

package mysql

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"vitess.io/vitess/go/vt/sqlparser"

	"github.com/tutti-sql/tutti/column/datetime"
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
}

var systemDefaults = map[string]string{
	"autocommit": "1", "foreign_key_checks": "1", "unique_checks": "1", "group_concat_max_len": "1024",
	"character_set_client": "utf8mb4", "collation_connection": defaultCollation,
	"sql_mode": "ONLY_FULL_GROUP_BY,STRICT_TRANS_TABLES,NO_ZERO_IN_DATE,NO_ZERO_DATE," +
		"ERROR_FOR_DIVISION_BY_ZERO,NO_ENGINE_SUBSTITUTION",
	// These have no effect.
	"character_set_results": "utf8mb4", "sql_notes": "1", "sql_log_bin": "1", "sql_quote_show_create": "1",
	"note_verbosity": "",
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

// set computes all the values before it assigns any, as MySQL does.
func (t *translation) set(n *sqlparser.Set) {
	committed := t.autocommit
	assignments := each(n.Exprs, func(e *sqlparser.SetExpr) func() {
		name := e.Var.Name.Lowered()
		switch e.Var.Scope {
		case sqlparser.VariableScope:
			v := t.evaluate(t.rootScope().expr(e.Expr))
			return func() { t.variables[name] = v }
		case sqlparser.NoScope, sqlparser.SessionScope:
		default:
			refuseNode(n)
		}
		if _, ok := e.Expr.(*sqlparser.Default); ok {
			return func() { t.resetSystem(name) }
		}
		text := t.settingText(e.Expr)
		return func() { t.setSystem(name, text) }
	})
	for _, assign := range assignments {
		assign()
	}
	if t.autocommit && !committed {
		t.endBlock("COMMIT")
	}
	t.finishPostponed()
}

func (t *translation) resetSystem(name string) {
	switch initial, known := systemDefaults[name]; {
	case known:
		t.assign(name, initial)
	case name == "time_zone":
		t.execLasting("RESET TimeZone")
	default:
		t.execLasting("RESET " + quoteName(name))
	}
}

func (t *translation) setSystem(name, text string) {
	switch _, known := systemDefaults[name]; {
	case known:
		t.assign(name, text)
	case name == "names":
		t.assign("collation_connection", collationFor(text, namesCollation(t.text), ""))
		t.assign("character_set_client", text)
	case name == "time_zone" && strings.EqualFold(text, "system"):
		t.resetSystem(name)
	case name == "time_zone":
		t.execLasting("SET TimeZone = " + quote(zoneName(text)))
	default:
		t.execLasting("SET " + quoteName(name) + " = " + quote(text))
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
	if v.literal != nil && v.class != decimalClass {
		v.truth = false
		return v
	}
	if v = v.plain(); !v.class.isNumber() {
		v = v.text()
	}
	text, valid, err := t.host.Value(resolveMarks("SELECT " + cmp.Or(v.ownScale, v.sql)))
	check(err)
	switch {
	case !valid:
		return null
	case v.class == textClass:
		return literal{stringLiteral, text}.value(v.Collation)
	case v.class == decimalClass: // its type has the greatest scale, whatever its digits
		_, fraction, _ := strings.Cut(text, ".")
		v = decimal(cast(quote(text), "numeric"), maxScale, len(fraction))
		v.ownScale, v.literal = v.sql, &literal{numberLiteral, text}
		return v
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

var zoneOffset, offsetZone = regexp.MustCompile(`^[-+]\d\d?:[0-5]\d$`), regexp.MustCompile(`^<([-+]\d\d?:\d\d)>.*`)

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

// knownZone is zoneName for a zone that MySQL must know too.
func knownZone(zone string) string {
	offset, err := time.ParseDuration(strings.Replace(zone, ":", "h", 1) + "m")
	isOffset := err == nil && zoneOffset.MatchString(zone) && offset > -14*time.Hour && offset <= 14*time.Hour
	if !isOffset && !datetime.IsDatabaseZone(zone) {
		failWith(sqlerr.InvalidParameterValue, "time zone %q not recognized", zone)
	}
	return zoneName(zone)
}

package randomsql

// A form is SQL with holes in braces. A hole names a type or a pool. The forms here are those
// that the function table does not list: syntax, mixed types, and guards against errors.

// safeForms cannot fail on the values that tables hold.
var safeForms = map[*sqlType][]string{
	boolean: {
		"({text} LIKE {like})", "({varchar} NOT LIKE {like})", "({bpchar} LIKE {like})", "({text} ILIKE {like})",
		"({text} ~ {regexp})", "({text} !~* {regexp})", "({text} SIMILAR TO {similar})",
		"({int4} = ANY ({int4[]}::int4[]))", "({int4} <> ALL ({int4[]}::int4[]))", "({int8} < ANY ({int4[]}::int4[]))",
		"({text} = ANY ({text[]}::text[]))",
	},
	smallint: {"({int2} % {divisor}::int2)", "({int4} % 100)::int2"},
	integer: {
		"({int4} % {divisor})", "({int4} / {divisor})", "({int2} + {small})", "({int4} / 2 - {int2})",
		"({int2}::int4 * {int2})",
		"({int8} % {divisor})::int4", "({int4} % 1000 + {small})", "(- ({int4} / 2))", "position({text} IN {text})",
		"length({bpchar})", "({int4[]})[{int4}]", "(CASE {int4} WHEN {small} THEN {int4} WHEN {int4} THEN {small} END)",
	},
	bigint: {
		"({int4}::int8 + {int4})", "({int4} - {int4}::int8)", "({int4}::int8 * {int4})", "({int8} / {divisor})",
		"({int8} % {divisor})",
		"({int4}::int8 / nullif({int4}, 0))", "({int8} % nullif({int2}, 0))", "({int8} / 2 + {small})",
		"abs({int4}::int8)",
	},
	numeric: {
		"({numeric} + {numeric})", "({numeric} - {numeric})", "({numeric} * {numeric})", "({numeric} + {int8})",
		"({int4} * {numeric})",
		"({numeric} / {divisor})", "({numeric} / nullif({numeric}, 0))", "({numeric} % nullif({numeric}, 0))",
		"({int8} / 3.0)",
		"round({numeric}, {small})", "round({numeric})", "floor({numeric})", "ceil({numeric})",
		"trunc({numeric}, {small})",
		"({numeric} * (1 - {numeric}))", "{int4}::numeric(12,2)", "{int8}::numeric(25,3)", "sqrt(abs({numeric}))",
		"extract({dateField} FROM {date})", "extract({field} FROM {timestamp})", "extract({field} FROM {timestamptz})",
	},
	float8: {
		"({float8} + {float8})", "({float8} - {int4})", "({float8} / {divisor})", "({float4} * {int2})",
		"sqrt(abs({float8}))",
	},
	float4: {"({float4} + {float4})", "({float4} - {float4})"},
	text: {
		"({text} || {text})", "({bpchar} || {varchar})", "({text} || {int4})", "concat({any}, {any})",
		"concat_ws({text}, {any}, {any})",
		"{any}::text", "substring({text} FROM {small} FOR {count})", "trim(BOTH {text} FROM {text})",
		"upper({bpchar})", "right({text}, {int2})",
		"replace({text}, {text}, {text})", "lpad({text}, {small})", "split_part({text}, {text}, {divisor})",
		"array_to_string({int4[]}, {text})", "({text[]})[{small}]", "ROW({any}, {any})::text",
		"({jsonb} ->> {key})", "json_build_array({any}, {any})::text", "({jsonb}::json -> {key})::text",
		"to_char({timestamp}, {momentPicture})", "to_char({int4}, {numberPicture})",
		"to_char({numeric}, {numberPicture})",
	},
	varchar: {"{text}::varchar(3)", "{bpchar}::varchar(8)"},
	char:    {"{text}::char(3)", "{bpchar}::char(9)", "{varchar}::char"},
	date: {
		"({date} + {small})", "({date} - {int2})", "(DATE '2000-01-01' + {int4} % 1000)", "{timestamp}::date",
		"{timestamptz}::date",
	},
	timestamp: {
		"({date} + {span})", "({timestamp} - {span})", "date_trunc({unit}, {timestamp})", "({date} + {time})",
		"({timestamptz} AT TIME ZONE {zone})",
	},
	timestamptz: {
		"({timestamptz} + {span})", "date_trunc({unit}, {timestamptz})", "({timestamp} AT TIME ZONE {zone})",
		"({timestamp} AT TIME ZONE {offset})",
	},
	clock:      {"({time} + {span})"},
	zonedClock: {"({timetz} AT TIME ZONE {offset})", "({timetz} - {span})"},
	interval: {
		"({interval} + {span})", "(- {interval})", "({timestamp} - TIMESTAMP '2000-01-01')", "({span} * {small})",
	},
	integerArray: {
		"ARRAY[{int4}, {int4}]", "({int4[]} || {int4})", "({int4[]} || {int4[]})", "({int4[]})[{small}:{small}]",
	},
	jsonb: {
		"to_jsonb({any})", "jsonb_build_object('a', {any}, 'b', {any})", "({jsonb} -> {key})", "({jsonb} || {jsonb})",
		"to_json({any})::jsonb",
	},
	textArray: {"ARRAY[{text}]", "({text} || {text[]})"},
}

// riskyForms fail on some values.
var riskyForms = map[*sqlType][]string{
	boolean: {"({text} LIKE {text} ESCAPE 'a')"},
	integer: {"({int2} * {int4})", "({int4} / {int2})"},
	bigint:  {"({int4} + {int8})", "({int8} * {int2})", "({int8} / {int4})"},
	numeric: {
		"nullif({numeric}, 'NaN')::numeric(6,2)", "nullif({numeric}, 'NaN')::numeric(18,6)", "{numeric}::numeric(4,-2)",
		"{float8}::numeric(30,5)", "{int8}::numeric(10,1)", "{text}::numeric(20,1)", "({int4} / {numeric})",
		"({numeric} ^ {small})", "({moderate} ^ {moderate})",
		"exp({moderate})", "ln({numeric})", "log({numeric})", "log({moderate}, {numeric})",
	},
	float8:    {"({float8} * {numeric})", "({int8} / {float4})"},
	timestamp: {"{timestamp}::timestamp(1)"},
	clock:     {"{time}::time(0)"},
	interval:  {"{interval}::interval(2)", "({interval} * {int4})"},
}

// pools hold the arguments that must be of a certain shape, or small.
var pools = map[string][]string{
	"small":     values("1|0|2|3|5|(-1)|(-2)|10"),
	"count":     values("1|0|2|3|20"),
	"divisor":   values("2|3|7|10|(-3)"),
	"moderate":  values("2.0|0.5|0.0|(-1.0)|(-2.5)|10.0|1.0001|37.125|0.001|'NaN'::numeric|'Infinity'::numeric"),
	"span":      quoted("::interval", "1 day|1 mon|-1 year|36 hours|1 mon -1 day|0.5 seconds"),
	"offset":    quoted("::interval", "0|5:30|-8 hours"),
	"like":      quoted("", `a%|%b|%a%|_|%|a_%|ab%a|%a%b%||a\%b|%é|a |A%|%prefix _|__%`),
	"similar":   quoted("", `a%|(ab)*_|[a-c]+|%[0-9]|_{2,}`),
	"regexp":    quoted("::text", `a|^a|b$|^(ab)+|[0-9]+|\s|\w\W|a.*b|^$|[[:upper:]]|(a)(b)?|.{3}|a*?b|x*`),
	"flags":     quoted("::text", "i|g|gi|c"),
	"dateField": values("year|month|day|dow|doy|quarter|week|isoyear|isodow|epoch|century|decade"),
	"field":     values("year|month|day|hour|minute|second|dow|week|epoch|milliseconds"),
	"unit":      quoted("::text", "day|month|year|hour|week|quarter|second|decade"),
	"anyUnit": quoted("::text",
		"day|month|year|hour|minute|week|quarter|second|decade|century|millennium|epoch|dow|doy|isoyear|"+
			"milliseconds|microseconds|timezone|timezone_hour|nonsense"),
	"zone":     quoted("::text", "UTC|America/New_York|Asia/Kolkata|Australia/Lord_Howe|EST|UTC+3"),
	"key":      quoted("", "a|b|aa"),
	"encoding": quoted("::text", "hex|base64|escape"),
	"momentPicture": quoted("",
		"YYYY-MM-DD HH24:MI:SS.US|FMDay, DD Mon YY|IYYY IW ID|HH12:MI am Q DDD|J CC BC|DDth RM W WW"),
	"numberPicture": quoted("", "999|FM9,990.00|S0999.9|999MI|9.99PR|FM999999999999.999"),
	"format":        quoted("::text", "%s|%s and %L|%I|%5s%-5s!|%2$s %1$s|100%%|%z"),
}

func quoted(cast, list string) []string {
	return mapped(values(list), func(value string) string { return quote(value) + cast })
}

package remote

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// Rules has the options that one kind of object takes, each with the check of its value.
type Rules map[string]func(catalog.Option) error

// The options are postgres_fdw's. Those that tune its planner and its batches are
// checked and kept, so that its scripts and dumps load, but nothing reads them.
var (
	ServerRules = Rules{
		"host": anyText, "port": anyText, "dbname": anyText, "connect_timeout": count(0), "application_name": anyText,
		"options":     anyText,
		"sslmode":     oneOf("disable", "allow", "prefer", "require", "verify-ca", "verify-full"),
		"sslrootcert": anyText, "sslcert": anyText, "sslkey": anyText,
		"channel_binding":      oneOf("disable", "prefer", "require"),
		"target_session_attrs": oneOf("any", "read-write", "read-only", "primary", "standby", "prefer-standby"),
		"updatable":            boolean, "truncatable": boolean, "keep_connections": boolean,

		"fetch_size": count(1), "batch_size": count(1), "use_remote_estimate": boolean, "async_capable": boolean,
		"fdw_startup_cost": cost, "fdw_tuple_cost": cost, "extensions": anyText, "parallel_commit": boolean,
		"parallel_abort":   boolean,
		"analyze_sampling": sampling,
	}
	MappingRules = Rules{
		"user": anyText, "password": anyText, "password_required": boolean, "sslcert": anyText, "sslkey": anyText,
		"sslpassword": anyText,
	}
	TableRules = Rules{
		"schema_name": anyText, "table_name": anyText, "updatable": boolean, "truncatable": boolean,

		"fetch_size": count(1), "batch_size": count(1), "use_remote_estimate": boolean, "async_capable": boolean,
		"analyze_sampling": sampling,
	}
	ColumnRules = Rules{"column_name": anyText}
	ImportRules = Rules{
		"import_collate": boolean, "import_default": boolean, "import_generated": boolean, "import_not_null": boolean,
	}
)

var sampling = oneOf("off", "auto", "random", "system", "bernoulli")

// Check refuses an unknown option or a bad value. It quotes no value that may be secret.
func (r Rules) Check(options catalog.Options) error {
	for _, o := range options {
		check := r[o.Name]
		if check == nil {
			return sqlerr.New(sqlerr.InvalidOptionName, `invalid option "%s"`, o.Name).
				WithHint("Valid options in this context are: %s", strings.Join(slices.Sorted(maps.Keys(r)), ", "))
		}
		if err := check(o); err != nil {
			return err
		}
	}
	return nil
}

// Flag returns a Boolean option from the first list that has it.
func Flag(name string, unset bool, lists ...catalog.Options) bool {
	for _, options := range lists {
		if value, err := format.ParseValue(column.Bool.Type(), options.Get(name)); err == nil {
			return value.Word != 0
		}
	}
	return unset
}

func anyText(catalog.Option) error { return nil }

func boolean(o catalog.Option) error {
	if !slices.Contains([]string{"true", "false", "on", "off"}, strings.ToLower(o.Value)) {
		return sqlerr.New(sqlerr.SyntaxError, "%s requires a Boolean value", o.Name)
	}
	return nil
}

func oneOf(values ...string) func(catalog.Option) error {
	return func(o catalog.Option) error {
		if !slices.Contains(values, o.Value) {
			return errValue("string", o).WithHint("Valid values are: %s", strings.Join(values, ", "))
		}
		return nil
	}
}

func count(least int64) func(catalog.Option) error {
	return func(o catalog.Option) error {
		if n, err := strconv.ParseInt(strings.TrimSpace(o.Value), 10, 32); err != nil || n < least {
			return errValue("integer", o)
		}
		return nil
	}
}

func cost(o catalog.Option) error {
	if n, err := strconv.ParseFloat(strings.TrimSpace(o.Value), 64); err != nil || n < 0 {
		return errValue("floating point", o)
	}
	return nil
}

func errValue(kind string, o catalog.Option) *sqlerr.Error {
	return sqlerr.New(sqlerr.InvalidParameterValue, `invalid value for %s option "%s": %s`, kind, o.Name, o.Value)
}

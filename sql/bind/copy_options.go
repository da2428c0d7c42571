package bind

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/connector"
	"github.com/tutti-sql/tutti/connector/delimited"
	"github.com/tutti-sql/tutti/sql/parse"
)

var copyOptionNames = strings.Fields(`default delimiter encoding escape force_not_null force_null force_quote
	format freeze header log_verbosity null on_error quote reject_limit compression reject_table`)

// copyOptions turns COPY's options into a format. The grammar gives the old syntax the new one's form.
type copyOptions struct {
	*binder
	given   map[string]parse.Option
	loading bool
	// table is nil when a query is copied. names are the copied columns.
	table  *catalog.Table
	names  []string
	format delimited.Format
	// path is empty for STDIN and STDOUT.
	path string
	file CopyFile
}

func (b commandBinder) copyFormat(
	n *pg.CopyStmt, table *catalog.Table, names []string,
) (delimited.Format, CopyFile, error) {
	c := &copyOptions{
		binder: b.binder, given: map[string]parse.Option{}, loading: n.IsFrom, path: n.Filename, table: table,
		names: names,
	}
	for _, o := range parse.OptionList(n.Options) {
		if _, repeated := c.given[o.Name]; repeated {
			return c.format, c.file, b.errorAt(o.At, sqlerr.SyntaxError, "conflicting or redundant options")
		}
		if !slices.Contains(copyOptionNames, o.Name) {
			return c.format, c.file, b.errorAt(o.At, sqlerr.SyntaxError, `option "%s" not recognized`, o.Name)
		}
		if o.Name != "header" && o.Name != "freeze" {
			if _, err := o.RequiredText(); err != nil {
				return c.format, c.file, err
			}
		}
		c.given[o.Name] = o
	}
	for _, step := range []func() error{
		c.chooseFormat, c.checkOthers, c.setFile, c.setHeader, c.setCharacters, c.checkCharacters, c.setForced,
	} {
		if err := step(); err != nil {
			return c.format, c.file, err
		}
	}
	return c.format, c.file, nil
}

// text returns an option's value, or its default.
func (c *copyOptions) text(name, otherwise string) string {
	if o, ok := c.given[name]; ok {
		return o.Text()
	}
	return otherwise
}

func (c *copyOptions) chooseFormat() error {
	switch name := c.text("format", "text"); name {
	case "text":
		c.format = delimited.TextFormat()
	case "csv":
		c.format = delimited.CSVFormat()
	case "json", parse.CopyJSON:
		c.format, c.file.Kind = delimited.TextFormat(), connector.JSON
	case "parquet":
		c.format, c.file.Kind = delimited.TextFormat(), connector.Parquet
	case "binary":
		c.format = delimited.TextFormat()
		c.format.Binary = true
		for _, name := range []string{"delimiter", "null", "default"} {
			if _, ok := c.given[name]; ok {
				return sqlerr.New(sqlerr.SyntaxError, "cannot specify %s in BINARY mode", strings.ToUpper(name))
			}
		}
	default:
		return c.errorAt(c.given["format"].At, sqlerr.InvalidParameterValue, `COPY format "%s" not recognized`, name)
	}
	for _, name := range []string{"quote", "escape", "force_quote", "force_not_null", "force_null"} {
		if _, ok := c.given[name]; ok && !c.format.CSV {
			return sqlerr.New(sqlerr.FeatureNotSupported, "COPY %s requires CSV mode", strings.ToUpper(name))
		}
	}
	return nil
}

// checkOthers checks the options that the format has no place for. FREEZE changes nothing here.
func (c *copyOptions) checkOthers() error {
	if o, ok := c.given["freeze"]; ok {
		freeze, err := o.Boolean()
		if err != nil {
			return err
		}
		if freeze && !c.loading {
			return sqlerr.InvalidValue("COPY FREEZE cannot be used with COPY TO")
		}
	}
	_, hasDefault := c.given["default"]
	return sqlerr.UnsupportedIf(hasDefault, "COPY DEFAULT")
}

func (c *copyOptions) setHeader() error {
	o, ok := c.given["header"]
	if !ok {
		return nil
	}
	if strings.EqualFold(o.Text(), "match") {
		c.format.Header = delimited.MatchHeader
		if !c.loading {
			return sqlerr.New(sqlerr.FeatureNotSupported, `cannot use "%s" with HEADER in COPY TO`, o.Text())
		}
		return nil
	}
	on, err := o.Boolean()
	if err != nil {
		return sqlerr.New(sqlerr.SyntaxError, `header requires a Boolean value or "match"`)
	}
	if on {
		c.format.Header = delimited.WithHeader
	}
	return nil
}

func (c *copyOptions) setCharacters() error {
	f := &c.format
	if f.Binary && f.Header != delimited.NoHeader {
		return sqlerr.New(sqlerr.FeatureNotSupported, "cannot specify HEADER in BINARY mode")
	}
	f.Null = c.text("null", f.Null)
	for _, character := range []struct {
		name             string
		place, otherwise *byte
	}{{"delimiter", &f.Delimiter, &f.Delimiter}, {"quote", &f.Quote, &f.Quote}, {"escape", &f.Escape, &f.Quote}} {
		text := c.text(character.name, string(*character.otherwise))
		if len(text) != 1 {
			return sqlerr.New(sqlerr.FeatureNotSupported, "COPY %s must be a single one-byte character", character.name)
		}
		*character.place = text[0]
	}
	return nil
}

func (c *copyOptions) checkCharacters() error {
	const partOfEscapes = `\.abcdefghijklmnopqrstuvwxyz0123456789`
	switch f := c.format; {
	case f.Delimiter == '\r' || f.Delimiter == '\n':
		return sqlerr.InvalidValue("COPY delimiter cannot be newline or carriage return")
	case strings.ContainsAny(f.Null, "\r\n"):
		return sqlerr.InvalidValue("COPY null representation cannot use newline or carriage return")
	case !f.CSV && strings.IndexByte(partOfEscapes, f.Delimiter) >= 0:
		return sqlerr.InvalidValue(`COPY delimiter cannot be "%c"`, f.Delimiter)
	case f.CSV && f.Delimiter == f.Quote:
		return sqlerr.InvalidValue("COPY delimiter and quote must be different")
	case strings.IndexByte(f.Null, f.Delimiter) >= 0:
		return sqlerr.InvalidValue("COPY delimiter character must not appear in the NULL specification")
	case f.CSV && strings.IndexByte(f.Null, f.Quote) >= 0:
		return sqlerr.InvalidValue("CSV quote character must not appear in the NULL specification")
	}
	return nil
}

func (c *copyOptions) setForced() (err error) {
	if c.format.ForceQuote, err = c.forced("force_quote", false); err != nil {
		return err
	}
	if c.format.ForceNotNull, err = c.forced("force_not_null", true); err != nil {
		return err
	}
	c.format.ForceNull, err = c.forced("force_null", true)
	return err
}

// forced returns a flag for each copied column that says whether an option lists it.
func (c *copyOptions) forced(name string, forLoading bool) ([]bool, error) {
	o, ok := c.given[name]
	upper := strings.ToUpper(name)
	switch {
	case !ok:
		return nil, nil
	case c.loading && !forLoading:
		return nil, sqlerr.New(sqlerr.FeatureNotSupported, "COPY %s cannot be used with COPY FROM", upper)
	case forLoading && !c.loading:
		return nil, sqlerr.InvalidValue("COPY %s cannot be used with COPY TO", upper)
	case o.Value.GetAStar() != nil:
		return slices.Repeat([]bool{true}, len(c.names)), nil
	case o.Value.GetList() == nil:
		return nil, c.errorAt(o.At, sqlerr.InvalidParameterValue,
			`argument to option "%s" must be a list of column names`, name)
	}
	flags := make([]bool, len(c.names))
	for _, listed := range parse.Identifiers(o.Value.GetList().Items) {
		i := slices.Index(c.names, listed)
		switch {
		case i >= 0:
			flags[i] = true
		case c.table == nil:
			return nil, sqlerr.New(sqlerr.UndefinedColumn, `column "%s" does not exist`, listed)
		default:
			if _, err := catalog.FindColumn(c.table, listed); err != nil {
				return nil, err
			}
			return nil, sqlerr.New(sqlerr.InvalidColumnReference, `%s column "%s" not referenced by COPY`,
				upper, listed)
		}
	}
	return flags, nil
}

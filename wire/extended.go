package wire

import (
	"context"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/datetime"
	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/session"
)

// The objects that Describe and Close can name.
const (
	statementObject = 'S'
	portalObject    = 'P'
)

// portal is a bound statement, and the form in which the client wants its rows.
type portal struct {
	*session.Portal
	results results
}

// formats is the format codes of parameters or columns: none for text throughout,
// one for all, or one for each.
type formats []int16

func (f formats) code(i int) int16 {
	switch len(f) {
	case 0:
		return pgproto3.TextFormat
	case 1:
		return f[0]
	}
	return f[i]
}

func (f formats) fits(n int) bool { return len(f) <= 1 || len(f) == n }

func (f formats) check() error {
	for _, code := range f {
		if code != pgproto3.TextFormat && code != pgproto3.BinaryFormat {
			return sqlerr.New(sqlerr.InvalidParameterValue, "unsupported format code: %d", code)
		}
	}
	return nil
}

func (c *conn) parse(ctx context.Context) error {
	var message pgproto3.Parse
	if err := c.in.decode(&message, maxMessageBytes); err != nil {
		return err
	}
	types := make([]column.Type, len(message.ParameterOIDs))
	for i, oid := range message.ParameterOIDs {
		var known bool
		if types[i], known = c.session.TypeOf(oid); !known && oid != 0 {
			return sqlerr.Unsupported("the type of parameter $%d, with OID %d,", i+1, oid)
		}
	}
	ctx, done := c.cancelable(ctx)
	defer done()
	if err := c.session.Prepare(ctx, message.Name, message.Query, types); err != nil {
		return err
	}
	c.out.send(&pgproto3.ParseComplete{})
	return nil
}

func (c *conn) bind(ctx context.Context) error {
	var message pgproto3.Bind
	if err := c.in.decode(&message, maxMessageBytes); err != nil {
		return err
	}
	prepared, err := c.session.Prepared(message.PreparedStatement)
	if err != nil {
		return err
	}
	name := message.DestinationPortal
	if p := c.portals[name]; p != nil && !p.Closed() && name != "" {
		return sqlerr.New(sqlerr.DuplicateCursor, "cursor %q already exists", name)
	}
	c.closePortal(name)

	values, err := parameterValues(&message, c.session.CurrentTypes(prepared.ParamTypes), c.session.Style())
	if err != nil {
		return err
	}
	resultFormats := formats(message.ResultFormatCodes)
	if err := resultFormats.check(); err != nil {
		return err
	}
	if prepared.Columns != nil && !resultFormats.fits(len(prepared.Columns)) {
		return violation("bind message has %d result formats but query has %d columns", len(resultFormats),
			len(prepared.Columns))
	}
	ctx, done := c.cancelable(ctx)
	defer done()
	bound, err := c.session.Bind(ctx, prepared, values)
	if err != nil {
		return err
	}
	bound.Name = name
	c.portals[name] = &portal{Portal: bound, results: results{conn: c, formats: resultFormats}}
	c.out.send(&pgproto3.BindComplete{})
	return nil
}

func parameterValues(message *pgproto3.Bind, types []column.Type, style *datetime.Style) ([]column.Value, error) {
	codes := formats(message.ParameterFormatCodes)
	if !codes.fits(len(message.Parameters)) {
		return nil, violation("bind message has %d parameter formats but %d parameters", len(codes),
			len(message.Parameters))
	}
	if len(message.Parameters) != len(types) {
		return nil, violation("bind message supplies %d parameters, but prepared statement %q requires %d",
			len(message.Parameters), message.PreparedStatement, len(types))
	}
	if err := codes.check(); err != nil {
		return nil, err
	}
	values := make([]column.Value, len(types))
	var raw, parsed column.Vector
	for i, bytes := range message.Parameters {
		if bytes == nil {
			values[i] = column.Null
			continue
		}
		raw.Reset(column.Text.Type(), 1)
		raw.SetBytes(0, bytes)
		var err error
		if codes.code(i) == pgproto3.BinaryFormat {
			_, err = format.ParseBinary(types[i], &raw, &parsed)
		} else {
			_, err = format.ParseText(types[i], style, &raw, &parsed)
		}
		if err != nil {
			return nil, sqlerr.From(err).Within("parameter $%d", i+1)
		}
		values[i] = parsed.Value(0)
	}
	return values, nil
}

func (c *conn) describe() error {
	var message pgproto3.Describe
	if err := c.in.decode(&message, maxMessageBytes); err != nil {
		return err
	}
	switch message.ObjectType {
	case statementObject:
		prepared, err := c.session.Prepared(message.Name)
		if err != nil {
			return err
		}
		oids := make([]uint32, len(prepared.ParamTypes))
		for i, t := range prepared.ParamTypes {
			oids[i] = t.OID()
		}
		c.out.send(&pgproto3.ParameterDescription{ParameterOIDs: oids})
		c.out.send(description(prepared.Columns, nil))
	case portalObject:
		p, err := c.portal(message.Name)
		if columns, declared := c.session.DescribeCursor(message.Name); declared && err != nil {
			c.out.send(description(columns, nil))
			return nil
		}
		if err != nil {
			return err
		}
		c.out.send(description(p.Columns, p.results.formats))
	default:
		return violation("invalid DESCRIBE message subtype %d", message.ObjectType)
	}
	return nil
}

func (c *conn) execute(ctx context.Context) error {
	var message pgproto3.Execute
	if err := c.in.decode(&message, maxMessageBytes); err != nil {
		return err
	}
	p, err := c.portal(message.Portal)
	if err != nil {
		return err
	}
	ctx, done := c.cancelable(ctx)
	defer done()
	limit := max(int(int32(message.MaxRows)), 0)
	suspended, err := p.Execute(ctx, limit, &p.results)
	if suspended {
		c.out.send(&pgproto3.PortalSuspended{})
	}
	return err
}

func (c *conn) close() error {
	var message pgproto3.Close
	if err := c.in.decode(&message, maxMessageBytes); err != nil {
		return err
	}
	switch message.ObjectType {
	case statementObject:
		c.session.Deallocate(message.Name)
	case portalObject:
		c.closePortal(message.Name)
	default:
		return violation("invalid CLOSE message subtype %d", message.ObjectType)
	}
	c.out.send(&pgproto3.CloseComplete{})
	return nil
}

func (c *conn) portal(name string) (*portal, error) {
	if p := c.portals[name]; p != nil && !p.Closed() {
		return p, nil
	}
	return nil, sqlerr.New(sqlerr.InvalidCursorName, "portal %q does not exist", name)
}

func (c *conn) closePortal(name string) {
	if p := c.portals[name]; p != nil {
		p.Close()
		delete(c.portals, name)
	}
}

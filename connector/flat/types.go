package flat

import (
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/datetime"
	"github.com/tutti-sql/tutti/connector"
)

// evidence is what all the columns of a file set show of its ways.
type evidence struct {
	*connector.Request
	traits traits
	// commas says that commas part the fields, which makes a point a decimal point.
	commas bool
}

// inferType gives a field its type, unless that is declared, and says how its values are written.
func (e *evidence) inferType(f *connector.Field, p *profile) (err error) {
	f.Distinct = p.sample.distinct()
	class := p.class()
	if f.Type.Kind != column.Unknown {
		class = classOfType(f.Type)
	}
	found := column.Text.Type()
	switch class {
	case isBool:
		found = column.Bool.Type()
	case isTime:
		found = column.Time.Type()
	case isDocument:
		found = column.JSONB.Type()
	case isNumber:
		f.DecimalComma, err = e.decimalComma(f, p)
		found = p.numberType(f.DecimalComma)
		f.Normalize = f.DecimalComma || p.traits&isGrouped != 0
		if f.Type.Kind == column.Unknown &&
			(f.DecimalComma && p.traits&needsPoint != 0 || !f.DecimalComma && p.traits&needsComma != 0) {
			found, class = column.Text.Type(), isText
		}
	case isDate:
		f.DateOrder, err = e.dateOrder(f.Name, p)
		found, f.Normalize = p.dateType(), e.DateFormat != ""
	}
	if f.Type.Kind == column.Unknown {
		f.Type, f.HasMissing = found, p.traits&isMissing != 0 && class != isText && class != isDocument
	}
	f.Normalize = class != isText && class != isDocument && (f.Normalize || p.traits&isUntidy != 0)
	return err
}

// class returns the one class that fits all the values.
func (p *profile) class() traits {
	class := p.traits & classes
	switch {
	case class&isDocument != 0:
		return isDocument
	case p.traits&(isOdd|isOrdinary) == isOdd:
		return isText
	case class&(class-1) != 0, class == 0, p.traits.has(needsPoint | needsComma), p.traits.has(dayFirst | monthFirst),
		p.traits.has(hasZone | lacksZone):
		return isText
	}
	return class
}

func (t traits) has(all traits) bool { return t&all == all }

func classOfType(t column.Type) traits {
	switch k := t.Kind; {
	case t.IsArray():
	case k.IsInteger(), k.IsFloat(), k == column.Numeric:
		return isNumber
	case k == column.Date, k == column.Timestamp, k == column.TimestampTZ:
		return isDate
	case k == column.Bool:
		return isBool
	case k == column.Time:
		return isTime
	}
	return isText
}

func (p *profile) dateType() column.Type {
	switch {
	case p.traits&hasZone != 0:
		return column.TimestampTZ.Type()
	case p.traits&hasClock != 0:
		return column.Timestamp.Type()
	}
	return column.Date.Type()
}

func (e *evidence) decimalComma(f *connector.Field, p *profile) (bool, error) {
	const needs = needsPoint | needsComma
	switch own, all := p.traits&needs, e.traits&needs; {
	case e.Decimal != 0:
		return e.Decimal == ',', nil
	case own == needsComma && f.Type.Kind == column.Unknown && (e.commas || all == needs) &&
		(p.traits|e.traits)&provesComma == 0:
		return false, p.doubt.ambiguous(f.Name, "it may be a number with a decimal comma, or text such as a list",
			"Read it as a number with decimal_mark => ',', or as text with decimal_mark => '.'.")
	case own != 0 || p.traits&(eitherPoint|eitherComma) == 0:
		return own == needsComma, nil
	case e.commas && all == needsComma && p.traits&eitherComma == 0: // the signs disagree
	case all == needsPoint || all == needsComma:
		return all == needsComma, nil
	case e.commas && p.traits&eitherComma == 0:
		return false, nil
	}
	return false, p.doubt.ambiguous(f.Name, "its mark may be a decimal mark or a thousands separator",
		"Say which is the decimal mark, with decimal_mark => '.' or decimal_mark => ','.")
}

func (e *evidence) dateOrder(name string, p *profile) (*datetime.Order, error) {
	const firsts = dayFirst | monthFirst
	order := p.traits & firsts
	if order == 0 {
		order = e.traits & firsts
	}
	switch {
	case e.DateFormat != "":
		return new(orderOf(e.DateFormat)), nil
	case order == dayFirst:
		return new(datetime.DMY), nil
	case order == monthFirst, p.traits&(sameFirst|eitherFirst) == sameFirst:
		return new(datetime.MDY), nil
	case p.traits&eitherFirst == 0:
		return nil, nil
	}
	return nil, p.doubt.ambiguous(name, "the day or the month may come first",
		"Say which, with date_format => 'DD/MM/YYYY' or date_format => 'MM/DD/YYYY'.")
}

func (at place) ambiguous(name, why, hint string) error {
	return connector.BadFormat(`"%s" in column "%s" is ambiguous: %s`, at.value, name, why).
		WithHint("%s", hint).Within(`file "%s", line %d`, at.path, at.line)
}

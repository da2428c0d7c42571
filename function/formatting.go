package function

import (
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/datetime"
	"github.com/tutti-sql/tutti/column/decimal"
	"github.com/tutti-sql/tutti/function/template"
)

func declareFormatting(t *table) {
	const printDoc = "Prints a value by a pattern."
	for _, typ := range takes(tTimestamp, tTimestampTZ, tInterval) {
		t.scalar("to_char", takes(typ, tText), tText, nil, printDoc).styled(newTimePrinter)
	}
	for _, typ := range takes(tInt4, tInt8, tFloat4, tFloat8, tNumeric) {
		t.scalar("to_char", takes(typ, tText), tText, nil, printDoc).stateful(byPattern(compilePrinter, printNumbers))
	}
	texts := takes(tText, tText)
	t.scalar("to_date", texts, tDate, nil, "Reads a date by a pattern.").
		styled(newTimeReader((*template.Time).ReadDate))
	t.scalar("to_timestamp", texts, tTimestampTZ, nil, "Reads a timestamp by a pattern.").
		styled(newTimeReader((*template.Time).ReadInstant))
	t.scalar("to_number", texts, tNumeric, nil,
		"Reads a number by a pattern.").stateful(byPattern(template.CompileNumber, readNumbers))
}

func compileTime(pattern string) (*template.Time, error) { return template.CompileTime(pattern), nil }

func compilePrinter(pattern string) (*template.NumberPrinter, error) {
	number, err := template.CompileNumber(pattern)
	if err != nil {
		return nil, err
	}
	return &template.NumberPrinter{Number: number}, nil
}

func newTimePrinter(style *datetime.Style) Kernel {
	return byPattern(compileTime,
		func(p *template.Time, args []*column.Vector, out *column.Vector, from, to int) error {
			return printTimes(style, p, args, out, from, to)
		})()
}

func printTimes(
	style *datetime.Style, pattern *template.Time, args []*column.Vector, out *column.Vector, from, to int,
) (err error) {
	in, empty := args[0], args[1].Text(from) == ""
	var zone *datetime.Zone
	if in.Type.Kind == column.TimestampTZ {
		zone = style.TimeZone()
	}
	for i := from; i < to && err == nil; i++ {
		start := len(out.Data)
		switch {
		case empty || infinityAt(in, i) != 0:
			out.SetNull(i)
			continue
		case in.Spans:
			out.Data, err = pattern.AppendInterval(out.Data, intervalAt(in, i))
		default:
			out.Data, err = pattern.AppendTimestamp(out.Data, in.Words[i], zone)
		}
		if err == nil {
			err = endSpan(out, i, start)
		}
	}
	return err
}

func printNumbers(
	printer *template.NumberPrinter, args []*column.Vector, out *column.Vector, from, to int,
) (err error) {
	const float4Digits, float8Digits = 6, 15
	for in, i := args[0], from; i < to && err == nil; i++ {
		start := len(out.Data)
		switch in.Type.Kind {
		case column.Numeric:
			out.Data = printer.AppendDecimal(out.Data, in.Numeric(i))
		case column.Float4:
			out.Data = printer.AppendFloat(out.Data, in.Floats()[i], float4Digits)
		case column.Float8:
			out.Data = printer.AppendFloat(out.Data, in.Floats()[i], float8Digits)
		default:
			out.Data = printer.AppendDecimal(out.Data, decimal.FromInt64(in.Words[i]))
		}
		err = endSpan(out, i, start)
	}
	return err
}

func newTimeReader(read func(*template.Time, string, *datetime.Style) (int64, error)) styledKernel {
	return func(style *datetime.Style) Kernel {
		return byPattern(compileTime,
			func(p *template.Time, args []*column.Vector, out *column.Vector, from, to int) (err error) {
				for i := from; i < to && err == nil; i++ {
					out.Words[i], err = read(p, args[0].Text(i), style)
				}
				return err
			})()
	}
}

func readNumbers(pattern *template.Number, args []*column.Vector, out *column.Vector, from, to int) error {
	for i := from; i < to; i++ {
		if args[1].Text(i) == "" {
			out.SetNull(i)
			continue
		}
		d, err := pattern.Read(args[0].Text(i))
		if err != nil {
			return err
		}
		out.SetNumeric(i, d)
	}
	return nil
}

package settings

import (
	"math"
	"strconv"
	"strings"

	"github.com/tutti-sql/tutti/column/datetime"
)

var dateOrders = map[string]datetime.Order{
	"mdy": datetime.MDY, "us": datetime.MDY, "noneuro": datetime.MDY, "noneuropean": datetime.MDY,
	"default": datetime.MDY,
	"dmy":     datetime.DMY, "euro": datetime.DMY, "european": datetime.DMY, "ymd": datetime.YMD,
}

func dateStyle(v *Values, name, value string) (string, error) {
	hasOrder := false
	for word := range strings.SplitSeq(strings.ToLower(value), ",") {
		word = strings.TrimSpace(word)
		switch order, isOrder := dateOrders[word]; {
		case isOrder && hasOrder && order != v.Style.Order:
			return "", invalid(name, value).WithDetail(`Conflicting "DateStyle" specifications.`)
		case isOrder:
			v.Style.Order, hasOrder = order, true
		case word == "sql", word == "postgres", word == "german":
			return "", refused(name, value)
		case word != "iso":
			return "", invalid(name, value)
		}
	}
	return "ISO, " + v.Style.Order.String(), nil
}

func intervalStyle(v *Values, i int) { v.Style.Intervals = datetime.IntervalStyle(i) }

// timeZone takes a zone's name, hours east of UTC, or INTERVAL 'offset'.
func timeZone(v *Values, name, value string) (string, error) {
	var ok bool
	if hours, err := strconv.ParseFloat(value, 64); err == nil && math.Abs(hours) < math.MaxInt16 {
		v.Style.Zone, ok = datetime.OffsetZone(int64(hours*3600) * datetime.MicrosPerSecond)
	} else if literal, found := strings.CutPrefix(strings.ToLower(value), "interval"); found {
		offset, err := datetime.ParseInterval(strings.Trim(literal, " '"))
		v.Style.Zone, ok = datetime.OffsetZone(offset.Micros)
		ok = ok && err == nil && offset.Months == 0 && offset.Days == 0
	} else {
		v.Style.Zone, ok = datetime.LoadZone(value)
	}
	if !ok {
		return "", invalid(name, value)
	}
	return v.Style.Zone.String(), nil
}

package datetime

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCalendarAgreesWithPackageTime(t *testing.T) {
	check := func(date int64) {
		want := time.Unix((date-UnixEpoch)*86400, 0).UTC()
		year, month, day := Civil(date)
		isoYear, week := ISOWeek(date)
		wantISOYear, wantWeek := want.ISOWeek()
		got := [...]int{int(year), int(month), int(day), int(isoYear), int(week), int(Weekday(date + 1))}
		if got != [...]int{want.Year(), int(want.Month()), want.Day(), wantISOYear, wantWeek, int(want.Weekday())} ||
			Date(year, month, day) != date {
			t.Fatalf("date %d is %v, but got %v", date, want, got)
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	for i := range int64(daysPerEra) {
		check(i - daysPerEra/2)
		check(JulianEpoch + random.Int64N(endDate-JulianEpoch))
	}
}

func TestOutputReadsBack(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 5000 {
		date := JulianEpoch + random.Int64N(endTimestampDate-JulianEpoch)>>(5*random.IntN(2))
		gotDate, err := ParseDate(string(AppendDate(nil, date)))
		require.NoError(t, err)
		require.Equal(t, date, gotDate)

		stamp := date*MicrosPerDay + random.Int64N(MicrosPerDay)
		gotStamp, err := new(Style).ParseTimestamp(string(AppendTimestamp(nil, stamp)))
		require.NoError(t, err)
		require.Equal(t, stamp, gotStamp)

		v := Interval{
			int64(random.Uint64()) >> random.IntN(64), int32(random.Uint32()) >> random.IntN(32),
			int32(random.Uint32()) >> random.IntN(32),
		}
		gotInterval, err := ParseInterval(string(AppendInterval(nil, v)))
		require.NoError(t, err)
		require.Equal(t, v, gotInterval)
	}
}

func TestPlainDateRefusesNearMisses(t *testing.T) {
	for _, s := range []string{
		"2001-02-29", "2001-13-01", "2001-00-01", "2001-01-00", "2001-04-31", "0000-01-01", "2001-01-0:",
		"2001/01-01", "20\xb01-01-01", "2001-17-01",
	} {
		_, ok := PlainDate((*[PlainDateBytes]byte)([]byte(s)))
		assert.False(t, ok, s)
	}
}

func TestIntervalFields(t *testing.T) {
	for _, c := range []struct {
		text        string
		first, last Unit
		want        string
	}{
		{"90", Day, Day, "90 days"},
		{"1.5", Year, Year, "1 year"},
		{"1-2", Year, Month, "1 year 2 mons"},
		{"1 2", Day, Hour, "1 day 02:00:00"},
		{"1 2:03:04", Day, Minute, "1 day 02:03:00"},
		{"2:03", Minute, Second, "00:02:03"},
		{"1 mon 40 days", Month, Month, "1 mon"},
	} {
		v, err := ParseIntervalFields(c.text, c.first, c.last)
		require.NoError(t, err, c.text)
		assert.Equal(t, c.want, string(AppendInterval(nil, v)), c.text)
	}
}

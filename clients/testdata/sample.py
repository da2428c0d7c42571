"""A table with a column of each type, and rows for it, for the Python drivers."""
import datetime as dt
import decimal
import uuid

COLUMNS = """k int PRIMARY KEY, big bigint, yes boolean, f float8, n numeric(12,3), s text, raw bytea,
    d date, t time, ts timestamp, tz timestamptz, span interval, id uuid, ints int[], words text[]"""
ROWS = [
    (1, 2**40, True, 0.1, decimal.Decimal("-12.345"), "it's é\t\\", b"\0\xff", dt.date(2024, 2, 29), dt.time(1, 2, 3, 4),
     dt.datetime(1999, 12, 31, 23, 59, 59, 5), dt.datetime(2024, 1, 1, tzinfo=dt.timezone(dt.timedelta(hours=2))),
     dt.timedelta(days=3, seconds=4), uuid.UUID(int=7), [1, None, 3], ["a", "b,c"]),
    (2,) + (None,) * 14,
]

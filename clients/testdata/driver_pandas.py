import pandas as pd
import sqlalchemy

frame = pd.DataFrame({
    "k": range(300), "price": [k / 4 if k % 7 else None for k in range(300)], "name": ["é%d" % (k % 5) for k in range(300)],
    "yes": [k % 2 == 0 for k in range(300)], "at": pd.date_range("2024-02-28", periods=300, freq="h"),
    "zoned": pd.date_range("2024-02-28", periods=300, freq="D", tz="Asia/Tokyo"),
})
engine = sqlalchemy.create_engine("postgresql+psycopg2://")
print(frame.to_sql("frame", engine))
print(frame.to_sql("frame", engine, if_exists="replace", index=False, method="multi", chunksize=100))
print(frame.to_sql("frame", engine, if_exists="append", index=False))

table = pd.read_sql_table("frame", engine).sort_values("k")
print(table.dtypes, table.to_csv(index=False))
query = sqlalchemy.text("SELECT name, date_trunc('week', at) AS week, avg(price) FROM frame WHERE k > :k GROUP BY 1, 2 ORDER BY 1, 2")
print(pd.read_sql(query, engine, params={"k": 10}).to_csv())
with engine.connect().execution_options(stream_results=True) as conn:
    print([len(part) for part in pd.read_sql("SELECT * FROM frame", conn, chunksize=250)])
with engine.begin() as conn:
    conn.exec_driver_sql("DROP TABLE frame")

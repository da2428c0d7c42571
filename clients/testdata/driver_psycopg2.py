import psycopg2

cursor = psycopg2.connect("").cursor()
cursor.execute("SELECT %s + 1, %s", (1, "a"))
print(cursor.fetchall())

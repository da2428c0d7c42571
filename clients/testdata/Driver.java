import java.io.*;
import java.math.BigDecimal;
import java.sql.*;
import java.time.*;
import java.util.Arrays;
import java.util.UUID;
import org.postgresql.PGConnection;

public class Driver {
    public static void main(String[] args) throws Exception {
        for (String options : new String[] {"", "prepareThreshold=-1&reWriteBatchedInserts=true&autosave=always"}) {
            var env = System.getenv();
            String url = "jdbc:postgresql://" + env.get("PGHOST") + ":" + env.get("PGPORT") + "/" + env.get("PGDATABASE") + "?" + options;
            try (Connection conn = DriverManager.getConnection(url, env.get("PGUSER"), env.get("PGPASSWORD"))) {
                conn.setAutoCommit(false);
                load(conn);
                read(conn);
                fail(conn);
            }
        }
    }

    static void load(Connection conn) throws Exception {
        conn.createStatement().execute("CREATE TEMP TABLE t (id serial, k int PRIMARY KEY, n numeric(9,2), f float8, yes boolean, "
            + "s varchar(20), raw bytea, d date, ts timestamp, tz timestamptz, u uuid, a int[])");
        PreparedStatement insert = conn.prepareStatement("INSERT INTO t (k, n, f, yes, s, raw, d, ts, tz, u, a) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
        for (int k = 0; k < 100; k++) {
            Object[] values = {k, BigDecimal.valueOf(k, 2), k / 8.0, k % 2 == 0, k % 2 == 0 ? null : "é" + k, new byte[] {0, -1}, LocalDate.of(2024, 2, 29),
                Timestamp.valueOf("2001-02-03 04:05:06.7"), OffsetDateTime.parse("2024-01-01T00:00+02:00"), new UUID(1, k), new int[] {k, 1}};
            for (int i = 0; i < values.length; i++) insert.setObject(i + 1, values[i]);
            insert.addBatch();
        }
        System.out.println(Arrays.stream(insert.executeBatch()).sum());
        PreparedStatement keyed = conn.prepareStatement("INSERT INTO t (k) VALUES (?)", new String[] {"id"});
        keyed.setInt(1, 100);
        keyed.executeUpdate();
        print(keyed.getGeneratedKeys());
        System.out.println(conn.unwrap(PGConnection.class).getCopyAPI().copyIn("COPY t (k, s) FROM STDIN CSV", new StringReader("101,a\n102,\n")));
        conn.commit();
    }

    static void read(Connection conn) throws Exception {
        PreparedStatement lookup = conn.prepareStatement("SELECT * FROM t WHERE k = ?");
        for (int k = 95; k < 103; k++) { // the driver turns to binary after five
            lookup.setLong(1, k);
            print(lookup.executeQuery());
        }
        System.out.println(lookup.getParameterMetaData().getParameterTypeName(1));
        ResultSetMetaData meta = conn.prepareStatement("SELECT id, s AS renamed, k + 1 FROM t").getMetaData();
        for (int i = 1; i <= 3; i++) {
            System.out.println(meta.getTableName(i) + " " + meta.getColumnTypeName(i) + " " + meta.isNullable(i) + " " + meta.isAutoIncrement(i));
        }
        Statement paged = conn.createStatement();
        paged.setFetchSize(7);
        ResultSet rows = paged.executeQuery("SELECT k FROM t ORDER BY k");
        PreparedStatement update = conn.prepareStatement("UPDATE t SET f = f + 1 WHERE k = ?");
        int updated = 0;
        while (rows.next()) {
            update.setInt(1, rows.getInt(1) * 5);
            updated += update.executeUpdate();
        }
        System.out.println(updated);
        paged.setMaxRows(2);
        print(paged.executeQuery("SELECT k, f FROM t ORDER BY k"));
        conn.commit();
    }

    static void fail(Connection conn) throws Exception {
        Statement statement = conn.createStatement();
        Savepoint before = conn.setSavepoint();
        statement.addBatch("INSERT INTO t (k) VALUES (200)");
        statement.addBatch("INSERT INTO t (k) VALUES (1)");
        try {
            statement.executeBatch();
        } catch (BatchUpdateException e) {
            System.out.println(e.getSQLState() + Arrays.toString(e.getUpdateCounts()));
        }
        conn.rollback(before);
        print(statement.executeQuery("SELECT count(*) FROM t"));
        conn.commit();
        conn.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
        conn.setReadOnly(true);
        System.out.println(conn.getTransactionIsolation() + " " + conn.isValid(5) + " " + conn.getSchema());
        statement.setQueryTimeout(1);
        try {
            statement.execute("SELECT pg_sleep(60)");
        } catch (SQLException e) {
            System.out.println(e.getSQLState());
        }
    }

    static void print(ResultSet rows) throws Exception {
        ResultSetMetaData meta = rows.getMetaData();
        while (rows.next()) {
            for (int i = 1; i <= meta.getColumnCount(); i++) {
                Object value = rows.getObject(i);
                System.out.printf("%s:%d(%d,%d)=%s ", meta.getColumnLabel(i), meta.getColumnType(i), meta.getPrecision(i), meta.getScale(i),
                    value instanceof byte[] bytes ? Arrays.toString(bytes) : value);
            }
            System.out.println();
        }
    }
}

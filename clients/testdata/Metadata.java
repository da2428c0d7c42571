import java.lang.reflect.Method;
import java.sql.*;
import java.util.*;

/** Prints what DatabaseMetaData says of schema.sql. */
public class Metadata {
    interface Listing { ResultSet get() throws SQLException; }

    /** Prints the rows whose values pass, without the columns that hold OIDs or measure storage. */
    static void print(String title, Listing listing, String... skipped) {
        System.out.println("== " + title);
        try (ResultSet rows = listing.get()) {
            ResultSetMetaData columns = rows.getMetaData();
            List<String> lines = new ArrayList<>();
            while (rows.next()) {
                StringJoiner line = new StringJoiner("|");
                for (int i = 1; i <= columns.getColumnCount(); i++) {
                    if (!Arrays.asList(skipped).contains(columns.getColumnLabel(i).toUpperCase())) {
                        line.add(rows.getString(i));
                    }
                }
                lines.add(line.toString());
            }
            lines.stream().sorted().forEach(System.out::println);
        } catch (SQLException e) {
            System.out.println("failed: " + e.getMessage());
        }
    }

    static void printProperties(DatabaseMetaData m) throws Exception {
        Set<String> own = Set.of("getURL", "getConnection", "getDatabaseProductVersion", "getDatabaseMinorVersion", "getSQLKeywords", "getRowIdLifetime");
        Method[] methods = DatabaseMetaData.class.getMethods();
        Arrays.sort(methods, Comparator.comparing(Method::getName));
        for (Method method : methods) {
            if (method.getParameterCount() == 0 && method.getReturnType() != ResultSet.class && !own.contains(method.getName())) {
                System.out.println(method.getName() + " = " + method.invoke(m));
            }
        }
        System.out.println("keyword analyse: " + m.getSQLKeywords().contains("analyse"));
    }

    static void printTypes(DatabaseMetaData m) throws SQLException {
        Set<String> common = Set.of("bool", "int2", "int4", "int8", "serial", "numeric", "float8", "text", "varchar", "date", "timestamptz", "uuid", "mood", "_int4");
        Set<String> lines = new TreeSet<>();
        try (ResultSet types = m.getTypeInfo()) {
            while (types.next()) {
                if (common.contains(types.getString(1))) {
                    lines.add(types.getString(1) + "|" + types.getInt(2) + "|" + types.getInt(3));
                }
            }
        }
        lines.forEach(System.out::println);
    }

    static void printTable(DatabaseMetaData m, String schema, String table) {
        print("primary key of " + table, () -> m.getPrimaryKeys(null, schema, table));
        print("imported keys of " + table, () -> m.getImportedKeys(null, schema, table));
        print("exported keys of " + table, () -> m.getExportedKeys(null, schema, table));
        print("indexes of " + table, () -> m.getIndexInfo(null, schema, table, false, true), "CARDINALITY", "PAGES");
        print("row identifier of " + table, () -> m.getBestRowIdentifier(null, schema, table, 0, true));
        print("version columns of " + table, () -> m.getVersionColumns(null, schema, table));
        print("column privileges of " + table, () -> m.getColumnPrivileges(null, schema, table, "%id"));
    }

    public static void main(String[] args) throws Exception {
        Map<String, String> env = System.getenv();
        String url = "jdbc:postgresql://" + env.get("PGHOST") + ":" + env.get("PGPORT") + "/" + env.get("PGDATABASE");
        try (Connection c = DriverManager.getConnection(url, env.get("PGUSER"), env.get("PGPASSWORD"))) {
            DatabaseMetaData m = c.getMetaData();
            printProperties(m);
            printTypes(m);
            print("schemas", m::getSchemas);
            print("table types", m::getTableTypes);
            print("client info", m::getClientInfoProperties);
            try (ResultSet catalogs = m.getCatalogs()) {
                System.out.println("has a catalog: " + catalogs.next());
            }
            for (String schema : List.of("public", "sales")) {
                print("tables", () -> m.getTables(null, schema, "%", null));
                print("tables and views", () -> m.getTables(null, schema, "%", new String[] {"TABLE", "VIEW", "MATERIALIZED VIEW"}));
                print("columns", () -> m.getColumns(null, schema, "%", "%"));
                print("table privileges", () -> m.getTablePrivileges(null, schema, "%"));
                print("functions", () -> m.getFunctions(null, schema, "%"), "SPECIFIC_NAME");
                print("function columns", () -> m.getFunctionColumns(null, schema, "%", "%"), "SPECIFIC_NAME");
                print("procedures", () -> m.getProcedures(null, schema, "%"), "SPECIFIC_NAME");
                print("procedure columns", () -> m.getProcedureColumns(null, schema, "%", "%"), "SPECIFIC_NAME");
                print("types", () -> m.getUDTs(null, schema, "%", null));
            }
            printTable(m, "public", "customer");
            printTable(m, "public", "sample");
            printTable(m, "sales", "purchase");
            printTable(m, "sales", "line");
            print("cross reference", () -> m.getCrossReference(null, "public", "customer", null, "sales", "purchase"));
            ResultSetMetaData result = c.createStatement().executeQuery("SELECT name, feeling, tags, balance FROM customer").getMetaData();
            for (int i = 1; i <= result.getColumnCount(); i++) {
                System.out.println(result.getColumnTypeName(i) + "|" + result.getColumnType(i) + "|" + result.getPrecision(i));
            }
        }
    }
}

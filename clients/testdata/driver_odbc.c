#include <sql.h>
#include <sqlext.h>
#include <stdio.h>
#include <stdlib.h>

static SQLHSTMT statement;

/* print shows the outcome of a call on the statement, and its rows. */
static void print(SQLRETURN result) {
	SQLCHAR state[6], text[512];
	SQLSMALLINT columns = 0, type, scale;
	SQLULEN size;
	SQLLEN length = 0;
	if (!SQL_SUCCEEDED(result)) {
		SQLGetDiagRec(SQL_HANDLE_STMT, statement, 1, state, NULL, text, sizeof text, NULL);
		printf("%s %s\n", state, text);
	} else if (SQL_SUCCEEDED(SQLNumResultCols(statement, &columns)) && columns == 0) {
		SQLRowCount(statement, &length);
		printf("%ld rows\n", (long)length);
	}
	while (columns > 0 && SQL_SUCCEEDED(SQLFetch(statement))) {
		for (int i = 1; i <= columns; i++) {
			SQLDescribeCol(statement, i, text, sizeof text, NULL, &type, &size, &scale, NULL);
			printf("%s:%d(%lu,%d)=", text, type, (unsigned long)size, scale);
			SQLGetData(statement, i, SQL_C_CHAR, text, sizeof text, &length);
			printf("%s ", length == SQL_NULL_DATA ? "null" : (char *)text);
		}
		printf("\n");
	}
	SQLFreeStmt(statement, SQL_CLOSE);
}

static void run(char *sql) { print(SQLExecDirect(statement, (SQLCHAR *)sql, SQL_NTS)); }

static void insert(void) {
	SQLINTEGER keys[] = {1, 2, 3};
	double prices[] = {0.5, 1.25, -3};
	char names[][8] = {"a", "it's", ""};
	SQL_DATE_STRUCT days[] = {{2024, 2, 29}, {1999, 12, 31}, {2000, 1, 1}};
	SQLPrepare(statement, (SQLCHAR *)"INSERT INTO odbc VALUES (?, ?, ?, ?)", SQL_NTS);
	SQLSetStmtAttr(statement, SQL_ATTR_PARAMSET_SIZE, (SQLPOINTER)3, 0);
	SQLBindParameter(statement, 1, SQL_PARAM_INPUT, SQL_C_SLONG, SQL_INTEGER, 0, 0, keys, 0, NULL);
	SQLBindParameter(statement, 2, SQL_PARAM_INPUT, SQL_C_DOUBLE, SQL_NUMERIC, 9, 2, prices, 0, NULL);
	SQLBindParameter(statement, 3, SQL_PARAM_INPUT, SQL_C_CHAR, SQL_VARCHAR, 8, 0, names, sizeof names[0], NULL);
	SQLBindParameter(statement, 4, SQL_PARAM_INPUT, SQL_C_TYPE_DATE, SQL_TYPE_DATE, 0, 0, days, 0, NULL);
	print(SQLExecute(statement));
	SQLSetStmtAttr(statement, SQL_ATTR_PARAMSET_SIZE, (SQLPOINTER)1, 0);
	run("SELECT * FROM odbc WHERE k > ? ORDER BY k");
	SQLFreeStmt(statement, SQL_RESET_PARAMS);
}

int main(void) {
	SQLHENV environment;
	SQLHDBC connection;
	SQLCHAR source[512], message[512];
	snprintf((char *)source, sizeof source, "Driver={PostgreSQL Unicode};Server=%s;Port=%s;Database=%s;Uid=%s;Pwd=%s;UseDeclareFetch=1;Fetch=2",
		getenv("PGHOST"), getenv("PGPORT"), getenv("PGDATABASE"), getenv("PGUSER"), getenv("PGPASSWORD"));
	SQLAllocHandle(SQL_HANDLE_ENV, NULL, &environment);
	SQLSetEnvAttr(environment, SQL_ATTR_ODBC_VERSION, (SQLPOINTER)SQL_OV_ODBC3, 0);
	SQLAllocHandle(SQL_HANDLE_DBC, environment, &connection);
	if (!SQL_SUCCEEDED(SQLDriverConnect(connection, NULL, source, SQL_NTS, NULL, 0, NULL, SQL_DRIVER_NOPROMPT))) {
		SQLGetDiagRec(SQL_HANDLE_DBC, connection, 1, source, NULL, message, sizeof message, NULL);
		printf("%s\n", message);
		return 1;
	}
	SQLAllocHandle(SQL_HANDLE_STMT, connection, &statement);
	run("CREATE TABLE odbc (k int PRIMARY KEY, price numeric(9,2), name varchar(8), day date)");
	insert();
	run("SELECT {fn UCASE(name)} AS name, day < {d '2000-01-01'} AS early FROM odbc ORDER BY k");

	SQLSetConnectAttr(connection, SQL_ATTR_AUTOCOMMIT, (SQLPOINTER)SQL_AUTOCOMMIT_OFF, 0);
	run("DELETE FROM odbc WHERE k = 3");
	run("INSERT INTO odbc (k) VALUES (1)");
	SQLEndTran(SQL_HANDLE_DBC, connection, SQL_COMMIT);
	run("SELECT count(*) FROM odbc");

	print(SQLTables(statement, NULL, 0, (SQLCHAR *)"public", SQL_NTS, (SQLCHAR *)"odbc", SQL_NTS, NULL, 0));
	print(SQLPrimaryKeys(statement, NULL, 0, (SQLCHAR *)"public", SQL_NTS, (SQLCHAR *)"odbc", SQL_NTS));
	run("DROP TABLE odbc");
	SQLEndTran(SQL_HANDLE_DBC, connection, SQL_COMMIT);
	return SQLDisconnect(connection);
}

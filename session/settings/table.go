package settings

import (
	"math"
	"strconv"
	"time"

	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/datetime"
	"github.com/tutti-sql/tutti/configs"
	"github.com/tutti-sql/tutti/optimizer"
)

const maxBatchRows = 1 << 16

// table is in order of name.
var table = []Setting{
	{
		Name: "application_name", Reported: true, assign: applicationName,
		Description: "The client's name, as the job history shows it.",
	},
	{
		Name: "apt_batch_rows", initial: strconv.Itoa(column.BatchRows),
		assign:      integer(1, maxBatchRows, func(v *Values, n int) { v.BatchRows = n }),
		Description: "The most rows that pass between stages at a time.",
	},
	{
		Name: "apt_disable_combination", initial: "off",
		assign:      boolean(func(v *Values, on bool) { v.DisableCombination = on }),
		Description: "Gives every stage players of its own.",
	},
	{
		Name: "apt_disable_optimizations",
		assign: choices(optimizer.Optimizations(), func(v *Values, names []string) {
			v.DisabledOptimizations = names
		}),
		Description: "Lists the optional rewrites and planning steps that are not to be used.",
	},
	{
		Name: "apt_distribute", initial: "auto",
		assign:      choice([]string{"auto", "on", "off"}, func(v *Values, i int) { v.Distribute = Distribution(i) }),
		Description: "Says when jobs use a cluster's other hosts.",
	},
	{
		Name: "apt_dump_score", initial: "off",
		assign:      boolean(func(v *Values, on bool) { v.DumpScore = on }),
		Description: "Sends each job's score as a notice.",
	},
	{
		Name: "apt_force_aggregator", initial: "any",
		assign: choice(optimizer.AggregatorMethods, func(v *Values, i int) {
			v.ForceAggregator = optimizer.AggregatorMethod(i)
		}),
		Description: "Groups by this method wherever it is legal.",
	},
	{
		Name: "apt_force_join", initial: "any",
		assign:      choice(optimizer.JoinMethods, func(v *Values, i int) { v.ForceJoin = optimizer.JoinMethod(i) }),
		Description: "Joins with this stage wherever it is legal.",
	},
	{
		Name: "apt_force_parallel", initial: "off",
		assign:      boolean(func(v *Values, on bool) { v.ForceParallel = on }),
		Description: "Runs even small inputs on every node.",
	},
	{
		Name: "apt_force_spill", initial: "off",
		assign:      boolean(func(v *Values, on bool) { v.ForceSpill = on }),
		Description: "Spills all rows that can be spilled.",
	},
	{
		Name: "apt_monitor_size", initial: "0",
		assign:      integer(0, math.MaxInt32, func(v *Values, n int) { v.MonitorSize = n }),
		Description: "The rows between a job's reports to the monitor; 0 leaves them to apt_monitor_time.",
	},
	{
		Name: "apt_monitor_time", Unit: "s", initial: "500ms",
		assign:      seconds(func(v *Values, d time.Duration) { v.MonitorTime = d }),
		Description: "The time between a job's reports to the monitor; 0 leaves them to apt_monitor_size.",
	},
	{
		Name: "apt_no_jobmon", initial: "off",
		assign:      boolean(func(v *Values, on bool) { v.NoMonitor = on }),
		Description: "Keeps a job from reporting on its stages to the monitor.",
	},
	{
		Name: "apt_node_pool",
		assign: func(v *Values, _, pool string) (string, error) {
			v.NodePool = pool
			return pool, nil
		},
		Description: "The pool of the nodes on other hosts that a job may use.",
	},
	{
		Name: "apt_nodes", initial: "0",
		assign:      integer(0, configs.MaxNodes, func(v *Values, n int) { v.Nodes = n }),
		Description: "The number of nodes that a job may use; 0 means those configured.",
	},
	{
		Name: "apt_record_counts", initial: "off",
		assign:      boolean(func(v *Values, on bool) { v.RecordCounts = on }),
		Description: "Sends each stage's rows per partition as a notice.",
	},
	{
		Name: "bytea_output", initial: "hex", assign: choice([]string{"hex"}, nil, "escape"),
		Description: "The output format of bytea.",
	},
	{
		Name: "check_function_bodies", initial: "on", assign: boolean(nil),
		Description: "Makes CREATE FUNCTION check the function's body.",
	},
	{
		Name: "client_encoding", initial: "UTF8", Reported: true, assign: clientEncoding,
		Description: "The client's character set.",
	},
	{
		Name: "client_min_messages", initial: "notice", assign: choice(messageLevels, hideMessages),
		Description: "The least level of message that is sent to the client.",
	},
	{
		Name: "DateStyle", initial: "ISO, MDY", Reported: true, list: plainList, assign: dateStyle,
		Description: "The format of dates, and the order of their fields in input.",
	},
	{
		Name: "default_table_access_method", initial: "heap", assign: choice([]string{"heap"}, nil),
		Description: "The one kind of table, by the name that dumps use.",
	},
	{
		Name: "default_tablespace", initial: "", assign: choice([]string{"", "pg_default"}, nil),
		Description: "Where tables go. There is one tablespace.",
	},
	{
		Name: "default_transaction_isolation", initial: "read committed", assign: isolation(nil),
		Description: "The isolation level of each new transaction.",
	},
	{
		Name: "default_transaction_read_only", initial: "off", Reported: true, assign: boolean(nil),
		Description: "Makes each new transaction read-only.",
	},
	{
		Name: "extra_float_digits", initial: "1", assign: floatDigits,
		Description: "Any value above 0 prints floats in the shortest exact form.",
	},
	{
		Name: "idle_in_transaction_session_timeout", Unit: "ms", initial: "0",
		assign:      duration(func(v *Values, d time.Duration) { v.IdleInTransactionTimeout = d }),
		Description: "How long a transaction may stay idle; 0 means for ever.",
	},
	{
		Name: "idle_session_timeout", Unit: "ms", initial: "0",
		assign:      duration(func(v *Values, d time.Duration) { v.IdleSessionTimeout = d }),
		Description: "How long a session may stay idle outside a transaction; 0 means for ever.",
	},
	{Name: "in_hot_standby", initial: "off", Reported: true, Description: "Whether the server is a standby."},
	{Name: "integer_datetimes", initial: "on", Reported: true, Description: "Whether timestamps are integers."},
	{
		Name: "IntervalStyle", initial: "postgres", Reported: true,
		assign:      choice(datetime.IntervalStyles, intervalStyle, "postgres_verbose", "sql_standard"),
		Description: "The format of intervals.",
	},
	{Name: "is_superuser", initial: "on", Reported: true, Description: "Whether the user is a superuser."},
	{Name: "jit", initial: "off", assign: boolean(nil), Description: "Has no effect, as nothing is compiled."},
	{
		Name: "lock_timeout", Unit: "ms", initial: "0",
		assign:      duration(func(v *Values, d time.Duration) { v.LockTimeout = d }),
		Description: "How long a statement may wait for a lock; 0 means for ever.",
	},
	{Name: "max_identifier_length", initial: "63", Description: "The most bytes in a name."},
	{Name: "max_index_keys", initial: "32", Description: "The most columns in an index."},
	{
		Name: "password_encryption", initial: "scram-sha-256", assign: choice([]string{"scram-sha-256"}, nil, "md5"),
		Description: "How passwords are hashed.",
	},
	{Name: "role", initial: NoRole, Description: "The role that SET ROLE has chosen."},
	{
		Name: "row_security", initial: "on", assign: boolean(nil),
		Description: "Has no effect, as there are no row policies.",
	},
	{
		Name: "search_path", initial: `"$user", public`, Reported: true, list: nameList, assign: searchPath,
		Description: "The schemas in which names without one are sought.",
	},
	{Name: "server_encoding", initial: "UTF8", Reported: true, Description: "The database's character set."},
	{
		Name: "server_version", initial: "18.0", Reported: true,
		Description: "The version of PostgreSQL whose answers Tutti gives.",
	},
	{Name: "server_version_num", initial: "180000", Description: "The same version as an integer."},
	{Name: "session_authorization", Reported: true, Description: "The user who logged in."},
	{
		Name: "sql_dialect", initial: "postgresql",
		assign:      choice([]string{"postgresql", "mysql"}, func(v *Values, i int) { v.MySQL = i == 1 }),
		Description: "The language of statements: postgresql or mysql.",
	},
	{
		Name: "standard_conforming_strings", initial: "on", Reported: true, assign: alwaysOn,
		Description: "Makes a backslash in a string an ordinary character.",
	},
	{
		Name: "statement_timeout", Unit: "ms", initial: "0",
		assign:      duration(func(v *Values, d time.Duration) { v.StatementTimeout = d }),
		Description: "How long a statement may run; 0 means for ever.",
	},
	{
		Name: "synchronize_seqscans", initial: "on", assign: boolean(nil),
		Description: "Has no effect, as scans never join each other.",
	},
	{
		Name: "synchronous_commit", initial: "on",
		assign:      choice([]string{"local", "remote_write", "remote_apply", "on", "off"}, nil),
		Description: "Has no effect, as every commit is durable.",
	},
	{
		Name: "TimeZone", initial: "UTC", Reported: true, assign: timeZone,
		Description: "The zone in which timestamps are read, computed and printed.",
	},
	{
		Name: "transaction_isolation", initial: "read committed", PerTransaction: true,
		assign:      isolation(func(v *Values, repeatable bool) { v.RepeatableRead = repeatable }),
		Description: "The isolation level of the current transaction.",
	},
	{
		Name: "transaction_read_only", initial: "off", PerTransaction: true,
		assign:      boolean(func(v *Values, on bool) { v.ReadOnly = on }),
		Description: "Makes the current transaction read-only.",
	},
	{
		Name: "transaction_timeout", Unit: "ms", initial: "0", assign: noTimeout,
		Description: "How long a transaction may last; 0 means for ever.",
	},
	{
		Name: "xmloption", initial: "content", assign: choice([]string{"content", "document"}, nil),
		Description: "Has no effect, as there is no type xml.",
	},
}

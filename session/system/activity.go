package system

import (
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// Backend is a session at one moment.
type Backend struct {
	PID                         int32
	User, Database, Application string
	// Client is not valid for a session that has no connection.
	Client netip.AddrPort
	// State and Query are as pg_stat_activity shows them.
	State, Query string
	// TransactionStart is zero between transactions.
	Start, TransactionStart, QueryStart, StateChange time.Time
	// Copy is nil unless the statement is a COPY.
	Copy *Copy
}

// Backends is the server's sessions. Players call it.
type Backends interface {
	List() []Backend
	// Signal cancels a session's statement, or ends the session. It reports whether there is one.
	Signal(pid int32, terminate bool) bool
}

// MayReach is the one rule of who may watch or signal a role's session: that role's members, and those
// of a role that is made for it. Only a superuser may signal a superuser's. A role that is gone is nil.
func MayReach(rights *catalog.Rights, role *catalog.Role, through catalog.ID) bool {
	if role != nil && role.Superuser && through == catalog.SignalBackend {
		return rights.Superuser
	}
	return rights.Has(through) || role != nil && rights.Has(role.ID)
}

func (c *Catalog) mayReach(b *Backend, through catalog.ID) bool {
	return MayReach(c.Rights, c.Access.Named(b.User), through)
}

// databaseOf returns what computes the OID of a backend's database.
func (c *Catalog) databaseOf() func(*Backend) column.Value {
	databases := c.Databases()
	return func(b *Backend) column.Value {
		if i := slices.IndexFunc(databases, func(d Database) bool { return d.Name == b.Database }); i >= 0 {
			return oid(databases[i].ID)
		}
		return column.Null
	}
}

func activityTable(c *Catalog) table {
	private := func(value func(*Backend) column.Value) func(*Backend) column.Value {
		return func(b *Backend) column.Value { return onlyIf(c.mayReach(b, catalog.ReadAllStats), value(b)) }
	}
	return tableOf(c.Backends.List(), fields[Backend]{
		"datid":   c.databaseOf(),
		"datname": func(b *Backend) column.Value { return text(b.Database) },
		"pid":     func(b *Backend) column.Value { return number(b.PID) },
		"usesysid": func(b *Backend) column.Value {
			if role := c.Access.Named(b.User); role != nil {
				return oid(role.ID)
			}
			return column.Null
		},
		"usename":          func(b *Backend) column.Value { return text(b.User) },
		"application_name": func(b *Backend) column.Value { return text(b.Application) },
		"client_addr": private(func(b *Backend) column.Value {
			return onlyIf(b.Client.IsValid(), text(b.Client.Addr().String()))
		}),
		"client_port": private(func(b *Backend) column.Value {
			return onlyIf(b.Client.IsValid(), number(int(b.Client.Port())))
		}),
		"backend_start": private(func(b *Backend) column.Value { return instant(b.Start) }),
		"xact_start":    private(func(b *Backend) column.Value { return instant(b.TransactionStart) }),
		"query_start":   private(func(b *Backend) column.Value { return instant(b.QueryStart) }),
		"state_change":  private(func(b *Backend) column.Value { return instant(b.StateChange) }),
		"state":         private(func(b *Backend) column.Value { return text(b.State) }),
		"backend_type":  private(func(*Backend) column.Value { return text("client backend") }),
		"query": func(b *Backend) column.Value {
			return text(either(c.mayReach(b, catalog.ReadAllStats), strings.ToValidUTF8(b.Query, ""),
				"<insufficient privilege>"))
		},
	})
}

func declareBackends(t *functionTable) {
	t.scalar("pg_backend_pid", nil, tInt4, func(c *Catalog, _ []column.Value) (column.Value, error) {
		return number(c.PID), nil
	})
	t.scalar("pg_cancel_backend", takes(tInt4), tBool, signal(false)).volatile = true
	t.scalar("pg_terminate_backend", takes(tInt4), tBool, signal(true)).volatile = true
}

func signal(terminate bool) compute {
	return func(c *Catalog, args []column.Value) (column.Value, error) {
		all := c.Backends.List()
		i := slices.IndexFunc(all, func(b Backend) bool { return int64(b.PID) == args[0].Word })
		if i >= 0 && !c.mayReach(&all[i], catalog.SignalBackend) {
			return column.Null, sqlerr.New(sqlerr.InsufficientPrivilege, "permission denied to %s",
				either(terminate, "terminate process", "cancel query"))
		}
		return boolean(i >= 0 && c.Backends.Signal(all[i].PID, terminate)), nil
	}
}

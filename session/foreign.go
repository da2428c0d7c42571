package session

import (
	"context"
	"errors"
	"strings"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/connector/postgres"
	"github.com/tutti-sql/tutti/connector/remote"
	"github.com/tutti-sql/tutti/exec"
)

// reached is the other databases that a statement has been planned against. Planning
// connects to each, so a job that cannot reach one fails before any player starts (R2).
type reached struct {
	// ctx is the statement's, which the optimizer does not carry.
	ctx   context.Context
	links map[remote.Login]*postgres.Link
}

// link returns the connection by which a role reaches a server, in the current transaction.
func (c *command) link(login remote.Login) (*postgres.Link, error) {
	if l := c.reached.links[login]; l != nil {
		return l, nil
	}
	server, access := c.txn.Catalog.CurrentServer(login.Server), c.access()
	if server == nil {
		return nil, sqlerr.New(sqlerr.UndefinedObject, "foreign server with OID %d does not exist", login.Server)
	}
	target := postgres.Target{
		Server: server, Role: access.RoleName(login.Role), Superuser: access.IsSuperuser(login.Role),
	}
	i := server.MappingIndex(login.Role)
	if i < 0 {
		i = server.MappingIndex(catalog.Public)
	}
	if i < 0 {
		return nil, sqlerr.New(sqlerr.UndefinedObject, `user mapping not found for user "%s", server "%s"`,
			target.Role, server.Name)
	}
	target.Mapping = server.Mappings[i]
	l, err := c.remotes.Link(c.reached.ctx, target, len(c.txn.savepoints))
	if err != nil {
		return nil, err
	}
	if c.reached.links == nil {
		c.reached.links = map[remote.Login]*postgres.Link{}
	}
	c.reached.links[login] = l
	return l, nil
}

// remoteCatalog implements remote.Catalog.
type remoteCatalog struct{ *command }

func (c remoteCatalog) Describe(table *catalog.Table, role catalog.ID) (*remote.Table, error) {
	login := remote.Login{Server: table.Foreign.Server, Role: role}
	l, err := c.link(login)
	if err != nil {
		return nil, err
	}
	return l.Describe(c.reached.ctx, table, login)
}

func (c remoteCatalog) Estimate(q *remote.Query) (remote.Estimate, error) {
	return c.reached.links[q.Login].Estimate(c.reached.ctx, q)
}

// remoteJob returns a job's way to the databases that have been reached. The caller closes it.
func (c *command) remoteJob(ctx context.Context) *postgres.Job {
	return postgres.NewJob(ctx, c.reached.links, c.Style(), func(cause error) bool {
		return exec.IsComplete(cause) || errors.Is(cause, errPortalClosed)
	})
}

// TruncateRemote empties the foreign ones among the tables. Those of one server go in one
// statement, as they may refer to each other.
func (e editor) TruncateRemote(tables []*catalog.Table, restartIdentity, cascade bool) error {
	c, ctx := e.command, e.ctx
	var writes []*remote.Write
	names := map[remote.Login][]string{}
	for _, table := range tables {
		if table.Foreign == nil {
			continue
		}
		described, err := remoteCatalog{c}.Describe(table, c.settings.Role)
		if err != nil {
			return err
		}
		if names[described.Login] == nil {
			writes = append(writes, &remote.Write{Relation: described.Relation})
		}
		names[described.Login] = append(names[described.Login], described.Quoted)
	}
	job := c.remoteJob(ctx)
	defer job.Close()
	for _, w := range writes {
		w.Statement = "TRUNCATE " + strings.Join(names[w.Login], ", ")
		if restartIdentity {
			w.Statement += " RESTART IDENTITY"
		}
		if cascade {
			w.Statement += " CASCADE"
		}
		if _, err := job.Write(w, nil); err != nil {
			return err
		}
	}
	return nil
}

func (e editor) ListRemote(server catalog.ID, schema string) ([]remote.Listed, error) {
	l, err := e.command.link(remote.Login{Server: server, Role: e.command.settings.Role})
	if err != nil {
		return nil, err
	}
	return l.List(e.ctx, schema)
}

package session

import (
	"bytes"
	"cmp"
	"crypto/subtle"
	"slices"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/physical/explain"
	"github.com/tutti-sql/tutti/session/system"
)

// maxCheckedIterations bounds the work of checking a password, as a role can store a verifier with any count.
const maxCheckedIterations = 1 << 20

var errLoggedOut = sqlerr.New(sqlerr.InvalidAuthorization, "the role can no longer log in with that password")

// Visitor is a role that has logged in to look at jobs and data sets. It holds no
// session. Goroutines may share it.
type Visitor struct {
	engine    *Engine
	role      catalog.ID
	storedKey []byte
}

// Visit checks a user's password. Its error does not tell an unknown user from a wrong password.
func (e *Engine) Visit(user, password string) (*Visitor, error) {
	roles := e.roles.latest.Load()
	stored := roles.verifierOrDecoy(user)
	if stored.Iterations <= maxCheckedIterations {
		given, err := saltedVerifier(password, stored.Salt, stored.Iterations)
		if err == nil && subtle.ConstantTimeCompare(given.StoredKey, stored.StoredKey) == 1 {
			return &Visitor{engine: e, role: roles.Named(user).ID, storedKey: stored.StoredKey}, nil
		}
	}
	return nil, sqlerr.New(sqlerr.InvalidPassword, `password authentication failed for user "%s"`, user)
}

// View is what a visitor may see and do at one moment.
type View struct {
	User string
	// Databases are those that the role may connect to. There is at least one.
	Databases []string

	engine *Engine
	access *catalog.Access
	rights *catalog.Rights
}

// View fails if the role could not now connect to any database with the password that it gave.
func (v *Visitor) View() (*View, error) {
	roles := v.engine.roles.latest.Load()
	role := roles.Role(v.role)
	if role == nil {
		return nil, errLoggedOut
	}
	if current, _ := roles.verifierOf(role.Name); !bytes.Equal(current.StoredKey, v.storedKey) {
		return nil, errLoggedOut
	}
	view := &View{User: role.Name, engine: v.engine, access: roles.Access}
	var refusal error
	for _, db := range v.engine.databases.describe() {
		_, err := mayConnect(roles.Access, role.Name, db.Name)
		refusal = cmp.Or(refusal, err)
		if err == nil {
			view.Databases = append(view.Databases, db.Name)
		}
	}
	if len(view.Databases) == 0 {
		return nil, refusal
	}
	view.rights = roles.Rights(role.ID, view.Databases[0])
	return view, checkConnectionLimit(role, 0)
}

// Jobs lists the jobs that apt.jobs would show the role, newest first.
func (v *View) Jobs() []Job {
	jobs := []Job{}
	for _, record := range slices.Backward(v.engine.history.list(v.rights)) {
		jobs = append(jobs, v.describe(&record))
	}
	return jobs
}

// Job returns a job and its graph, which is nil if the job did not report or has been forgotten.
func (v *View) Job(id int64) (Job, *explain.Graph, error) {
	record, err := v.find(id)
	if err != nil {
		return Job{}, nil, err
	}
	var graph *explain.Graph
	if record.watch != nil {
		graph = record.watch.draw()
	}
	if graph != nil && !v.rights.Has(record.login) {
		graph = graph.Shape()
	}
	return v.describe(record), graph, nil
}

// Cancel cancels a job's statement if pg_cancel_backend would, and never a later statement of its session.
func (v *View) Cancel(id int64) error {
	record, err := v.find(id)
	switch {
	case err != nil:
		return err
	case !v.maySignal(record):
		return sqlerr.New(sqlerr.InsufficientPrivilege, "permission denied to cancel query")
	case record.cancel == nil:
		return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "job %d can no longer be canceled", id)
	}
	record.cancel(ErrCanceled)
	return nil
}

func (v *View) find(id int64) (*jobRecord, error) {
	found := v.engine.history.where(func(j *jobRecord) bool { return j.id == id && j.visibleTo(v.rights) })
	if len(found) == 0 {
		return nil, sqlerr.New(sqlerr.UndefinedObject, "job %d does not exist", id)
	}
	found[0].redact(v.rights)
	return &found[0], nil
}

func (v *View) maySignal(record *jobRecord) bool {
	return system.MayReach(v.rights, v.access.Role(record.login), catalog.SignalBackend)
}

func (v *View) describe(record *jobRecord) Job {
	job := record.describe()
	job.MayCancel = record.cancel != nil && v.maySignal(record)
	if record.state == running && record.watch != nil {
		_, job.Progress = record.watch.input()
	}
	return job
}

// DataSets lists the tables of a database that the role may read.
func (v *View) DataSets(database string) ([]DataSet, error) {
	if !slices.Contains(v.Databases, database) {
		return nil, errNoDatabase(database)
	}
	store, leave, err := v.engine.databases.connect(database)
	if err != nil {
		return nil, err
	}
	defer leave()
	txn := store.Begin()
	defer txn.Rollback()
	return readableDataSets(txn, v.access.Rights(v.rights.Role, database)), nil
}

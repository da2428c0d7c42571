package mysql

import "slices"

// journal has the statements of the open transaction that a rollback does not undo in MySQL:
// settings, and the definitions of temporary tables. They are run again after one.
type journal struct {
	statements []string
	savepoints []savepoint
}

// savepoint is a place in a journal.
type savepoint struct {
	name       string
	statements int
}

func (j *journal) note(sql string) { j.statements = append(j.statements, sql) }

func (j *journal) save(name string) {
	j.savepoints = append(j.savepoints, savepoint{name, len(j.statements)})
}

// find returns the position of the latest savepoint that has a name, or -1.
func (j *journal) find(name string) int {
	for i, s := range slices.Backward(j.savepoints) {
		if s.name == name {
			return i
		}
	}
	return -1
}

// rollBackTo returns the statements since a savepoint, and forgets the later savepoints.
func (j *journal) rollBackTo(name string) []string {
	i := j.find(name)
	if i < 0 {
		return nil
	}
	j.savepoints = j.savepoints[:i+1]
	return j.statements[j.savepoints[i].statements:]
}

func (j *journal) release(name string) {
	if i := j.find(name); i >= 0 {
		j.savepoints = j.savepoints[:i]
	}
}

// execLasting is exec for a statement that outlasts a rollback.
func (t *translation) execLasting(sql string) {
	t.exec(sql)
	t.journal.note(sql)
}

func (t *translation) replay(statements []string) {
	for _, sql := range statements {
		t.exec(sql)
	}
}

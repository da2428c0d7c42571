package txn

import (
	"errors"
	"slices"
)

// preparedTxn is a transaction that has been promised that no other will make its commit fail.
//
// The invariant, under Manager.commitMu, is that each prepared transaction can commit on top of
// the head, before or after any other. A commit or Prepare that would break it waits instead.
type preparedTxn struct {
	workspace workspace
	ended     chan struct{}
}

// Error makes a prepared transaction the reason why another cannot go on yet.
func (*preparedTxn) Error() string { return "a prepared transaction is in the way" }

// Prepare makes every check of Commit, and keeps their results true until the transaction
// ends. After it only the disk or the bucket can make Commit fail, so it is the time to
// do what cannot be undone. The transaction must change no table afterwards.
func (t *Txn) Prepare() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.ended {
		return errTxnEnded
	}
	if !t.workspace.hasChanges() {
		return nil
	}
	if err := t.syncLogs(); err != nil {
		return err
	}
	return untilAdmitted(func() error { return t.prepareAs(&preparedTxn{t.workspace, make(chan struct{})}) })
}

func (t *Txn) prepareAs(p *preparedTxn) error {
	s := t.store
	s.commitMu.Lock()
	defer s.commitMu.Unlock()
	if _, err := t.admissibleOutcome(s.head); err != nil {
		return err
	}
	for _, other := range s.prepared {
		next, err := other.workspace.outcome(s, s.head)
		if err == nil {
			_, err = t.workspace.outcome(s, next.view)
		}
		if err != nil {
			return other
		}
	}
	t.prepared, s.prepared = p, append(s.prepared, p)
	return nil
}

// admissibleOutcome is outcome, unless that would make a prepared transaction fail. It needs Manager.commitMu.
func (t *Txn) admissibleOutcome(head *snapshot) (workspace, error) {
	next, err := t.workspace.outcome(t.store, head)
	if err != nil || t.prepared != nil {
		return next, err
	}
	for _, p := range t.store.prepared {
		if _, err := p.workspace.outcome(t.store, next.view); err != nil {
			return next, p
		}
	}
	return next, nil
}

// untilAdmitted repeats an attempt after the end of each prepared transaction that is in its way.
func untilAdmitted(attempt func() error) error {
	for {
		err := attempt()
		var p *preparedTxn
		if !errors.As(err, &p) {
			return err
		}
		<-p.ended
	}
}

// unprepare withdraws the promise, if there is one.
func (t *Txn) unprepare() {
	if t.prepared == nil {
		return
	}
	s := t.store
	s.commitMu.Lock()
	defer s.commitMu.Unlock()
	s.prepared = slices.DeleteFunc(s.prepared, func(p *preparedTxn) bool { return p == t.prepared })
	close(t.prepared.ended)
}

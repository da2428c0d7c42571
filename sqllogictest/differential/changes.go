package differential

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/tutti-sql/tutti/sqllogictest/differential/randomdml"
)

// ChangeRound is one random schema with constraints, and the statements that have changed its
// rows on both servers. Its seed decides all that it does.
type ChangeRound struct {
	postgres, tutti client
	random          *rand.Rand
	schema          *randomdml.Schema
	steps           []step
	// drifted says that a statement has failed since the sequences were last set. The servers
	// then have drawn different numbers of values.
	drifted bool
}

// step is a statement, and the settings that Tutti takes before it, if any.
type step struct {
	randomdml.Statement
	settings []string
	number   int
}

// reply is what a server said to a script.
type reply struct {
	results []answer
	// tag is the last statement's, and status that of the transaction after it.
	tag     string
	status  byte
	failure *pgconn.PgError
}

// NewChangeRound prepares a round on two connections. It owns their schema "public".
func NewChangeRound(seed uint64, postgres, tutti *pgconn.PgConn) *ChangeRound {
	random := rand.New(rand.NewPCG(seed, 1))
	return &ChangeRound{
		postgres: client{postgres}, tutti: client{tutti}, random: random, schema: randomdml.NewSchema(random),
	}
}

// Next runs one more statement. After a difference the round is over. An error means
// that a server hangs, is gone, or refuses the tables.
func (r *ChangeRound) Next(ctx context.Context) (Outcome, error) {
	if r.steps == nil {
		if err := r.load(ctx); err != nil {
			return Outcome{Verdict: Different}, err
		}
	}
	status := r.postgres.conn.TxStatus()
	next := step{Statement: r.schema.Next(status), number: len(r.steps)}
	if status != 'E' && r.random.IntN(4) == 0 {
		next.settings = append([]string{"RESET ALL"}, drawSettings(r.random)...)
	}
	r.steps = append(r.steps, next)
	verdict, difference, err := r.run(ctx, next)
	if verdict == OnlyTuttiFails {
		r.steps = nil // the tables differ now, so they are made again
	}
	if err == nil && verdict != Different {
		return Outcome{Verdict: verdict}, nil
	}
	if err == nil {
		difference, err = r.shrink(ctx, difference)
	}
	return Outcome{
		Verdict: Different, Reproduction: r.script() + "-- " + strings.ReplaceAll(difference, "\n", "\n-- "),
	}, err
}

func (r *ChangeRound) load(ctx context.Context) error {
	r.drifted = false
	load := func(c client, withLayouts bool) error {
		const start = "RESET ALL; DROP SCHEMA public CASCADE; CREATE SCHEMA public;"
		return c.execute(ctx, "ROLLBACK", start+strings.Join(r.schema.Definitions(withLayouts), ";"))
	}
	return errors.Join(load(r.postgres, false), load(r.tutti, true))
}

func (r *ChangeRound) run(ctx context.Context, s step) (verdict Verdict, difference string, err error) {
	before := r.postgres.conn.TxStatus()
	if before != 'E' {
		if err := r.prepare(ctx, s); err != nil {
			return Different, "", err
		}
	}
	want, err := r.postgres.send(ctx, s.SQL)
	if err != nil {
		return Different, "", err
	}
	r.drifted = r.drifted || want.failure != nil
	if want.failure != nil && mayBeTransient(s.Statement, want.failure) {
		verdict, difference, err = r.runUndone(ctx, s, want, before)
	} else {
		var got reply
		got, err = r.tutti.send(ctx, s.SQL)
		verdict, difference = compareReplies(s.Statement, want, got)
	}
	if err != nil || verdict == Different || verdict == OnlyTuttiFails || want.status == 'E' {
		return verdict, difference, err
	}
	difference, err = r.compareContents(ctx)
	if difference != "" {
		verdict = Different
	}
	return verdict, difference, err
}

func (r *ChangeRound) prepare(ctx context.Context, s step) error {
	if s.settings != nil {
		if err := r.tutti.execute(ctx, strings.Join(s.settings, ";")); err != nil {
			return err
		}
	}
	if !r.drifted {
		return nil
	}
	r.drifted = false
	set := r.schema.SetSequences(1 + 3*s.number)
	return errors.Join(r.postgres.execute(ctx, set), r.tutti.execute(ctx, set))
}

// mayBeTransient reports whether PostgreSQL's error may be about a row or key that the statement would not have left.
func mayBeTransient(s randomdml.Statement, failure *pgconn.PgError) bool {
	const restricted, null, orphan, repeatedKey, failedCheck = "23001", "23502", "23503", "23505", "23514"
	switch {
	case isContested(s, failure):
		return true
	case failure.Code == repeatedKey, failure.Code == restricted, failure.Code == orphan:
		return s.MovesKeys
	}
	return s.InParts && (failure.Code == null || failure.Code == failedCheck)
}

// isContested reports whether an error may come of one foreign key's action, on a row that
// another's would have removed.
func isContested(s randomdml.Statement, failure *pgconn.PgError) bool {
	return strings.HasPrefix(failure.Code, "23") && slices.Contains(s.Contested, failure.TableName)
}

// runUndone runs a statement that PostgreSQL has failed halfway. Tutti checks keys at its end, so it may
// succeed if it leaves none violated. Its transaction is then made to fail too.
func (r *ChangeRound) runUndone(ctx context.Context, s step, want reply, before byte) (Verdict, string, error) {
	script := s.SQL
	if before == 'I' {
		script += "; SET CONSTRAINTS ALL IMMEDIATE"
	}
	const undo, undone = "SELECT 1 / 0", "22012"
	got, err := r.tutti.send(ctx, script+";"+r.schema.Violations(before == 'I')+";"+undo)
	if err != nil {
		return Different, "", err
	}
	if got.failure.Code != undone {
		verdict, difference := compareReplies(s.Statement, want, got)
		return verdict, difference, nil
	}
	if violations := got.results[len(got.results)-1]; len(violations.rows) > 0 {
		return Different, fmt.Sprintf("PostgreSQL: %s\nTutti:%s", want.summary(), excerpt(violations.lines(-1))), nil
	}
	return OnlyPostgresFails, "", nil
}

func compareReplies(s randomdml.Statement, want, got reply) (Verdict, string) {
	// Each of several rows may have a fault of its own.
	isRowFault := func(r reply) bool { return strings.HasPrefix(r.failure.Code, "23") || r.failure.Code == "21000" }
	switch {
	case want.failure == nil && got.failure != nil && isContested(s, got.failure):
		return OnlyTuttiFails, ""
	case want.status != got.status:
	case want.failure != nil && got.failure != nil:
		same := want.failure.Code == got.failure.Code && !strings.HasPrefix(want.failure.Code, "42")
		if same || !s.OneError && isRowFault(want) && isRowFault(got) {
			return BothFail, ""
		}
	case want.failure == nil && got.failure == nil && want.tag == got.tag:
		if difference := compareResults(want, got, s.Ordered); difference != "" {
			return Different, "the returned " + difference
		}
		if strings.HasSuffix(want.tag, " 0") {
			return NoRows, ""
		}
		return SameRows, ""
	}
	return Different, fmt.Sprintf("PostgreSQL: %s\nTutti: %s", want.summary(), got.summary())
}

func (r *ChangeRound) compareContents(ctx context.Context) (difference string, err error) {
	want, err := r.postgres.send(ctx, r.schema.Contents())
	if err != nil {
		return "", err
	}
	got, err := r.tutti.send(ctx, r.schema.Contents())
	if err != nil || want.failure != nil || got.failure != nil {
		return fmt.Sprintf("reading the tables\nPostgreSQL: %s\nTutti: %s", want.summary(), got.summary()), err
	}
	for i, table := range want.results {
		// PostgreSQL's order of rows is not the seed's to decide.
		slices.SortFunc(table.rows, slices.Compare)
		r.schema.Observe(i, table.rows)
	}
	if difference = compareResults(want, got, false); difference != "" {
		return "the stored " + difference, nil
	}
	return "", nil
}

func compareResults(want, got reply, ordered bool) (difference string) {
	if len(want.results) != len(got.results) {
		return fmt.Sprintf("results number %d on PostgreSQL and %d on Tutti", len(want.results), len(got.results))
	}
	for i, result := range want.results {
		if other := got.results[i]; result.heading != other.heading {
			return fmt.Sprintf("columns differ\nPostgreSQL: %s\nTutti: %s", result.heading, other.heading)
		}
		wanted, given := result.lines(-1), got.results[i].lines(-1)
		if !ordered {
			slices.Sort(wanted)
			slices.Sort(given)
		}
		if slices.Equal(wanted, given) {
			continue
		}
		if missing, extra := surplus(wanted, given), surplus(given, wanted); len(missing)+len(extra) > 0 {
			return fmt.Sprintf("rows of result %d differ\nonly on PostgreSQL:%s\nonly on Tutti:%s", i,
				excerpt(missing), excerpt(extra))
		}
		return fmt.Sprintf("rows differ in order\nPostgreSQL:%s\nTutti:%s", excerpt(wanted), excerpt(given))
	}
	return ""
}

// shrink drops ever shorter runs of steps, for as long as the last step still shows a difference.
func (r *ChangeRound) shrink(ctx context.Context, difference string) (string, error) {
	deadline := time.Now().Add(shrinkTime)
	for run := len(r.steps) / 2; run > 0; run /= 2 {
		for end := len(r.steps) - 1; end > 0 && time.Now().Before(deadline); end -= run {
			fewer := slices.Concat(r.steps[:max(end-run, 0)], r.steps[end:])
			found, err := r.replay(ctx, fewer)
			if err != nil {
				return difference, err
			}
			if found != "" {
				r.steps, difference = fewer, found
			}
		}
	}
	return difference, nil
}

// replay returns the difference that the last step shows, if no earlier one shows any.
func (r *ChangeRound) replay(ctx context.Context, steps []step) (difference string, err error) {
	var verdict Verdict
	err = r.load(ctx)
	for i := 0; i < len(steps) && err == nil; i++ {
		if verdict == Different || verdict == OnlyTuttiFails {
			return "", nil
		}
		verdict, difference, err = r.run(ctx, steps[i])
	}
	return difference, err
}

func (r *ChangeRound) script() string {
	statements := r.schema.Definitions(true)
	for _, s := range r.steps {
		statements = append(append(statements, s.settings...), s.SQL)
	}
	return strings.Join(statements, ";\n") + ";\n"
}

// send runs a script. An error means that the server hangs or is gone.
func (c client) send(ctx context.Context, script string) (reply, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var r reply
	results := c.conn.Exec(ctx, script)
	for results.NextResult() {
		reader := results.ResultReader()
		result := readResult(reader)
		if tag, err := reader.Close(); err == nil {
			r.results, r.tag = append(r.results, result), tag.String()
		}
	}
	if err := results.Close(); err != nil && !errors.As(err, &r.failure) {
		return r, fmt.Errorf("no answer: %w", err)
	}
	r.status = c.conn.TxStatus()
	return r, nil
}

func (r reply) summary() string {
	if r.failure != nil {
		return fmt.Sprintf("error %s: %s (status %c)", r.failure.Code, r.failure.Message, r.status)
	}
	return fmt.Sprintf("%s (status %c)", r.tag, r.status)
}

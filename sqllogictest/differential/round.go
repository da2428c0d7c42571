// Package differential compares Tutti's answers to random statements with PostgreSQL's. README.md says
// what is compared and what is left out.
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

	"github.com/tutti-sql/tutti/sqllogictest/differential/randomsql"
)

// shrinkTime bounds the search for a smaller query, and again for smaller tables.
const shrinkTime = 10 * time.Second

const createCounter = "CREATE SEQUENCE " + randomsql.Counter

// Round is one random schema, loaded into both servers. Its seed decides all that it does.
type Round struct {
	// Strict makes an error on Tutti alone a difference, even where SQL allows it.
	Strict bool
	// Server, if set, is Tutti's name for PostgreSQL's database. It then reads the tables from there.
	Server string

	postgres, tutti client
	random          *rand.Rand
	timeZone        string
	schema, loaded  *randomsql.Schema
}

// Outcome is how one query fared.
type Outcome struct {
	Verdict Verdict
	// Reproduction, for a difference, is a script that shows it, with the two answers in comments.
	Reproduction string
}

// trial is a query and all that it runs under.
type trial struct {
	schema   *randomsql.Schema
	settings []string
	query    randomsql.Query
}

// NewRound prepares a round on two connections. It owns their schema "differential".
func NewRound(seed uint64, postgres, tutti *pgconn.PgConn) *Round {
	r := &Round{postgres: client{postgres}, tutti: client{tutti}, random: rand.New(rand.NewPCG(seed, 0))}
	r.timeZone = fmt.Sprintf("SET TimeZone = '%s'", timeZones[r.random.IntN(len(timeZones))])
	r.schema = randomsql.NewSchema(r.random)
	return r
}

// Next tries one more query. An error means that a server hangs, is gone, or refuses the tables.
func (r *Round) Next(ctx context.Context) (Outcome, error) {
	t := trial{r.schema, drawSettings(r.random), r.schema.Query(r.random)}
	verdict, difference, err := r.run(ctx, t)
	switch {
	case err != nil:
		return Outcome{Different, r.script(t)}, err
	case verdict != Different:
		return Outcome{Verdict: verdict}, nil
	}
	t, difference, err = r.shrink(ctx, t, difference)
	return Outcome{Different, r.script(t) + "-- " + strings.ReplaceAll(difference, "\n", "\n-- ")}, err
}

func (r *Round) load(ctx context.Context, schema *randomsql.Schema) error {
	if r.loaded == schema {
		return nil
	}
	r.loaded = schema
	start := []string{
		"RESET ALL; DROP SCHEMA IF EXISTS differential CASCADE; CREATE SCHEMA differential; " +
			"SET search_path = differential", r.timeZone,
		createCounter,
	}
	tables := schema.Statements(true)
	if r.Server != "" {
		tables = []string{"IMPORT FOREIGN SCHEMA differential FROM SERVER " + r.Server + " INTO differential"}
	}
	return errors.Join(
		r.postgres.execute(ctx,
			slices.Concat(start, schema.Statements(false), []string{"SET statement_timeout = '2s'"})...),
		r.tutti.execute(ctx, slices.Concat(start, tables)...))
}

func (r *Round) run(ctx context.Context, t trial) (verdict Verdict, difference string, err error) {
	if err := r.load(ctx, t.schema); err != nil {
		return Different, "", err
	}
	want, err := r.postgres.answer(ctx, t.query)
	if err != nil || want.hasNoReference() {
		return NoReference, "", err
	}
	settings := append([]string{"RESET ALL; SET search_path = differential", r.timeZone}, t.settings...)
	if err := r.tutti.execute(ctx, strings.Join(settings, "; ")); err != nil {
		return Different, "", err
	}
	got, err := r.tutti.answer(ctx, t.query)
	if err != nil {
		return Different, "", err
	}
	if want.failure == nil && got.failure == nil && want.heading != got.heading {
		// The modifiers that come with PostgreSQL's rows can depend on its plan.
		if want.heading, err = r.postgres.describe(ctx, t.query.SQL); err != nil {
			return Different, "", err
		}
	}
	verdict, difference = compare(t.query, want, got)
	if r.Strict && verdict == OnlyTuttiFails {
		verdict = Different
	}
	return verdict, difference, nil
}

// shrink returns a smaller trial that also shows a difference, and that difference.
func (r *Round) shrink(ctx context.Context, t trial, difference string) (trial, string, error) {
	var broken error
	var deadline time.Time
	differs := func(candidate trial) bool {
		if broken != nil || time.Now().After(deadline) {
			return false
		}
		verdict, found, err := r.run(ctx, candidate)
		broken = err
		if verdict == Different {
			t, difference = candidate, found
		}
		return verdict == Different
	}
	dropSettings := func() {
		for i := len(t.settings) - 1; i >= 0; i-- {
			differs(trial{t.schema, slices.Concat(t.settings[:i], t.settings[i+1:]), t.query})
		}
	}
	deadline = time.Now().Add(shrinkTime)
	dropSettings()
	t.schema.ShrinkQuery(t.query, func(q randomsql.Query) bool { return differs(trial{t.schema, t.settings, q}) })
	deadline = time.Now().Add(shrinkTime)
	dropSettings()
	t.schema = t.schema.Shrink(t.query, func(s *randomsql.Schema) bool {
		return differs(trial{s, t.settings, t.query})
	})
	return t, difference, broken
}

func (r *Round) script(t trial) string {
	tables := t.schema.For(t.query).Statements(true)
	return strings.Join(slices.Concat([]string{r.timeZone, createCounter}, tables, t.settings, []string{t.query.SQL}),
		";\n") + ";\n"
}

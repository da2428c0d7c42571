// Package settings is the table of a session's settings. A value that would change a result is either
// honoured or refused.
package settings

import (
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/datetime"
	"github.com/tutti-sql/tutti/column/format"
	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/optimizer"
)

// Distribution says when jobs use other hosts.
type Distribution uint8

// The choices, in the order of apt_distribute's values.
const (
	WhenWorthIt Distribution = iota
	Always
	Never
)

// Values is a value for every setting. It never changes, so a transaction can
// keep the one to which it would go back.
type Values struct {
	SearchPath       []string
	Style            datetime.Style
	StatementTimeout time.Duration
	// The idle timeouts end a session that waits so long for its client, in a transaction or outside one.
	IdleInTransactionTimeout, IdleSessionTimeout time.Duration
	// Role is whose privileges count. It is SessionRole unless SET ROLE has chosen another.
	Role, SessionRole catalog.ID
	LockTimeout       time.Duration
	// HideNotices and HideWarnings follow client_min_messages.
	HideNotices, HideWarnings bool
	// RepeatableRead and ReadOnly describe the current transaction.
	RepeatableRead, ReadOnly bool
	// MySQL says that statements are in that dialect.
	MySQL bool

	// A job reports to the monitor every MonitorTime or MonitorSize rows, unless NoMonitor is set.
	MonitorTime time.Duration
	MonitorSize int
	NoMonitor   bool

	DumpScore, RecordCounts                       bool
	DisableCombination, ForceParallel, ForceSpill bool
	ForceJoin                                     optimizer.JoinMethod
	ForceAggregator                               optimizer.AggregatorMethod
	DisabledOptimizations                         []string
	// NodePool has the nodes on other hosts that a job may use, as far as Distribute lets it.
	Distribute Distribution
	NodePool   string
	// Nodes is 0 for all that are configured.
	Nodes     int
	BatchRows int

	// shown has each setting of the table as SHOW prints it.
	shown []string
}

// Setting describes one setting.
type Setting struct {
	// Name is spelled as SHOW spells it.
	Name        string
	Description string
	// Unit is "ms" or "s" for a length of time.
	Unit string
	// Reported says that clients are told whenever the value changes.
	Reported bool
	// PerTransaction says that a value lasts only until the transaction ends.
	PerTransaction bool

	initial string
	list    listKind
	// assign is nil for a setting that cannot be changed.
	assign assigner
}

// assigner checks a value, stores its meaning in v, and returns it as SHOW prints it.
type assigner func(v *Values, name, value string) (string, error)

// listKind says what SET does with several values.
type listKind uint8

const (
	notList listKind = iota
	plainList
	nameList
)

var positions = func() map[string]int {
	byName := make(map[string]int, len(table))
	for i, s := range table {
		byName[strings.ToLower(s.Name)] = i
	}
	return byName
}()

// Find returns the setting that has the name, in any case.
func Find(name string) (*Setting, error) {
	i, found := positions[strings.ToLower(name)]
	if !found {
		return nil, sqlerr.New(sqlerr.UndefinedObject, "unrecognized configuration parameter %q", name)
	}
	return &table[i], nil
}

// Join turns the items of a SET statement into one value.
func (s *Setting) Join(items []string) (string, error) {
	if s.list == notList && len(items) > 1 {
		return "", sqlerr.New(sqlerr.InvalidParameterValue, "SET %s takes only one argument", s.Name)
	}
	if s.list == nameList {
		return format.Join(items, ", ", format.Identifier), nil
	}
	return strings.Join(items, ", "), nil
}

// Defaults returns the values with which a user's session starts.
func Defaults(user string) *Values {
	v := &Values{shown: make([]string, len(table))}
	for i, s := range table {
		v.shown[i] = s.initial
		if s.assign == nil {
			continue
		}
		if _, err := s.assign(v, s.Name, s.initial); err != nil {
			panic(err)
		}
	}
	v.shown[positions["session_authorization"]] = user
	return v
}

// Get returns a setting as SHOW prints it.
func (v *Values) Get(name string) (string, bool) {
	i, found := positions[strings.ToLower(name)]
	if !found {
		return "", false
	}
	return v.shown[i], true
}

// All yields each setting and its value, in order of name.
func (v *Values) All() iter.Seq2[*Setting, string] {
	return func(yield func(*Setting, string) bool) {
		for i := range table {
			if !yield(&table[i], v.shown[i]) {
				return
			}
		}
	}
}

// With returns v with one setting changed.
func (v *Values) With(name, value string) (*Values, error) {
	s, err := Find(name)
	if err != nil {
		return nil, err
	}
	if s.assign == nil {
		return nil, sqlerr.New(sqlerr.CantChangeRuntimeParam, "parameter %q cannot be changed", s.Name)
	}
	i := positions[strings.ToLower(name)]
	if v.shown[i] == value {
		return v, nil
	}
	changed := *v
	changed.shown = slices.Clone(v.shown)
	if changed.shown[i], err = s.assign(&changed, s.Name, value); err != nil {
		return nil, err
	}
	return &changed, nil
}

// WithModesOf returns v with the transaction modes that other has under a prefix:
// "default_" for those of a new transaction, or "" for those of its current one.
func (v *Values) WithModesOf(other *Values, prefix string) *Values {
	for _, name := range [...]string{"transaction_isolation", "transaction_read_only"} {
		value, _ := other.Get(prefix + name)
		v, _ = v.With(name, value) // the value has passed the same check before
	}
	return v
}

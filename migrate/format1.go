package migrate

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Format 1 stored the JSON of these structs. Its records of segments, deleted rows, counters and
// databases are still current, and are not repeated here.

type oldID = uint32

type oldName struct{ Schema, Name string }

type oldAbout struct {
	Owner   oldID `json:"Role"`
	ACL     []oldGrant
	Comment string
}

type oldGrant struct {
	Grantee, Grantor      oldID
	Privileges, Grantable uint16
}

type oldType struct {
	Kind   uint8
	Array  bool
	Scale  int16
	Length int32
	// Definition describes an enum or a record, in parts that splitDefinition separates.
	Definition string
	Collation  string
}

// oldKindOIDs has the OID of each Kind of an oldType.
var oldKindOIDs = [...]uint32{
	705, 16, 21, 23, 20, 700, 701, 1700, 25, 1043, 1042, 1082, 1114, 1186, 1184, 1083, 1266, 17, 2950, 114, 3802,
	3500, 2249, 26, 28, 19, 18, 2205, 2206, 24, 2202, 4089, 4096, 22, 30, 1033, 194,
}

const oldEnum, oldRecord = 21, 22

// splitDefinition separates parts that are each a length, a colon and so many bytes.
func splitDefinition(definition string) (parts []string, err error) {
	for definition != "" {
		digits, rest, _ := strings.Cut(definition, ":")
		length, err := strconv.Atoi(digits)
		if err != nil || length < 0 || length > len(rest) {
			return nil, fmt.Errorf("%q is not the definition of a type", definition)
		}
		parts, definition = append(parts, rest[:length]), rest[length:]
	}
	return parts, nil
}

type oldEnumeration struct {
	Name          string
	OID, ArrayOID oldID
	Labels        []string
}

func parseEnumeration(definition string) (e oldEnumeration, err error) {
	parts, err := splitDefinition(definition)
	if err != nil || len(parts) < 3 {
		return e, fmt.Errorf("%q is not the definition of an enum", definition)
	}
	e.Name, e.Labels = parts[0], parts[3:]
	_, err = fmt.Sscan(parts[1]+" "+parts[2], &e.OID, &e.ArrayOID)
	return e, err
}

type oldOption struct{ Name, Value string }

type oldColumn struct {
	Name               string
	Type               oldType
	NotNull            bool
	NotNullName        string
	Default, Generated string
	Reads              []oldID
	Identity           byte
	Comment, MySQL     string
	Options            []oldOption
}

type oldDirection struct{ Descending, NullsFirst bool }

type oldSortKey struct {
	Column int
	oldDirection
}

type oldConstraint struct {
	ID            oldID
	Name, Comment string
	NotValid      bool
}

type oldIndexKey struct {
	Column     int
	Expression string
	oldDirection
}

type oldIndex struct {
	ID                                oldID
	Name, Comment, Method             string
	Keys                              []oldIndexKey
	Include                           []int
	Where                             string
	Unique, NullsNotDistinct, Primary bool
	Constraint                        *oldConstraint
}

type oldCheck struct {
	oldConstraint
	Expression string
	Columns    []int
}

type oldForeignKey struct {
	oldConstraint
	Columns, ParentColumns, ClearedColumns []int
	Parent, ParentIndex                    oldID
	OnDelete, OnUpdate                     byte
	MatchFull, Deferrable, Deferred        bool
}

type oldTable struct {
	ID oldID
	oldName
	oldAbout
	Columns      []oldColumn
	PrimaryKey   []int
	KeyName      string
	Indexes      []oldIndex
	Checks       []oldCheck
	ForeignKeys  []oldForeignKey
	Materialized *struct {
		Query     string
		Reads     []oldID
		Populated bool
	}
	Foreign *struct {
		Server  oldID
		Options []oldOption
	}
	OnCommit uint8
	Declared struct {
		Method  uint8
		Keys    []int
		Buckets int
		Order   []oldSortKey
	}
}

type oldView struct {
	ID oldID
	oldName
	oldAbout
	Query   string
	Columns []oldColumn
	Reads   []oldID
}

type oldSequence struct {
	ID oldID
	oldName
	oldAbout
	Kind                              uint8
	Start, Increment, Min, Max, Cache int64
	Cycle                             bool
	Table, Counter                    oldID
	Column                            int
	Initial                           struct {
		Last   int64
		Called bool
	}
}

// oldFunction's Schema may be outdated. The key has the schema's ID.
type oldFunction struct {
	oldName
	oldAbout
	Parameters, Results []oldColumn
	Set, Strict         bool
	Volatility, Body    string
}

type oldMapping struct {
	ID, Role oldID
	Options  []oldOption
}

type oldServer struct {
	ID   oldID
	Name string
	oldAbout
	Type, Version string
	Options       []oldOption
	Mappings      []oldMapping
}

type oldExtension struct {
	ID, Wrapper oldID
	Comment     string
}

type oldDefaultACL struct {
	Role, Schema oldID
	Kind         string
	ACL          []oldGrant
}

type oldRole struct {
	ID                                                                      oldID
	Name, Comment                                                           string
	Superuser, Inherit, CreateRole, CreateDB, Login, Replication, BypassRLS bool
	ConnectionLimit                                                         int
	ValidUntil                                                              time.Time
	Settings                                                                map[string]string
}

type oldMembership struct {
	Role, Member, Grantor oldID
	Admin, Inherit, Set   bool
}

type oldRoles struct {
	Roles       []oldRole
	Memberships []oldMembership
	Databases   map[string]oldAbout
	NextRole    oldID
	Verifiers   map[oldID]struct {
		Iterations                 int
		Salt, StoredKey, ServerKey []byte
	}
	Version int64
}

// inSchema is an object whose key has the ID of its schema.
type inSchema[T any] struct {
	schema oldID
	object T
}

// format1 is the definitions of a store of format 1.
type format1 struct {
	lastID  oldID
	schemas map[oldID]string
	// about is for schemas and enums.
	about     map[oldID]oldAbout
	enums     []inSchema[oldEnumeration]
	functions []inSchema[oldFunction]
	tables    []oldTable
	views     []oldView
	sequences []oldSequence
	servers   []oldServer
	extension *oldExtension
	defaults  []oldDefaultACL
	// roles is set only in the first database, once they have been changed.
	roles *oldRoles
}

// takeFormat1 reads the definitions, and removes their records.
func takeFormat1(records map[string][]byte) (*format1, error) {
	f := &format1{schemas: map[oldID]string{}, about: map[oldID]oldAbout{}}
	for _, key := range slices.Sorted(maps.Keys(records)) {
		taken, err := f.take(key, records[key])
		if err != nil {
			return nil, fmt.Errorf("the record %q cannot be read: %w", key, err)
		}
		if taken {
			delete(records, key)
		}
	}
	return f, nil
}

func (f *format1) take(key string, record []byte) (taken bool, err error) {
	switch rest := key[1:]; {
	case key == "ci":
		return true, json.Unmarshal(record, &f.lastID)
	case key[0] == 'n':
		return true, read(record, func(id oldID) { f.schemas[id] = rest })
	case key[0] == 'o' && len(rest) == 4:
		return true, read(record, func(a oldAbout) { f.about[binary.BigEndian.Uint32([]byte(rest))] = a })
	case key[0] == 'q':
		return true, read(record, func(q oldSequence) { f.sequences = append(f.sequences, q) })
	case key[0] == 't':
		return true, read(record, func(t oldTable) { f.tables = append(f.tables, t) })
	case key[0] == 'v':
		return true, read(record, func(v oldView) { f.views = append(f.views, v) })
	case key[0] == 'm':
		var value []byte // stored as a JSON string of base64
		if err := json.Unmarshal(record, &value); err != nil {
			return false, err
		}
		return f.takeMeta(rest, value)
	}
	return false, nil
}

// takeMeta reads a value whose name is a kind, and perhaps an ID and a name, with slashes between.
func (f *format1) takeMeta(name string, value []byte) (taken bool, err error) {
	kind, rest, _ := strings.Cut(name, "/")
	digits, _, _ := strings.Cut(rest, "/")
	number, _ := strconv.ParseUint(digits, 10, 32) // 0 for the kinds that have none
	id := oldID(number)
	switch kind {
	case "enum":
		e, err := parseEnumeration(string(value))
		f.enums = append(f.enums, inSchema[oldEnumeration]{id, e})
		return true, err
	case "type-about":
		return true, read(value, func(a oldAbout) { f.about[id] = a })
	case "function":
		return true, read(value, func(overloads []oldFunction) {
			for _, overload := range overloads {
				f.functions = append(f.functions, inSchema[oldFunction]{id, overload})
			}
		})
	case "server":
		return true, read(value, func(s oldServer) { f.servers = append(f.servers, s) })
	case "extension":
		return true, json.Unmarshal(value, &f.extension)
	case "roles":
		return true, json.Unmarshal(value, &f.roles)
	case "default-privileges":
		return true, json.Unmarshal(value, &f.defaults)
	}
	return false, nil
}

func read[T any](record []byte, use func(T)) error {
	var value T
	err := json.Unmarshal(record, &value)
	if err == nil {
		use(value)
	}
	return err
}

package column

import (
	"encoding/json"
	"runtime"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func mood(names ...string) Enumeration {
	return Enumeration{Name: "mood", OID: 20000, ArrayOID: 20001, Labels: NewLabels(names...)}
}

func TestEqualDefinitionsGiveOneType(t *testing.T) {
	build := func(label string) Type {
		return ArrayOf(RecordOf(Field{"m", ArrayOf(mood(label).Type())}, Field{"n", Type{Kind: Varchar, Length: 3}}))
	}
	first, again, other := build("a"), build("a"), build("b")
	assert.True(t, first == again)
	assert.False(t, first == other)
	assert.True(t, ArrayOf(first) == first, "an array of arrays only has more dimensions")
	assert.True(t, first.Generic() == ArrayOf(Record.Type()))
	assert.False(t, RecordOf().IsGeneric())
}

func TestUnusedDescriptorsAreCollected(t *testing.T) {
	const made = 5000
	before := descriptors.Len()
	for i := range made {
		inner := RecordOf(Field{strconv.Itoa(i), Int4.Type()})
		_ = ArrayOf(RecordOf(Field{"inner", ArrayOf(inner)}))
	}
	assert.Eventually(t, func() bool {
		runtime.GC()
		return descriptors.Len() <= before
	}, time.Minute, time.Millisecond)
}

func TestAnArrayOfADomainMayHoldArrays(t *testing.T) {
	numbers := ArrayOf(Int4.Type())
	list := DomainOf(numbers, "list", 20010, 20011)
	lists := ArrayOf(list)
	assert.True(t, list.Base() == numbers && lists.Element() == list)
	assert.Equal(t, "list[] 20011", lists.String()+" "+strconv.Itoa(int(lists.OID())))

	var parsed Vector
	codec := lists.Codec(nil)
	_, err := codec.ParseText.Into(lists, VectorOf(Text.Type(), TextValue(`{"{1,2}","{}",NULL}`)), &parsed)
	require.NoError(t, err)
	assert.Equal(t, `{"{1,2}","{}",NULL}`, string(codec.Text(nil, &parsed, 0)))
	assert.Equal(t, `[[1,2],[],null]`, string(lists.JSONAppender(nil)(nil, &parsed, 0)))
}

func TestStoredTypesNameEnumsByID(t *testing.T) {
	old, renamed := mood("sad", "ok"), mood("sad", "fine")
	find := func(oid uint32) (Type, bool) { return renamed.Type(), oid == renamed.OID }
	holding := func(e Enumeration) Type { return RecordOf(Field{"all", ArrayOf(e.Type())}, Field{"none", RecordOf()}) }

	stored, err := json.Marshal(holding(old).Stored())
	require.NoError(t, err)
	assert.JSONEq(t, `{"v":1, "oid":2249, "fields":[{"name":"all", "type":{"v":1, "oid":20000, "array":true}},
		{"name":"none", "type":{"v":1, "oid":2249, "fields":[]}}]}`, string(stored))
	var read StoredType
	require.NoError(t, json.Unmarshal(stored, &read))
	loaded, err := read.Load(find)
	require.NoError(t, err)
	assert.True(t, loaded == holding(renamed) && holding(old).Current(find) == loaded)

	_, err = StoredType{Version: 1, OID: 30000}.Load(find)
	assert.ErrorContains(t, err, "type 30000, which does not exist")
	_, err = StoredType{Version: 2, OID: 23}.Load(find)
	assert.ErrorContains(t, err, "unknown version")
}

func TestTypesSurviveJSON(t *testing.T) {
	types := []Type{
		{}, Record.Type(), ArrayOf(Enum.Type()), ArrayOf(mood("a").Type()), {Kind: Numeric, Length: 5, Scale: -2},
		ArrayOf(Type{Kind: Varchar, Length: 3, Collation: "de-DE"}), {Kind: Timestamp, Length: 1},
		{Kind: Interval, Length: 4},
	}
	for units := range IntervalFields(len(intervalRanges)) {
		types = append(types, Type{Kind: Interval, Units: units})
	}
	for _, kind := range Kinds() {
		types = append(types, kind.Type(), ArrayOf(kind.Type()))
	}
	for _, typ := range types {
		data, err := json.Marshal(typ)
		require.NoError(t, err)
		var read Type
		require.NoError(t, json.Unmarshal(data, &read))
		assert.True(t, read == typ, "%s", data)
	}
}

func TestAddingALabelChangesNoHash(t *testing.T) {
	e := mood("a", "c")
	hashes := func() (all [2][2]uint64) {
		labels := VectorOf(e.Type(), WordValue(0), WordValue(1))
		new(Hasher).Hash([]*Vector{labels}, all[0][:])
		new(Hasher).Hash([]*Vector{VectorOf(ArrayOf(e.Type()), ArrayValue(labels))}, all[1][:])
		return all
	}
	before := hashes()
	e.AddLabel(1, "b")
	assert.Equal(t, before, hashes())
	assert.Equal(t, []int64{0, 2, 1},
		Key(VectorOf(e.Type(), WordValue(0), WordValue(1), WordValue(2)), new(Vector)).Words)
}

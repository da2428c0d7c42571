package column

func init() {
	table := builtinFamilies()
	install(Array, table[Array]) // first, since it shares its OID with arrays of any enum
	for kind, family := range table {
		if Kind(kind) != Array {
			install(Kind(kind), family)
		}
	}
}

// builtinFamilies is the table of the families that other packages name by constants. Register adds more.
func builtinFamilies() [builtinKinds]Family {
	return [...]Family{
		Unknown: {
			Name: "unknown", SQLName: "unknown", OID: 705,
			Class: Spans, Codec: stringCodec, JSON: QuotedJSON,
			Keys: ValueKeys, KeysOf: Text,
			Category: 'X', Size: -2, Align: 'c', Storage: 'p', IOPrefix: "unknown",
		},
		Bool: {
			Name: "bool", SQLName: "boolean", OID: 16, ArrayOID: 1000,
			Class: Words, Codec: boolCodec, JSON: boolJSON,
			Keys:     ValueKeys,
			Category: 'B', Preferred: true, Size: 1, Align: 'c', Storage: 'p', IOPrefix: "bool",
		},
		Int2: {
			Name: "int2", SQLName: "smallint", OID: 21, ArrayOID: 1005,
			Class: Words, Codec: integerCodec(sendInt16), JSON: verbatimJSON,
			Keys: ValueKeys, KeysOf: Int8, Extremes: true,
			Category: 'N', Size: 2, Align: 's', Storage: 'p', IOPrefix: "int2",
		},
		Int4: {
			Name: "int4", SQLName: "integer", OID: 23, ArrayOID: 1007,
			Class: Words, Codec: integerCodec(sendInt32), JSON: verbatimJSON,
			Keys: ValueKeys, KeysOf: Int8, Extremes: true,
			Category: 'N', Size: 4, Align: 'i', Storage: 'p', IOPrefix: "int4",
		},
		Int8: {
			Name: "int8", SQLName: "bigint", OID: 20, ArrayOID: 1016,
			Class: Words, Codec: integerCodec(sendInt64), JSON: verbatimJSON,
			Keys: ValueKeys, Extremes: true,
			Category: 'N', Size: 8, Align: 'd', Storage: 'p', IOPrefix: "int8",
		},
		Float4: {
			Name: "float4", SQLName: "real", OID: 700, ArrayOID: 1021,
			Class: Words, Codec: float4Codec, JSON: numberJSON,
			Keys: computedKeys(floatKeys), KeysOf: Float8, Extremes: true,
			Category: 'N', Size: 4, Align: 'i', Storage: 'p', IOPrefix: "float4",
		},
		Float8: {
			Name: "float8", SQLName: "double precision", OID: 701, ArrayOID: 1022,
			Class: Words, Codec: float8Codec, JSON: numberJSON,
			Keys: computedKeys(floatKeys), Extremes: true,
			Category: 'N', Preferred: true, Size: 8, Align: 'd', Storage: 'p', IOPrefix: "float8",
		},
		Numeric: {
			Name: "numeric", SQLName: "numeric", OID: 1700, ArrayOID: 1231,
			Class: ScaledWords, Codec: numericCodec, JSON: numberJSON,
			Keys: Keys{IsValue: Type.InWords, Write: numericKeys}, Extremes: true, Modifiers: numericModifiers,
			Category: 'N', Size: -1, Align: 'i', Storage: 'm', IOPrefix: "numeric_",
		},
		Text: {
			Name: "text", SQLName: "text", OID: 25, ArrayOID: 1009,
			Class: Spans, Codec: stringCodec, JSON: stringJSON,
			Keys: ValueKeys, Extremes: true,
			Category: 'S', Preferred: true, Size: -1, Align: 'i', Storage: 'x', IOPrefix: "text",
		},
		Varchar: {
			Name: "varchar", SQLName: "character varying", OID: 1043, ArrayOID: 1015,
			Class: Spans, Codec: stringCodec, JSON: stringJSON,
			Keys: ValueKeys, KeysOf: Text, Extremes: true, Modifiers: lengthModifiers,
			Category: 'S', Size: -1, Align: 'i', Storage: 'x', IOPrefix: "varchar",
		},
		Char: {
			Name: "bpchar", SQLName: "character", OID: 1042, ArrayOID: 1014,
			Class: Spans, Codec: stringCodec, JSON: stringJSON,
			Keys: computedKeys(paddedKeys), Extremes: true, Modifiers: lengthModifiers,
			Category: 'S', Size: -1, Align: 'i', Storage: 'x', IOPrefix: "bpchar",
		},
		Date: {
			Name: "date", SQLName: "date", OID: 1082, ArrayOID: 1182,
			Class: Words, Codec: styledCodec(dateCodec), Styled: true, JSON: QuotedJSON,
			Keys: ValueKeys, Extremes: true,
			Category: 'D', Size: 4, Align: 'i', Storage: 'p', IOPrefix: "date_",
		},
		Timestamp: {
			Name: "timestamp", SQLName: "timestamp without time zone", OID: 1114, ArrayOID: 1115,
			Class: Words, Codec: styledCodec(timestampCodec), Styled: true, JSON: timestampJSON,
			Keys: ValueKeys, Extremes: true, Modifiers: precisionModifiers,
			Category: 'D', Size: 8, Align: 'd', Storage: 'p', IOPrefix: "timestamp_",
		},
		Interval: {
			Name: "interval", SQLName: "interval", OID: 1186, ArrayOID: 1187,
			Class: Spans, Codec: styledCodec(intervalCodec), Styled: true, JSON: QuotedJSON,
			Keys: SpanKeys(appendIntervalKey), Extremes: true, Modifiers: intervalModifiers,
			Category: 'T', Preferred: true, Size: 16, Align: 'd', Storage: 'p', IOPrefix: "interval_",
		},
		TimestampTZ: {
			Name: "timestamptz", SQLName: "timestamp with time zone", OID: 1184, ArrayOID: 1185,
			Class: Words, Codec: styledCodec(instantCodec), Styled: true, JSON: timestampJSON,
			Keys: ValueKeys, Extremes: true, Modifiers: precisionModifiers,
			Category: 'D', Preferred: true, Size: 8, Align: 'd', Storage: 'p', IOPrefix: "timestamptz_",
		},
		Time: {
			Name: "time", SQLName: "time without time zone", OID: 1083, ArrayOID: 1183,
			Class: Words, Codec: styledCodec(timeCodec), Styled: true, JSON: QuotedJSON,
			Keys: ValueKeys, Extremes: true, Modifiers: precisionModifiers,
			Category: 'D', Size: 8, Align: 'd', Storage: 'p', IOPrefix: "time_",
		},
		TimeTZ: {
			Name: "timetz", SQLName: "time with time zone", OID: 1266, ArrayOID: 1270,
			Class: Words, Codec: styledCodec(timeTZCodec), Styled: true, JSON: QuotedJSON,
			Keys: ValueKeys, Extremes: true, Modifiers: precisionModifiers,
			Category: 'D', Size: 12, Align: 'd', Storage: 'p', IOPrefix: "timetz_",
		},
		Bytea: {
			Name: "bytea", SQLName: "bytea", OID: 17, ArrayOID: 1001,
			Class: Spans, Codec: byteaCodec, JSON: QuotedJSON,
			Keys: ValueKeys, Extremes: true,
			Category: 'U', Size: -1, Align: 'i', Storage: 'x', IOPrefix: "bytea",
		},
		UUID: {
			Name: "uuid", SQLName: "uuid", OID: 2950, ArrayOID: 2951,
			Class: Spans, Codec: uuidCodec, JSON: QuotedJSON,
			Keys:     ValueKeys,
			Category: 'U', Size: 16, Align: 'c', Storage: 'p', IOPrefix: "uuid_",
		},
		JSON: {
			Name: "json", SQLName: "json", OID: 114, ArrayOID: 199,
			Class: Spans, Codec: jsonCodec, JSON: verbatimJSON,
			Keys: ValueKeys, Incomparable: true,
			Category: 'U', Size: -1, Align: 'i', Storage: 'x', IOPrefix: "json_",
		},
		JSONB: {
			Name: "jsonb", SQLName: "jsonb", OID: 3802, ArrayOID: 3807,
			Class: Spans, Codec: jsonbCodec, JSON: verbatimJSON,
			Keys:     SpanKeys(appendJSONBKey),
			Category: 'U', Size: -1, Align: 'i', Storage: 'x', IOPrefix: "jsonb_",
		},
		JSONPath: {
			Name: "jsonpath", SQLName: "jsonpath", OID: 4072, ArrayOID: 4073,
			Class: Spans, Codec: jsonPathCodec, JSON: QuotedJSON,
			Keys: ValueKeys, Incomparable: true,
			Category: 'U', Size: -1, Align: 'i', Storage: 'x', IOPrefix: "jsonpath_",
		},

		// Families whose types have a Descriptor.
		Enum: {
			Name: "anyenum", SQLName: "anyenum", OID: 3500, ArrayOID: 2277,
			Class: Words, Codec: enumCodec, JSON: QuotedJSON,
			Keys: Keys{IsValue: enumIsOwnKey, Write: enumKeys, Equality: &ValueKeys}, Extremes: true, Generic: true,
			Category: 'E', Size: 4, Align: 'i', Storage: 'p', IOPrefix: "enum_",
		},
		Record: {
			Name: "record", SQLName: "record", OID: 2249, ArrayOID: 2287,
			Class: Spans, Codec: recordCodec, Styled: true, JSON: recordJSON,
			Keys: computedKeys(recordKeys), Extremes: true, Generic: true,
			Category: 'P', Size: -1, Align: 'd', Storage: 'x', IOPrefix: "record_",
		},
		Array: {
			Name: "anyarray", SQLName: "anyarray", OID: 2277,
			Class: Spans, Codec: arrayCodec, JSON: arrayJSON,
			Keys: arrayKeys, Extremes: true, Generic: true,
			Category: 'A', Size: -1, Align: 'i', Storage: 'x', IOPrefix: "array_",
		},

		// The types of the system catalogs.
		OID: {
			Name: "oid", SQLName: "oid", OID: 26, ArrayOID: 1028,
			Class: Words, Codec: oidCodec, JSON: QuotedJSON,
			Keys: ValueKeys, Extremes: true,
			Category: 'N', Preferred: true, Size: 4, Align: 'i', Storage: 'p', IOPrefix: "oid",
		},
		XID: {
			Name: "xid", SQLName: "xid", OID: 28, ArrayOID: 1011,
			Class: Words, Codec: oidCodec, JSON: QuotedJSON,
			Keys: ValueKeys, Extremes: true,
			Category: 'U', Size: 4, Align: 'i', Storage: 'p', IOPrefix: "xid",
		},
		Name: {
			Name: "name", SQLName: "name", OID: 19, ArrayOID: 1003,
			Class: Spans, Codec: stringCodec, JSON: stringJSON,
			Keys: ValueKeys, Extremes: true,
			Category: 'S', Size: 64, Align: 'c', Storage: 'p', IOPrefix: "name",
		},
		Letter: {
			Name: "char", SQLName: `"char"`, OID: 18, ArrayOID: 1002,
			Class: Words, Codec: letterCodec, JSON: QuotedJSON,
			Keys: ValueKeys, Extremes: true,
			Category: 'Z', Size: 1, Align: 'c', Storage: 'p', IOPrefix: "char",
		},
		Int2Vector: {
			Name: "int2vector", SQLName: "int2vector", OID: 22, ArrayOID: 1006,
			Class: Spans, Codec: vectorCodec, JSON: arrayJSON,
			Keys: ValueKeys, Extremes: true, VectorOf: Int2,
			Category: 'A', Size: -1, Align: 'i', Storage: 'p', IOPrefix: "int2vector",
		},
		OIDVector: {
			Name: "oidvector", SQLName: "oidvector", OID: 30, ArrayOID: 1013,
			Class: Spans, Codec: vectorCodec, JSON: arrayJSON,
			Keys: ValueKeys, Extremes: true, VectorOf: OID,
			Category: 'A', Size: -1, Align: 'i', Storage: 'p', IOPrefix: "oidvector",
		},
		ACLItem: {
			Name: "aclitem", SQLName: "aclitem", OID: 1033, ArrayOID: 1034,
			Class: Spans, Codec: aclItemCodec, JSON: QuotedJSON,
			Keys: ValueKeys, Extremes: true,
			Category: 'U', Size: 16, Align: 'd', Storage: 'p', IOPrefix: "aclitem",
		},
		NodeTree: {
			Name: "pg_node_tree", SQLName: "pg_node_tree", OID: 194,
			Class: Spans, Codec: nodeTreeCodec, JSON: QuotedJSON,
			Keys: ValueKeys, Extremes: true,
			Category: 'Z', Size: -1, Align: 'i', Storage: 'x', IOPrefix: "pg_node_tree_",
		},
		RegClass:     referenceFamily("regclass", 2205, 2210),
		RegType:      referenceFamily("regtype", 2206, 2211),
		RegProc:      referenceFamily("regproc", 24, 1008),
		RegProcedure: referenceFamily("regprocedure", 2202, 2207),
		RegNamespace: referenceFamily("regnamespace", 4089, 4090),
		RegRole:      referenceFamily("regrole", 4096, 4097),
	}
}

func referenceFamily(name string, oid, arrayOID uint32) Family {
	return Family{
		Name: name, SQLName: name, OID: oid, ArrayOID: arrayOID,
		Class: Spans, Codec: referenceCodec, JSON: QuotedJSON,
		Keys: ValueKeys, Extremes: true,
		Category: 'N', Size: 4, Align: 'i', Storage: 'p', IOPrefix: name,
	}
}

"""Prints what SQLAlchemy's inspector says of schema.sql."""

import sqlalchemy
from sqlalchemy.schema import CreateTable

engine = sqlalchemy.create_engine("postgresql+psycopg2://")
inspector = sqlalchemy.inspect(engine)
print(inspector.default_schema_name, inspector.get_schema_names(), inspector.get_enums(), inspector.get_domains())
for schema in None, "sales":
    for listing in "table_names", "view_names", "materialized_view_names", "sequence_names":
        print(listing, sorted(getattr(inspector, "get_" + listing)(schema)))
    for aspect in "columns", "pk_constraint", "foreign_keys", "indexes", "unique_constraints", "check_constraints", "table_comment":
        found = getattr(inspector, "get_multi_" + aspect)(schema, kind=sqlalchemy.engine.ObjectKind.ANY)
        for table, parts in sorted(found.items()):
            for part in parts if isinstance(parts, list) else [parts]:
                print(aspect, table, part)
    for view in sorted(inspector.get_view_names(schema)):
        print(inspector.get_view_definition(view, schema))
print(inspector.has_table("customer"), inspector.has_table("nothing"), inspector.has_sequence("ticket"), inspector.has_schema("sales"))
print(inspector.get_temp_table_names(), inspector.has_index("customer", "customer_name"))

metadata = sqlalchemy.MetaData()
metadata.reflect(engine, schema="sales")
for name in sorted(metadata.tables):
    print(*sorted(line.strip(", ") for line in str(CreateTable(metadata.tables[name]).compile(engine)).splitlines()))

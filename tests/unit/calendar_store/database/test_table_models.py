import ast
import importlib
import inspect
import pkgutil
import re
import sqlite3
from contextlib import closing, suppress

import pytest
from sqlmodel import SQLModel

from tactful.assistant import storage as assistant_storage
from tactful.assistant.storage import tables as assistant_tables
from tactful.assistant.storage.migrations import ASSISTANT_SCHEMA
from tactful.calendar_store import editing, queries, storage, sync
from tactful.calendar_store.database.connection import open_connection
from tactful.calendar_store.storage import sync_tables
from tactful.calendar_store.storage import tables as calendar_tables
from tactful.calendar_store.storage.migrations import CALENDAR_SCHEMA
from tactful.calendar_store.storage.write_buffer import COLUMNS_BY_TABLE

STATEMENT_PATTERN = re.compile(r"\s*(SELECT|INSERT|REPLACE|UPDATE|DELETE) ")
TEMPLATE_FIELD_PATTERN = re.compile(r"\{\w+\}")


def list_tables(*modules):
    return [
        model.__table__
        for model in SQLModel.__subclasses__()
        if inspect.getmodule(model) in modules
    ]


@pytest.mark.parametrize(
    ("schema", "modules"),
    [(CALENDAR_SCHEMA, [calendar_tables, sync_tables]), (ASSISTANT_SCHEMA, [assistant_tables])],
    ids=["calendar", "assistant"],
)
def test_migrations_create_tables_and_columns_of_models(tmp_path, schema, modules):
    tables = list_tables(*modules)
    with closing(open_connection(tmp_path / "new.db", schema)) as connection:
        query = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite_%'"
        assert {name for (name,) in connection.execute(query)} == {table.name for table in tables}
        for table in tables:
            query = "SELECT name, pk > 0 FROM pragma_table_info(?)"
            expected_columns = {column.name: column.primary_key for column in table.columns}
            assert dict(connection.execute(query, [table.name])) == expected_columns


def list_static_statements(package):
    """Return the SQL in a package's string literals and in the constants that are f-strings."""
    statements = set()
    for module_info in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
        module = importlib.import_module(module_info.name)
        nodes = list(ast.walk(ast.parse(inspect.getsource(module))))
        fragments = {*node.values for node in nodes if isinstance(node, ast.JoinedStr)}
        values = [n.value for n in nodes if isinstance(n, ast.Constant) and n not in fragments]
        statements.update(
            value
            for value in (*values, *vars(module).values())
            if isinstance(value, str) and STATEMENT_PATTERN.match(value)
        )
    return statements


@pytest.mark.parametrize(
    ("schema", "packages"),
    [(CALENDAR_SCHEMA, [editing, queries, storage, sync]), (ASSISTANT_SCHEMA, [assistant_storage])],
    ids=["calendar", "assistant"],
)
def test_statements_compile_against_schema(tmp_path, schema, packages):
    statements = {*list_static_statements(package) for package in packages}
    assert len(statements) > 25
    with closing(open_connection(tmp_path / "new.db", schema)) as connection:
        for statement in statements:
            # Parameters are bound after the statement has been compiled.
            with suppress(sqlite3.ProgrammingError):
                connection.execute(f"EXPLAIN {TEMPLATE_FIELD_PATTERN.sub('TRUE', statement)}")


@pytest.mark.parametrize("table_name", COLUMNS_BY_TABLE)
def test_buffered_columns_match_table_model(table_name):
    expected_names = SQLModel.metadata.tables[table_name].columns.keys()
    assert re.findall(r"\w+", COLUMNS_BY_TABLE[table_name]) == expected_names

"""Validates JSON and paths against the fields, types and URL templates of Microsoft Graph v1.0.

The schema is generated from the models of msgraph-sdk (MIT), which is too large to install:

    pip download --no-deps msgraph-sdk
    python tests/support/graph_schema.py msgraph_sdk-*.whl
"""

import json
import re
import sys
from datetime import date, datetime
from functools import cache
from pathlib import Path
from zipfile import ZipFile

SCHEMA_PATH = Path(__file__).parent.parent / "data" / "graph-schema.json"

_ROOT_TYPES = ("Event", "Calendar", "TodoTask", "TodoTaskList", "ScheduleInformation")
_FIELD_PATTERN = re.compile(r'"(\w+)": lambda n : setattr\(self, \'\w+\', n\.get_(\w+)\((\w*)\)')
_BUILDER_PATH_PATTERN = re.compile(
    r"msgraph/generated/users/item/((calendars?|todo)/.*|user_item)_request_builder.py"
)
_UNUSED_PATH_PATTERN = re.compile(r"\$|[eE]xtensions|[pP]ermissions|Session|allowed")
_PRIMITIVE_TYPES = {"str": str, "int": int, "bool": bool}
_TEXT_PARSERS = {"date": date.fromisoformat, "datetime": datetime.fromisoformat}


@cache
def load_schema():
    """Return the fields of each object type, and the values of each enumeration."""
    return json.loads(SCHEMA_PATH.read_text())["types"]


@cache
def _load_operations():
    return json.loads(SCHEMA_PATH.read_text())["operations"]


def validate_operation(method, segments):
    """Raise `AssertionError` unless Graph has `method` for the path `segments`, such as me/todo."""
    assert any(
        method in methods.split()
        and len(template := path.split("/")) == len(segments)
        and all(part in ("*", segment) for part, segment in zip(template, segments, strict=True))
        for path, methods in _load_operations().items()
    ), "unknown operation"


def validate_json(value, type_name):
    """Raise `AssertionError` or `ValueError` unless `value` is null or of type `type_name`."""
    if value is None:
        return
    if type_name.startswith("["):
        assert isinstance(value, list), f"{value!r} is not a {type_name}"
        for element in value:
            validate_json(element, type_name[1:-1])
    elif type_name in _PRIMITIVE_TYPES:
        assert type(value) is _PRIMITIVE_TYPES[type_name], f"{value!r} is not a {type_name}"
    elif type_name in _TEXT_PARSERS:
        _TEXT_PARSERS[type_name](value)
    elif isinstance(type_definition := load_schema()[type_name], list):
        assert value in type_definition, f"{value!r} is not a {type_name}"
    else:
        for name, field_value in value.items():
            if not name.startswith("@"):
                assert name in type_definition, f"{type_name} has no field {name}"
                validate_json(field_value, type_definition[name])


def _read_type(wheel_archive, type_name, types):
    """Add `type_name` to `types`, with the types that it refers to."""
    if type_name in types or type_name.islower():
        return
    module_name = re.sub(r"(?<!^)(?=[A-Z])", "_", type_name).lower()
    source = wheel_archive.read(f"msgraph/generated/models/{module_name}.py").decode()
    if "Enum)" in source:
        types[type_name] = re.findall(r'= "(\w+)"', source)
        return
    fields = types[type_name] = {}
    base_name = re.search(r"class \w+\((\w+)", source)[1]
    if base_name != "AdditionalDataHolder":
        _read_type(wheel_archive, base_name, types)
        fields |= types[base_name]
    for name, getter_name, argument in _FIELD_PATTERN.findall(source):
        field_type = argument or getter_name.removesuffix("_value")
        fields[name] = f"[{field_type}]" if "collection" in getter_name else field_type
        _read_type(wheel_archive, field_type, types)


def _read_operations(wheel_archive):
    """Return the HTTP methods by path, in which "*" stands for an id."""
    operations = {}
    for name in filter(_BUILDER_PATH_PATTERN.fullmatch, sorted(wheel_archive.namelist())):
        source = wheel_archive.read(name).decode().replace("%24", "$")
        template = re.search(r'"\{\+baseurl\}/users/\{user%2Did\}(.*?)(\{?\?.*)?"', source)[1]
        path = "me" + re.sub(r"\{.*?\}", "*", template).removesuffix("()")
        if not _UNUSED_PATH_PATTERN.search(path):
            operations[path] = " ".join(re.findall(r"async def (\w+)", source)).upper()
    return operations


def write_schema(wheel_path):
    types = {}
    with ZipFile(wheel_path) as wheel_archive:
        for type_name in _ROOT_TYPES:
            _read_type(wheel_archive, type_name, types)
        operations = json.dumps(_read_operations(wheel_archive), indent=0)
    lines = ",\n".join(f'"{name}": {json.dumps(types[name])}' for name in sorted(types))
    SCHEMA_PATH.write_text(
        f'{{"source": "{wheel_path.name}", "types": {{\n{lines}\n}}, "operations": {operations}}}\n'
    )


if __name__ == "__main__":
    write_schema(Path(sys.argv[1]))

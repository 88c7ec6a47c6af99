"""Properties and components that keep their source lines, so an edit preserves all other lines.

icalendar tokenizes parameters that have escapes, lists or errors. Plain ones are handled here,
because importing icalendar takes longer than a whole edit; a test checks that both agree. Its
object model is not used: building it takes several times as long as the rest of an import.
"""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

lazy from icalendar.parser import Contentline, Parameters, split_on_unescaped_comma

from tactful.calendar_store.errors import TactError

MAX_PREFIX_LENGTH = 20_000  # characters in a line's name and parameters
_MAX_INTEGER_DIGITS = 11
# Matches `DTSTART;TZID=(UTC-05:00) Eastern Time:20270301T100000`, whose TZID lacks its quotes.
_UNQUOTED_TZID_PATTERN = re.compile(
    r'([^:]*;TZID=)(\(?(?:UTC|GMT) ?[+-]\d\d?:\d\d[^"]{0,100}?)(:\d{8}[\dTZ,]*)'
)
# A value has no escape, control character or outer space, and a delimiter only between quotes.
_PLAIN_PARAMETER_PATTERN = re.compile(
    r""";([A-Z0-9-]+)=(?:"([^"\\^%\x00-\x1f\x7f]+)"|(?! )([^"\\^%\x00-\x1f\x7f,:;=]+)(?<! ))"""
)
_CONTROL_CHARACTER_PATTERN = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]")  # RFC 5545, 3.1
_NAME_PATTERN = re.compile(r"[A-Z0-9-]+")
# The commonest parameters, with values that need no escapes. Only a CN with a space needs quotes.
_WRITABLE_PARAMETER_PATTERN = re.compile(
    r"(?!TZID=UTC$)(?:TZID|VALUE|RELATED|PARTSTAT|RSVP|LANGUAGE|ROLE|CUTYPE|EMAIL|X-NUM-GUESTS|CN)"
    r"=[\w/+.@ -]+"
)
_ESCAPE_SEQUENCE_PATTERN = re.compile(r"\\([\\,;:nN])")
_TEXT_ESCAPES = str.maketrans({"\\": "\\\\", ";": "\\;", ",": "\\,", "\n": "\\n", "\r": "\\n"})

type ParameterMap = Mapping[str, str | list[str]]


class Property(NamedTuple):
    """One content line."""

    name: str  # empty if the line is not a valid property
    parameters: ParameterMap
    value: str  # still escaped
    prefix: str  # the line up to the value; lines with equal prefixes share one string

    @property
    def line(self) -> str:
        return self.prefix + self.value

    @property
    def text(self) -> str:
        """The unescaped value."""
        return _unescape_text(self.value) if "\\" in self.value else self.value

    def list_texts(self) -> list[str]:
        """Return the unescaped elements of a comma-separated value."""
        if "\\" in self.value:
            return list(split_on_unescaped_comma(self.value))
        return self.value.split(",")

    def get_parameter(self, name: str) -> str:
        """Return the parameter's values joined by commas, or "" if it is absent."""
        value = self.parameters.get(name, "")
        return value if isinstance(value, str) else ",".join(value)

    def replace_parameters(self, **changes: str | None) -> Property:
        """Return a copy with `changes` applied. None removes a parameter; "_" stands for "-"."""
        parameters = dict(self.parameters)
        for keyword, value in changes.items():
            name = keyword.replace("_", "-")
            if value is None:
                parameters.pop(name, None)
            else:
                parameters[name] = value
        return make_property(self.name, self.value, parameters)


@lru_cache(maxsize=4096)
def _parse_prefix(prefix: str) -> tuple[str, ParameterMap, str]:
    """Return the name, the parameters and `prefix` with its colon. An invalid name is "".

    Control characters are removed, because they would make the whole property invalid.
    """
    if len(prefix) > MAX_PREFIX_LENGTH:
        return "", {}, f"{prefix}:"
    prefix = _CONTROL_CHARACTER_PATTERN.sub("", prefix)
    if name_and_parameters := _parse_plain_prefix(prefix):
        return *name_and_parameters, f"{prefix}:"
    try:
        name, parameters, _ = Contentline(prefix.rstrip(";") + ":").raw_parts()
    except ValueError:
        return "", {}, f"{prefix}:"
    return name.upper(), dict(parameters), f"{prefix}:"


def _parse_plain_prefix(prefix: str) -> tuple[str, ParameterMap] | None:
    """Return the name and the parameters, or None if `prefix` needs icalendar's tokenizer."""
    name = prefix.partition(";")[0]
    if not _NAME_PATTERN.fullmatch(name):
        return None
    parameters = {}
    index = len(name)
    while match := _PLAIN_PARAMETER_PATTERN.match(prefix, index):
        parameters[match[1]] = match[2] or match[3]
        index = match.end()
    return (name, parameters) if index == len(prefix) else None


def _find_value_separator(line: str) -> int:
    """Return the index of the first colon that is not between quotes, or -1."""
    index = line.find(":")
    quote_count = line.count('"', 0, index)
    while index >= 0 and quote_count % 2:
        start, index = index, line.find(":", index + 1)
        quote_count += line.count('"', start, index)
    return index


def parse_property(line: str) -> Property:
    """Parse one unfolded line. An invalid line becomes a property with an empty name."""
    prefix, colon, value = line.partition(":")
    if not colon:
        return Property(name="", parameters={}, value="", prefix=line)
    if '"' in prefix:  # the first colon may be inside a quoted parameter
        separator_index = _find_value_separator(line[:MAX_PREFIX_LENGTH])
        if separator_index > 0:
            prefix = line[:separator_index]
            value = line[separator_index + 1 :]
    elif prefix[-1:].isdigit() and (match := _UNQUOTED_TZID_PATTERN.fullmatch(line)):
        return parse_property(f'{match[1]}"{_unescape_text(match[2])}"{match[3]}')
    name, parameters, prefix = _parse_prefix(prefix)
    return Property(name, parameters, value, prefix)  # positional: runs for every imported line


def make_property(name: str, value: str, parameters: ParameterMap | None = None) -> Property:
    """Create a property from a `value` that is already escaped."""
    if "\n" in value or "\r" in value:
        raise TactError(f"The {name} property cannot contain a line break.")
    prefix = f"{name};{_format_parameters(parameters)}" if parameters else name
    return parse_property(f"{prefix}:{value}")


def _format_parameters(parameters: ParameterMap) -> str:
    pairs = sorted(parameters.items())
    if all(_WRITABLE_PARAMETER_PATTERN.fullmatch(f"{name}={value}") for name, value in pairs):
        return ";".join(
            f'CN="{value}"' if name == "CN" and " " in value else f"{name}={value}"
            for name, value in pairs
        )
    return str(Parameters(parameters).to_ical().decode())


def escape_text(text: str) -> str:
    """Escape `text` as an iCalendar TEXT value (RFC 5545, 3.3.11)."""
    return text.replace("\r\n", "\n").translate(_TEXT_ESCAPES)


def _unescape_text(value: str) -> str:
    return _ESCAPE_SEQUENCE_PATTERN.sub(lambda match: "\n" if match[1] in "nN" else match[1], value)


class Component:
    """A BEGIN/END block with its properties in source order. Compared and hashed by identity."""

    __slots__ = ("_properties_by_name", "children", "is_unclosed", "name", "properties")

    def __init__(self, name: str, properties: Iterable[Property] = ()) -> None:
        self.name = name
        self.properties = list(properties)
        self.children: list[Component] = []
        self.is_unclosed = False  # the source had no END line for it
        self._properties_by_name: dict[str, Property] | None = None

    def get_property(self, name: str) -> Property | None:
        """Return the first property called `name`. Empty values, which some clients write, are
        treated as absent.
        """
        if self._properties_by_name is None:
            self._properties_by_name = {
                prop.name: prop for prop in reversed(self.properties) if prop.value
            }
        return self._properties_by_name.get(name)

    def get_properties(self, name: str) -> list[Property]:
        """Return all properties called `name`, or an empty list if none of them has a value."""
        if self.get_property(name) is None:
            return []
        return [prop for prop in self.properties if prop.name == name]

    def get_text(self, name: str) -> str:
        """Return the property's unescaped value, or "" if it is absent."""
        prop = self.get_property(name)
        return prop.text if prop else ""

    def get_keyword(self, name: str) -> str:
        """Return the property's value stripped and in uppercase."""
        return self.get_text(name).strip().upper()

    def get_integer(self, name: str) -> int:
        """Return the property's value, or 0 if it is absent or not an unsigned integer."""
        value = self.get_text(name).strip()
        return int(value) if value.isdecimal() and len(value) <= _MAX_INTEGER_DIGITS else 0

    def may_contain_url(self) -> bool:
        """Test for slashes, also as HTML entities. Loading the link patterns takes 5 ms."""
        return any("/" in prop.value or "&" in prop.value for prop in self.properties)

    def replace_properties(self, name: str, properties: Iterable[Property]) -> None:
        """Replace all properties called `name`, at the index of the first one or at the end."""
        names = [prop.name for prop in self.properties]
        index = names.index(name) if name in names else len(names)
        other_properties = [prop for prop in self.properties if prop.name != name]
        self.properties = [*other_properties[:index], *properties, *other_properties[index:]]
        self._properties_by_name = None

    def remove_properties(self, *names: str) -> None:
        self.properties = [prop for prop in self.properties if prop.name not in names]
        self._properties_by_name = None

    def set_property(self, prop: Property) -> None:
        """Make `prop` the only property with its name."""
        self.replace_properties(prop.name, [prop])

    def deep_copy(self) -> Component:
        component_copy = Component(self.name, self.properties)
        component_copy.children = [child.deep_copy() for child in self.children]
        return component_copy

    def to_lines(self) -> list[str]:
        """Return the unfolded lines, including BEGIN and END."""
        lines = [f"BEGIN:{self.name}", *[prop.prefix + prop.value for prop in self.properties]]
        for child in self.children:
            lines += child.to_lines()
        lines.append(f"END:{self.name}")
        return lines

    def to_text(self) -> str:
        return "\n".join(self.to_lines())

"""Corrects click's completion for bash, zsh and fish, which corrupts values such as titles.

click's bash script inserts a value unquoted, so a title from an invitation could run as a command,
and it splits words at ":". Its fish script truncates a value at a comma. In zsh and fish, it
drops the option of "--calendar=NAME".
"""

import os
import re
import shlex
from typing import Any, override

from click.shell_completion import (
    BashComplete,
    CompletionItem,
    FishComplete,
    ShellComplete,
    ZshComplete,
    add_completion_class,
)

_BASH_SOURCE = """\
%(complete_func)s() {
    local line
    COMPREPLY=()
    while IFS= read -r line; do
        case $line in
            dir,*) compopt -o dirnames ;;
            file,*) compopt -o default ;;
            plain,*) COMPREPLY+=("${line#plain,}") ;;
        esac
    done < <(env COMP_WORDS="${COMP_LINE:0:COMP_POINT}" COMP_REPLACED_TEXT="$2" \\
        %(complete_var)s=bash_complete %(prog_name)s)
}
complete -o nosort -F %(complete_func)s %(prog_name)s
"""
_FISH_SOURCE = """\
function %(complete_func)s
    for line in (env COMP_WORDS=(commandline -cp | string collect) \\
            %(complete_var)s=fish_complete %(prog_name)s)
        set -l fields (string split --max 1 , -- $line)
        switch $fields[1]
            case dir
                __fish_complete_directories $fields[2]
            case file
                __fish_complete_path $fields[2]
            case plain
                printf '%%s\\n' $fields[2]
        end
    end
end
complete --no-files --keep-order --command %(prog_name)s --arguments "(%(complete_func)s)"
"""
_UNQUOTED_SPECIAL_PATTERN = re.compile(r"[^\w@%+=:,./\x80-\U0010ffff-]")
_ESCAPES_BY_QUOTE = frozendict(
    {
        "'": str.maketrans({"'": r"'\''"}),
        # Inside double quotes, a backslash before "!" would remain.
        '"': str.maketrans({"!": r'"\!"'} | {symbol: f"\\{symbol}" for symbol in '\\"$`'}),
    }
)


class _BashComplete(BashComplete):
    source_template = _BASH_SOURCE

    @override
    def get_completion_args(self) -> tuple[list[str], str]:
        words, _quote = _split_line(os.environ["COMP_WORDS"])
        return words[1:-1], words[-1]

    @override
    def format_completion(self, item: CompletionItem[Any]) -> str:
        """Return the quoted text that replaces `COMP_REPLACED_TEXT`, the end of the last word."""
        value = item.value
        replaced_text = os.environ.get("COMP_REPLACED_TEXT")
        if item.type == "plain" and replaced_text is not None:
            line = os.environ["COMP_WORDS"]
            kept_words, quote = _split_line(line.removesuffix(replaced_text))
            kept_text = kept_words[-1]
            if kept_text.startswith("--") and not value.startswith("--"):
                kept_text = kept_text.partition("=")[2]
            value = _escape_for_bash(value[len(kept_text) :], quote)
        return f"{item.type},{value}"


class _WholeWordComplete(ShellComplete):
    """For a shell that replaces the whole word, including the option before "="."""

    @override
    def get_completions(self, args: list[str], incomplete: str) -> list[CompletionItem[str]]:
        items = super().get_completions(args, incomplete)
        option_name, separator, _value = incomplete.partition("=")
        if separator and option_name.startswith("--"):
            for item in items:
                item.value = f"{option_name}={item.value}"
        return items


class _ZshComplete(_WholeWordComplete, ZshComplete):
    pass


class _FishComplete(_WholeWordComplete, FishComplete):
    source_template = _FISH_SOURCE

    @override
    def get_completion_args(self) -> tuple[list[str], str]:
        words, _quote = _split_line(os.environ["COMP_WORDS"])
        return words[1:-1], words[-1]


def register_completion_scripts() -> None:
    add_completion_class(_BashComplete)
    add_completion_class(_ZshComplete)
    add_completion_class(_FishComplete)


def _split_line(line: str) -> tuple[list[str], str]:
    """Return the words of `line`, of which the last may be empty, and its unclosed quote."""
    # The sentinel completes a final backslash, and makes a word of nothing after a final space.
    for quote in ("", "'", '"'):
        try:
            *words, last_word = shlex.split(f"{line}_{quote}")
        except ValueError:
            continue
        return [*words, last_word[:-1]], quote
    raise AssertionError("A line ends inside at most one quote.")


def _escape_for_bash(value: str, quote: str) -> str:
    if not quote:
        return _UNQUOTED_SPECIAL_PATTERN.sub(r"\\\g<0>", value)
    escaped_value = value.translate(_ESCAPES_BY_QUOTE[quote])
    # readline appends the closing quote, unless the text already ends with that character.
    return escaped_value + quote if escaped_value.endswith(quote) else escaped_value

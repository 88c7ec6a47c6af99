"""Generated files are current, and the documentation's links and samples work."""

import re
import runpy
from pathlib import Path

import click
import pytest

from tactful.ui.cli.root import dispatch_command
from tactful.ui.config.settings_file import load_settings
from tactful.ui.tui.core.keymap import Keymap

REPOSITORY_DIRECTORY = Path(__file__).parents[1]
DOCS_DIRECTORY = REPOSITORY_DIRECTORY / "docs"
REFERENCE_DIRECTORY = DOCS_DIRECTORY / "reference"


def iterate_json_commands(group=dispatch_command, parent_path="tact"):
    """Yield the path, such as "tact todo add", of each command that has a --json option."""
    for name in group.list_commands(None):
        command = group.get_command(None, name)
        command_path = f"{parent_path} {name}"
        if any("--json" in parameter.opts for parameter in command.params):
            yield command_path
        if isinstance(command, click.Group):
            yield from iterate_json_commands(command, command_path)


@pytest.mark.parametrize("file_name", sorted(path.name for path in REFERENCE_DIRECTORY.iterdir()))
def test_reference_page_is_current(file_name):
    texts_by_file_name = runpy.run_path(DOCS_DIRECTORY / "reference.py")["render_pages"]()
    committed_text = (REFERENCE_DIRECTORY / file_name).read_text("utf-8")
    assert committed_text == texts_by_file_name[file_name], "run `make docs`"


def test_locale_table_is_current():
    generator = runpy.run_path(DOCS_DIRECTORY / "locale_table.py")
    committed_text = generator["OUTPUT_PATH"].read_text("utf-8")
    assert committed_text == generator["render_module"](), "run `make docs`"


def test_json_reference_covers_every_command_with_json_option():
    headings = re.findall("^## (.+)", (REFERENCE_DIRECTORY / "json.md").read_text("utf-8"), re.M)
    # A heading with an option describes a second format of a command that has its own heading.
    documented_commands = [
        path for heading in headings if " --" not in heading for path in heading.split(", ")
    ]
    assert sorted(documented_commands) == sorted(iterate_json_commands())


def test_sample_settings_are_valid(tmp_path):
    page_text = (REFERENCE_DIRECTORY / "settings.md").read_text("utf-8")
    (sample_text,) = re.findall("```toml\n(.*?)```", page_text, re.DOTALL)
    settings_path = tmp_path / "config.toml"
    settings_path.write_text(sample_text)
    settings = load_settings(settings_path, {})
    Keymap(settings.keys, settings_path)
    assert settings.keys == {"today": "ctrl+y"}


def test_relative_links_point_to_existing_files():
    page_paths = [*REPOSITORY_DIRECTORY.glob("*.md"), *DOCS_DIRECTORY.rglob("*.md")]
    target_paths = [
        page_path.parent / target
        for page_path in page_paths
        for target in re.findall(r"\]\((?!http)([^)#]+)", page_path.read_text("utf-8"))
    ]
    assert len(target_paths) > 20
    assert [path for path in target_paths if not path.exists()] == []

import pytest
from textual.events import Key
from textual.keys import KEY_TO_UNICODE_NAME, Keys, key_to_character

from tactful.calendar_store.errors import TactError
from tactful.ui.tui.core.commands import COMMANDS_BY_NAME, ScreenId
from tactful.ui.tui.core.keymap import Keymap


@pytest.fixture
def settings_path(tmp_path):
    return tmp_path / "config.toml"


@pytest.mark.parametrize(
    ("screen_id", "key_event", "expected_name"),
    [
        pytest.param(ScreenId.CALENDAR, Key("a", "a"), "add", id="letter"),
        pytest.param(ScreenId.SYNC, Key("a", "a"), "add_account", id="other-screen"),
        pytest.param(ScreenId.CALENDAR, Key("slash", "/"), "search", id="punctuation"),
        pytest.param(ScreenId.CALENDAR, Key("shift+k", "K"), "move_earlier", id="shift"),
        pytest.param(ScreenId.CALENDAR, Key("alt+a", "a"), None, id="other-modifier"),
    ],
)
def test_keymap_finds_default_command(settings_path, screen_id, key_event, expected_name):
    assert Keymap({}, settings_path).find_command(screen_id, key_event) == expected_name


@pytest.mark.parametrize(
    ("keys_text", "expected_labels"),
    [
        pytest.param("N, F2", ["N", "f2"], id="list"),
        pytest.param("", [], id="unbound"),
        pytest.param(",", [","], id="comma"),
        pytest.param("shift+n", ["N"], id="shifted-letter"),
        pytest.param("exclamation_mark", ["!"], id="named-character"),
        pytest.param("shift+ctrl+up", ["ctrl+shift+↑"], id="sorted-modifiers"),
    ],
)
def test_keymap_normalizes_override(settings_path, keys_text, expected_labels):
    assert Keymap({"add": keys_text}, settings_path).list_key_labels("add") == expected_labels


def test_keymap_accepts_key_names_of_textual(settings_path):
    key_names = [key.value for key in Keys if key.value.isalnum()]
    keymap = Keymap({"today": ",".join(f"super+{name}" for name in key_names)}, settings_path)
    assert len(keymap.get_keys("today")) == len(key_names)
    unbound_commands = dict.fromkeys(COMMANDS_BY_NAME, "")
    keymap = Keymap({**unbound_commands, "today": ",".join(KEY_TO_UNICODE_NAME)}, settings_path)
    assert keymap.get_keys("today") == tuple(map(key_to_character, KEY_TO_UNICODE_NAME))


def test_keymap_override_frees_default_key(settings_path):
    assert Keymap({"add": "N"}, settings_path).is_key_unbound("a", [ScreenId.CALENDAR])


@pytest.mark.parametrize(
    ("command_name", "keys_text", "expected_message"),
    [
        pytest.param("tody", "T", "Did you mean 'today'", id="unknown-command"),
        pytest.param("today", "a", "already bound to 'add'", id="conflict"),
        pytest.param("add", "right_square_bracket", "bound to 'next_page'", id="named-conflict"),
        pytest.param("add", "control+a", "Invalid key", id="unknown-modifier"),
        pytest.param("add", "entr", "Invalid key 'entr'", id="unknown-key"),
    ],
)
def test_keymap_rejects_override_with_line_number(
    settings_path, command_name, keys_text, expected_message
):
    settings_path.write_text(f'[keys]\n{command_name} = "{keys_text}"')
    with pytest.raises(TactError, match=f"config.toml, line 2: .*{expected_message}"):
        Keymap({command_name: keys_text}, settings_path)


def test_keymap_gives_new_default_key_to_override(settings_path):
    keymap = Keymap({"add": "!"}, settings_path)
    assert keymap.list_key_labels("flip_modality") == []
    assert keymap.list_key_labels("toggle_always") == ["!"]

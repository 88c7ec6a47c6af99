"""Loading and saving config.toml."""

import tomllib

import pytest

from tactful.assistant.activity.sensors.registry import SENSOR_NAMES
from tactful.assistant.channels.registry import CHANNEL_NAMES
from tactful.calendar_store.errors import TactError
from tactful.profiling import InterruptionLearner
from tactful.ui.config.settings import Settings
from tactful.ui.config.settings_file import load_settings, save_setting
from tactful.ui.tui.core.commands import COMMANDS_BY_NAME


@pytest.fixture
def settings_path(tmp_path):
    return tmp_path / "config.toml"


def test_load_settings_returns_defaults_without_file(settings_path):
    assert load_settings(settings_path, {}) == Settings()


INVALID_SETTINGS = frozendict(
    unknown_name=(
        'hours = 12\n\nteme = "dark"',
        "line 3: No such setting 'teme'. Did you mean 'theme'?",
    ),
    choice=("hours = 13", "line 1: Invalid value for 'hours': expected one of 12, 24."),
    zone=('zone = "Berlin"', "line 1: Invalid value for 'zone': expected an IANA time zone"),
    duration=('snooze = "soon"', "line 1: Invalid value for 'snooze': "),
    list=('sensors = "tmux"', "line 1: Invalid value for 'sensors': expected a list"),
    range=("update_threshold = 2", "expected a number from 0 to 1"),
    boolean=("learning = 1", "expected true or false"),
    key_table=("[keys]\ntoday = 1", "line 1: Invalid value for 'keys'"),
    no_break_space=("hours =\u00a012", "unexpected NO-BREAK SPACE"),
    syntax=("theme = dark", "line 1, column 9"),
)


@pytest.mark.parametrize(
    ("text", "expected_message"), INVALID_SETTINGS.values(), ids=INVALID_SETTINGS.keys()
)
def test_load_settings_names_line_and_key_of_error(settings_path, text, expected_message):
    settings_path.write_text(text)
    with pytest.raises(TactError) as exception_info:
        load_settings(settings_path, {})
    assert expected_message in str(exception_info.value)


@pytest.mark.parametrize(
    ("key", "names"),
    [
        pytest.param("channels", CHANNEL_NAMES, id="channels"),
        pytest.param("sensors", SENSOR_NAMES, id="sensors"),
    ],
)
def test_load_settings_accepts_every_registered_name(settings_path, key, names):
    save_setting(settings_path, key, list(map(str, names)))
    assert getattr(load_settings(settings_path, {}), key) == names


@pytest.mark.parametrize("method", InterruptionLearner.METHODS)
def test_load_settings_accepts_every_method(settings_path, method):
    save_setting(settings_path, "method", method)
    assert load_settings(settings_path, {}).method == method


@pytest.mark.parametrize(
    ("original_text", "expected_text"),
    [
        pytest.param(
            '[keys]\ntoday = "T"\n', 'theme = "light"\n\n[keys]\ntoday = "T"\n', id="before-table"
        ),
        pytest.param(
            "# theme = 'x'\ntheme = 'dark'  # note\n",
            "# theme = 'x'\ntheme = 'light'  # note\n",
            id="comments",
        ),
        pytest.param('"theme" = "dark"', '"theme" = "light"', id="quoted-key"),
    ],
)
def test_save_setting_preserves_other_content(settings_path, original_text, expected_text):
    settings_path.write_text(original_text)
    save_setting(settings_path, "theme", "light")
    assert settings_path.read_text() == expected_text


def test_save_setting_escapes_control_characters(settings_path):
    save_setting(settings_path, "mail_command", ["a\x7f\x1b"])
    assert tomllib.loads(settings_path.read_text()) == {"mail_command": ["a\x7f\x1b"]}


def test_save_setting_replaces_array_with_comments(settings_path):
    settings_path.write_text('addresses = [\n  "a@example.org",  # [work]\n]\nhours = 12\n')
    save_setting(settings_path, "addresses", ["b@example.org"])
    assert tomllib.loads(settings_path.read_text()) == {"addresses": ["b@example.org"], "hours": 12}


def test_save_setting_preserves_symlink_and_permissions(tmp_path, settings_path):
    target_path = tmp_path / "dotfile"
    target_path.touch()
    target_path.chmod(0o640)
    settings_path.symlink_to(target_path)
    save_setting(settings_path, "theme", "light")
    assert settings_path.is_symlink()
    assert target_path.read_text() == 'theme = "light"\n'
    assert target_path.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize(
    "text", ["hours = ", "[keys]\na = 1\na = 2"], ids=["missing-value", "duplicate-key"]
)
def test_save_setting_leaves_invalid_file_unchanged(settings_path, text):
    settings_path.write_text(text)
    with pytest.raises(TactError, match='Add theme = "light" to it manually'):
        save_setting(settings_path, "theme", "light")
    assert settings_path.read_text() == text


def test_load_settings_applies_settings_below_key_table(settings_path):
    settings_path.write_text('[keys]\ntoday = "T"\nlearning = false\nsnooze = "10m"')
    settings = load_settings(settings_path, {})
    assert (settings.learning, settings.snooze.seconds) == (False, 600)
    assert settings.keys == {"today": "T"}


def test_load_settings_keeps_key_of_command_named_like_setting(settings_path):
    assert COMMANDS_BY_NAME.keys() & Settings._fields == {"snooze"}
    settings_path.write_text('[keys]\nsnooze = "5,z"')
    assert load_settings(settings_path, {}).keys == {"snooze": "5,z"}


def test_save_setting_replaces_setting_below_key_table(settings_path):
    settings_path.write_text('[keys]\ntoday = "T"\ntheme = "dark"\n')
    save_setting(settings_path, "theme", "light")
    assert load_settings(settings_path, {}).theme == "light"


@pytest.mark.parametrize("value", ['""', '"none"', "false"])
def test_load_settings_accepts_disabled_quiet_hours(settings_path, value):
    settings_path.write_text(f"quiet_hours = {value}")
    assert load_settings(settings_path, {}).quiet_hours is None


def test_load_settings_accepts_quoted_number(settings_path):
    settings_path.write_text('horizon_days = "365"')
    assert load_settings(settings_path, {}).horizon_days == 365


def test_save_setting_creates_private_file(settings_path):
    save_setting(settings_path, "theme", "light")
    assert settings_path.stat().st_mode & 0o077 == 0

"""`tact config`."""

import pytest

from tactful.ui.config.setting_values import format_raw_value
from tactful.ui.config.settings import Settings


def read_settings_text(tact):
    return (tact.home_directory / "config.toml").read_bytes().decode()


def test_config_lists_every_setting_with_value_that_it_accepts(tact):
    defaults = tact.load_environment().settings
    entries = tact.run_json("config")
    assert [entry["key"] for entry in entries] == list(Settings._fields)
    for entry in entries:
        tact.run_command("config", entry["key"], format_raw_value(entry["value"]))
    assert tact.load_environment().settings == defaults


@pytest.mark.parametrize(
    ("key", "text", "expected_line"),
    [
        ("hours", "12", "hours = 12"),
        ("learning", "off", "learning = false"),
        ("horizon_days", "30", "horizon_days = 30"),
        ("snooze", "10m", 'snooze = "10m"'),
        ("channels", "tmux, desktop", 'channels = ["tmux", "desktop"]'),
        ("channels", "", "channels = []"),
        ("notify_command", "say 'a, b'", 'notify_command = ["say", "a, b"]'),
        ("keys.today", "f6", '[keys]\ntoday = "f6"'),
    ],
)
def test_config_saves_typed_value(tact, key, text, expected_line):
    tact.run_command("config", key, text)
    assert read_settings_text(tact).strip() == expected_line


@pytest.mark.parametrize(
    ("key", "text", "expected_message"),
    [
        ("hours", "13", "expected one of 12, 24"),
        ("them", "light", "Did you mean 'theme'?"),
        ("theme.x", "light", "not a table"),
        ("channels", '["tmux"', "expected a list"),
        ("keys.tody", "T", "Did you mean 'today'?"),
        ("keys.today", "q", "already bound to 'quit'"),
        ("addresses", "ada", "has no '@'"),
        ("sync_every", "0", "above zero"),
        ("default_calendar", "Wrok", "Wrok"),
    ],
)
def test_config_rejects_invalid_value(tact, key, text, expected_message):
    command_result = tact.invoke_command("config", key, text)
    assert (command_result.exit_code, expected_message in command_result.stderr) == (2, True)
    assert not (tact.home_directory / "config.toml").exists()


def test_config_preserves_comments_and_line_endings(tact):
    tact.write_settings("\ufeff# Mine\r\nhours = 24  # clock\r\n\r\n[keys]\r\ntoday = 'f6'\r\n")
    original_text = read_settings_text(tact)
    tact.run_command("config", "hours", "12")
    assert read_settings_text(tact) == original_text.replace("24", "12")
    assert tact.run_command("config", "hours") == "12\n"


def test_config_inserts_setting_above_comment_of_table(tact):
    tact.write_settings("hours = 12\n\n# My keys\n[keys]\n")
    tact.run_command("config", "view", "day")
    assert read_settings_text(tact) == 'hours = 12\nview = "day"\n\n# My keys\n[keys]\n'


def test_config_keeps_setting_below_key_table_when_table_is_reset(tact):
    tact.write_settings('[keys]\ntoday = "f6"\nlearning = false\n')
    tact.run_command("config", "--reset", "keys")
    assert tact.load_environment().settings == Settings(learning=False)


@pytest.mark.parametrize(
    "invalid_text",
    ['theme = "pink"', "theme = dark", "theme: dark", 'theme = "dark"\ntheme = "dark"'],
)
def test_config_repairs_invalid_line(tact, invalid_text):
    tact.write_settings(f"# Mine\n{invalid_text}\nhours = 12\n")
    tact.run_command("config", "theme", "light")
    assert read_settings_text(tact) == '# Mine\ntheme = "light"\nhours = 12\n'


def test_config_reports_next_error_after_each_repair(tact):
    tact.write_settings("theme = dark\nview = day\ncolour = 1\n")
    assert "line 2" in tact.invoke_command("config", "theme", "light").stderr
    assert "'colour'" in tact.invoke_command("config", "--reset", "view").stderr
    assert tact.invoke_command("config", "--reset", "colour").stderr == ""
    assert tact.invoke_command("config", "--reset", "colour").exit_code == 2
    assert read_settings_text(tact) == 'theme = "light"\n'


@pytest.mark.parametrize("arguments", [[], ["--json"], ["notify_command"], ["activitywatch_url"]])
def test_config_prints_no_secret(tact, arguments):
    tact.write_settings(
        'notify_command = ["curl", "-u", "ada:hunter2", "--token=hunter2", "-phunter2"]\n'
        'activitywatch_url = "http://ada:hunter2@127.0.0.1/?key=hunter2"\npassword = "hunter2"'
    )
    output = tact.invoke_command("config", *arguments).output
    assert "***" in output
    assert "hunter2" not in output

"""Each test fails if a Textual upgrade changes the private name behind its function."""

from unittest.mock import Mock

import pytest
from textual._styles_cache import StylesCache
from textual.app import App
from textual.screen import Screen
from textual.widgets import Label, Tooltip

from tactful.ui.tui.core import textual_internals


class LabelApp(App):
    def compose(self):
        yield Label("Hello")


class NoTooltipApp(App):
    async def on_load(self):
        textual_internals.disable_tooltips(self)  # `run_test` overwrites an earlier assignment.


async def test_disable_tooltips_omits_tooltip_widget():
    async with App().run_test(tooltips=True) as pilot:
        assert pilot.app.screen.query(Tooltip)
    async with NoTooltipApp().run_test(tooltips=True) as pilot:
        assert not pilot.app.screen.query(Tooltip)


async def test_list_toasts_omits_removed_toast():
    async with App().run_test(notifications=True) as pilot:
        pilot.app.notify("First")
        pilot.app.notify("Second")
        await pilot.pause(0)
        first_toast, _second_toast = textual_internals.list_toasts(pilot.app)
        textual_internals.remove_toast(pilot.app, first_toast)
        assert [toast.message for toast in textual_internals.list_toasts(pilot.app)] == ["Second"]


async def test_terminal_output_reaches_driver(monkeypatch):
    app = App()
    async with app.run_test():
        driver_mock = Mock()
        monkeypatch.setattr(app._driver, "write", driver_mock.write)
        monkeypatch.setattr(app._driver, "flush", driver_mock.flush)
        textual_internals.write_to_terminal(app, "\a")
        textual_internals.flush_terminal(app)
        assert driver_mock.mock_calls == [("write", ("\a",), {}), ("flush", (), {})]


def test_terminal_output_is_dropped_before_app_runs(capfd):
    app = App()
    textual_internals.write_to_terminal(app, "\a")
    textual_internals.flush_terminal(app)
    assert capfd.readouterr() == ("", "")


async def test_render_screen_lines_renders_covered_screen():
    async with LabelApp().run_test() as pilot:
        covered_screen = pilot.app.screen
        await pilot.app.push_screen(Screen())
        assert textual_internals.render_screen_lines(covered_screen)[0].text.startswith("Hello")


async def test_clear_styles_cache_empties_cache():
    async with LabelApp().run_test() as pilot:
        textual_internals.render_screen_lines(pilot.app.screen)
        assert StylesCache.get_inner_outer.cache_info().currsize > 0
        textual_internals.clear_styles_cache()
        assert StylesCache.get_inner_outer.cache_info().currsize == 0


async def test_hide_traceback_locals_omits_values_from_crash_report(capfd):
    def raise_error(password):
        raise RuntimeError(f"length {len(password)}")

    app = App()
    textual_internals.hide_traceback_locals(app)
    with pytest.raises(RuntimeError):  # noqa: PT012
        async with app.run_test() as pilot:
            app.call_later(raise_error, "hunter2")
            await pilot.pause(0)
    report = capfd.readouterr().err
    assert "RuntimeError: length 7" in report
    assert "hunter2" not in report

"""Paints the first frame, and then loads and runs the app."""

import sys
from contextlib import closing

from tactful.calendar_store.errors import TactError
from tactful.ui.config.environment import Environment
from tactful.ui.tui.terminal import StartupTerminal, get_terminal_size
lazy from tactful.assistant.system.autostart import check_service
lazy from tactful.assistant.system.diagnostics import CheckStatus
lazy from tactful.assistant.system.memory import share_heap_between_threads
lazy from tactful.ui.jobs.training import run_training_job
lazy from tactful.ui.presentation.terminal.output import print_stderr
lazy from tactful.ui.tui import process
lazy from tactful.ui.tui.controllers.tutorial import Tutorial, start_tutorial
lazy from tactful.ui.tui.driver import create_driver_class
lazy from tactful.ui.tui.first_frame import detect_color_system, render_first_frame
lazy from tactful.ui.tui.session import AppSession

_BACKGROUND_DELAY_SECONDS = 0.1  # for the first frame to reach the terminal


def require_terminal() -> None:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise TactError("The calendar needs a terminal. Run `tact agenda` to print your events.")


def launch_app(environment: Environment, *, tutorial: Tutorial | None = None) -> None:
    """Run the calendar in the terminal until the user quits."""
    require_terminal()
    with closing(StartupTerminal()) as terminal:
        _run_app(environment, terminal, tutorial)


def _run_app(
    environment: Environment, terminal: StartupTerminal, tutorial: Tutorial | None
) -> None:
    def handle_first_frame() -> None:
        process.enable_garbage_collection()
        app.poll_callbacks.append(process.terminate_if_terminal_closed)
        app.set_timer(_BACKGROUND_DELAY_SECONDS, start_background_work)

    def start_background_work() -> None:
        app.poll_callbacks.append(session.environment_monitor.poll_files)
        session.start_threads()
        process.install_suspend_handler(session.delivery_thread.pause_task)
        prediction = app.load_controllers().prediction
        prediction.schedule_prediction()
        if tutorial is not None:
            start_tutorial(tutorial, app.host, app.state, app.load_controllers())

    session: AppSession = AppSession(
        environment,
        run_rebuild=lambda model_name: run_training_job(session.environment, model_name),
        on_first_frame=handle_first_frame,
    )
    was_empty = session.state.is_empty
    terminal.show_frame(
        render_first_frame(
            session.initial_display_config,
            session.state,
            session.views,
            get_terminal_size(),
            detect_color_system(environment.variables),
        )
    )
    share_heap_between_threads()  # it must precede the first thread
    terminal.typeahead.start_reading()
    process.shorten_switch_interval()
    with process.defer_log_output(), closing(session), closing(terminal):
        with process.make_imports_lazy():
            app = session.app
            app.load_controllers()  # the first key needs them
        app.driver_class = create_driver_class(terminal)
        app.run()
    if app.return_code:
        sys.exit(app.return_code)
    if was_empty and not app.state.is_empty:
        _print_service_hint(environment)


def _print_service_hint(environment: Environment) -> None:
    """Tell a new user that their reminders have stopped with the app."""
    check_result = check_service(environment.variables)
    if check_result.status is not CheckStatus.OK:
        remedy = check_result.remedy or check_result.detail
        print_stderr(f"No reminders arrive while the app is closed. {remedy}")

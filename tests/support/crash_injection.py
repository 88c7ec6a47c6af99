"""Kills a subprocess at a given SQL statement, so that a test can try every crash point."""

import itertools
import multiprocessing
import os
import signal
import sqlite3

_READ_PREFIXES = (
    "SELECT",
    "--",
    "PRAGMA cache_size",
    "PRAGMA data_version",
    "PRAGMA foreign_keys",
)
# With these modules preloaded in the fork server, one run takes milliseconds.
_PROCESS_CONTEXT = multiprocessing.get_context("forkserver")
_PROCESS_CONTEXT.set_forkserver_preload(
    [
        "tactful.assistant.scheduler",
        "tactful.assistant.storage.tables",
        "tactful.calendar_store.editing.editor",
        "tactful.calendar_store.sync.engine.pull",
        "tactful.calendar_store.transfer.importer",
        "tactful.ui.cli.editing.add",
        "tactful.ui.cli.editing.edit",
        "tactful.ui.cli.root",
        "mlxtend.frequent_patterns",
        "pytest",
    ]
)


def kill_at_statement(statement_index, job, *arguments):
    """Run `job(*arguments)` in a subprocess, and kill it at its write statement `statement_index`.

    Return False if the job finished before it reached that statement.
    """
    process = _PROCESS_CONTEXT.Process(target=_run_job, args=(statement_index, job, arguments))
    process.start()
    process.join()
    assert process.exitcode in (0, -signal.SIGKILL)
    return process.exitcode != 0


def _run_job(statement_index, job, arguments):
    statement_counter = itertools.count()
    original_connect = sqlite3.connect
    has_written = False

    def trace_statement(sql):
        nonlocal has_written
        # A crash during a read leaves the same state as a crash at the next write.
        if sql == "COMMIT":
            is_write, has_written = has_written, False
        else:
            is_write = sql != "BEGIN" and not sql.lstrip().startswith(_READ_PREFIXES)
            has_written |= is_write
        if is_write and next(statement_counter) == statement_index:
            os.kill(os.getpid(), signal.SIGKILL)

    def connect_with_tracing(*connect_arguments, **connect_options):
        connection = original_connect(*connect_arguments, **connect_options)
        connection.set_trace_callback(trace_statement)
        return connection

    sqlite3.connect = connect_with_tracing
    job(*arguments)

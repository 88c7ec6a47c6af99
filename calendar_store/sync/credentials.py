"""Passwords and feed URLs, which stay out of the calendar database because that is backed up.

Typed passwords go to the keyring. Feed URLs and password commands, which can themselves contain a
password, go to a JSON file with mode 0600. OAuth tokens go to the keyring or, if none works, to a
file of their own with mode 0600.
"""

import json
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
lazy import subprocess

lazy import keyring
lazy from keyring.errors import KeyringError

from tactful.calendar_store.errors import TactError
from tactful.calendar_store.filesystem import replace_private_file
from tactful.calendar_store.text import quote_text

COMMAND_TIMEOUT_SECONDS = 60
_KEYRING_SERVICE = "tactful"
_PRELOAD_WAIT_SECONDS = 1.0  # enough for a lookup that does not prompt
_UNLIMITED_SECONDS = 1e9  # `Thread.join` rejects infinity


@dataclass(frozen=True, slots=True, kw_only=True)
class AccountLogin:
    """A user name with a password for the keyring, or with a command that prints the password."""

    username: str
    password: str = field(default="", repr=False)
    password_command: str = field(default="", repr=False)


class _BackgroundCall[Result]:
    """Runs `function` on a daemon thread, because a keyring call has no timeout of its own."""

    def __init__(self, function: Callable[[], Result], timeout_seconds: float) -> None:
        self._timeout_seconds = timeout_seconds
        self._started_at = time.monotonic()
        self._thread_results: list[Result] = []
        self._error: Exception | None = None
        self._thread = threading.Thread(target=self._run_function, args=[function], daemon=True)
        self._thread.start()

    @property
    def has_failed(self) -> bool:
        return self._error is not None

    def wait_until_done(self, max_age_seconds: float = _UNLIMITED_SECONDS) -> bool:
        """Wait until the call is `max_age_seconds` old. Return whether it ended or timed out."""
        deadline = self._started_at + min(max_age_seconds, self._timeout_seconds)
        self._thread.join(max(deadline - time.monotonic(), 0))
        has_timed_out = time.monotonic() >= self._started_at + self._timeout_seconds
        return has_timed_out or not self._thread.is_alive()

    def find_result(self) -> Result | None:
        return self._thread_results[0] if self._thread_results else None

    def get_result(self) -> Result:
        self.wait_until_done()
        if self._error is not None:
            raise self._error
        if not self._thread_results:
            raise TactError(
                f"The keyring did not respond within {self._timeout_seconds:g} seconds. "
                "Answer its prompt, or use --password-command."
            )
        return self._thread_results[0]

    def _run_function(self, function: Callable[[], Result]) -> None:
        try:
            self._thread_results.append(function())
        except Exception as error:
            self._error = error


class CredentialStore:
    """Secrets by credential key. Write to it only while holding the sync lock.

    If `is_interactive`, a password command inherits the terminal and has no timeout.
    """

    def __init__(
        self,
        path: Path,
        *,
        is_interactive: bool = False,
        command_timeout_seconds: float = COMMAND_TIMEOUT_SECONDS,
    ) -> None:
        self._path = path
        self._is_interactive = is_interactive
        self._command_timeout_seconds = command_timeout_seconds
        # By key and password command. A pending lookup is reused, so that prompts do not pile up.
        self._lookups: dict[tuple[str, str], _BackgroundCall[str]] = {}

    def get_secret(self, key: str) -> str:
        """Return the feed URL or password command stored under `key`, or an empty string."""
        return self._load_secrets().get(key, "")

    def save_secret(self, key: str, secret: str) -> None:
        """Store `secret` under `key`. An empty `secret` deletes the entry."""
        secrets = self._load_secrets()
        if secret:
            secrets[key] = secret
        else:
            secrets.pop(key, None)
        self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        replace_private_file(self._path, json.dumps(secrets).encode())

    def get_password(self, key: str) -> str:
        """Return the password, cached so that each periodic sync does not unlock a vault again."""
        lookup = self._start_lookup(key)
        try:
            return lookup.get_result()
        finally:
            if lookup.has_failed:
                self.evict_cached_password(key)

    def preload_password(self, key: str, *, should_wait: bool) -> bool:
        """Start the lookup. Return whether `get_password` would now return or raise at once."""
        try:
            lookup = self._start_lookup(key)
        except TactError, OSError:
            return True
        return lookup.wait_until_done(_UNLIMITED_SECONDS if should_wait else _PRELOAD_WAIT_SECONDS)

    def find_cached_password(self, key: str) -> str | None:
        """Return the result of a lookup that has succeeded, without starting or awaiting one."""
        lookup = self._lookups.get((key, self.get_secret(key)))
        return lookup.find_result() if lookup else None

    def cache_password(self, key: str, password: str | None) -> None:
        """Adopt another process's `find_cached_password`, so that the user is not asked again."""
        self.evict_cached_password(key)
        if password is not None:
            lookup = _BackgroundCall(lambda: password, _UNLIMITED_SECONDS)
            lookup.wait_until_done()
            self._lookups[key, self.get_secret(key)] = lookup

    def evict_cached_password(self, key: str) -> None:
        self._lookups.pop((key, self.get_secret(key)), None)

    def save_password(self, key: str, password: str, password_command: str) -> None:
        """Store `password_command` in the file or, if it is empty, `password` in the keyring."""
        if not password_command:
            self._call_keyring(partial(_write_keyring, key, password)).get_result()
        self.save_secret(key, password_command)

    def save_tokens(self, key: str, tokens: str) -> None:
        """Store `tokens` for `get_password`. This does not require the sync lock.

        Tokens in a file stay there, because the process that wrote them has no keyring.
        """
        self.evict_cached_password(key)
        token_path = self.get_token_path(key)
        if not token_path.exists():
            with suppress(TactError):
                self._call_keyring(partial(_write_keyring, key, tokens)).get_result()
                return
        token_path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        replace_private_file(token_path, tokens.encode())

    def get_token_path(self, key: str) -> Path:
        return self._path.with_name(f"sync-tokens-{key}.json")

    def delete_credentials(self, key: str) -> None:
        """Delete what is stored under `key`, in the files or in the keyring."""
        self.get_token_path(key).unlink(missing_ok=True)
        if not self.get_secret(key):
            with suppress(KeyringError):
                delete_password = partial(keyring.delete_password, _KEYRING_SERVICE, key)
                self._call_keyring(delete_password).get_result()
        self.save_secret(key, "")

    def run_password_command(self, command: str) -> str:
        """Run `command` in a shell and return the first line of its standard output."""
        stream = None if self._is_interactive else subprocess.DEVNULL
        timeout_seconds = None if self._is_interactive else self._command_timeout_seconds
        with subprocess.Popen(
            command,
            shell=True,
            stdin=stream,
            stdout=subprocess.PIPE,
            stderr=stream,
            start_new_session=not self._is_interactive,
        ) as process:
            try:
                output, _ = process.communicate(timeout=timeout_seconds)
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)
                raise TactError(
                    f"The password command timed out after {timeout_seconds:g} seconds."
                ) from None
        if process.returncode:
            raise TactError(f"The password command failed with exit status {process.returncode}.")
        first_line = output.partition(b"\n")[0].rstrip(b"\r")
        if not first_line:
            raise TactError("The password command printed no password.")
        return first_line.decode(errors="replace")

    def _start_lookup(self, key: str) -> _BackgroundCall[str]:
        command = self.get_secret(key)
        if (key, command) not in self._lookups:
            if command:  # it has its own timeout
                run_command = partial(self.run_password_command, command)
                lookup = _BackgroundCall(run_command, _UNLIMITED_SECONDS)
            elif (token_path := self.get_token_path(key)).exists():
                lookup = _BackgroundCall(token_path.read_text, _UNLIMITED_SECONDS)
            else:
                lookup = self._call_keyring(partial(_read_keyring, key))
            self._lookups[key, command] = lookup
        return self._lookups[key, command]

    def _call_keyring[Result](self, function: Callable[[], Result]) -> _BackgroundCall[Result]:
        return _BackgroundCall(function, self._command_timeout_seconds)

    def _load_secrets(self) -> dict[str, str]:
        try:
            return dict(json.loads(self._path.read_bytes()))
        except FileNotFoundError:
            return {}
        except ValueError, TypeError:
            raise TactError(
                f"The credentials file {quote_text(str(self._path))} is corrupt. "
                "Delete it, then enter the passwords and feed URLs again."
            ) from None


def _read_keyring(key: str) -> str:
    with _translate_keyring_errors():
        password = keyring.get_password(_KEYRING_SERVICE, key)
    if password is None:
        raise TactError("The password is not in the keyring. See `tact account set --help`.")
    return password


def _write_keyring(key: str, password: str) -> None:
    with _translate_keyring_errors():
        keyring.set_password(_KEYRING_SERVICE, key, password)
        # The null backend, which pip's users often select, accepts a password and discards it.
        if keyring.get_password(_KEYRING_SERVICE, key) is None:
            raise TactError("The keyring does not store passwords. Use --password-command.")


@contextmanager
def _translate_keyring_errors() -> Iterator[None]:
    try:
        yield
    except KeyringError:
        raise TactError(
            "The keyring is locked or unavailable. Unlock it, or use --password-command. "
            "In the app, leave the password empty to give that command."
        ) from None

"""A client for the JSON APIs of Google and Microsoft: bearer tokens, errors and backoff."""

import json
import random
import time
from collections.abc import Mapping
from http import HTTPStatus
from typing import override
from urllib.parse import quote, urlencode

import niquests

from tactful.calendar_store.errors import TactError
from tactful.calendar_store.providers.base import JsonObject
from tactful.calendar_store.sync.backends.base import (
    AuthenticationError,
    OfflineError,
    RateLimitError,
    RequestRejectedError,
)
from tactful.calendar_store.sync.backends.http_client import HttpClient, parse_retry_after
from tactful.calendar_store.sync.backends.tokens import TokenProvider
from tactful.calendar_store.sync.config import SyncConfig
from tactful.calendar_store.text import format_count, sanitize_text

MAX_RETRY_COUNT = 4
MAX_RETRY_WAIT_SECONDS = 10  # A longer Retry-After ends the sync instead of delaying it.
_DEFAULT_RATE_LIMIT_SECONDS = 60
_MAX_MESSAGE_LENGTH = 300
# Google reports these with HTTP 403.
_RATE_LIMIT_REASONS = frozenset(
    {"rateLimitExceeded", "userRateLimitExceeded", "quotaExceeded", "dailyLimitExceeded"}
)


class ApiError(RequestRejectedError):
    """A response with a 4xx `status`. `reason` is the provider's error code, if it sent one."""

    def __init__(self, message: str, status: int, reason: str) -> None:
        super().__init__(message)
        self.status = status
        self.reason = reason

    @property
    def is_missing(self) -> bool:
        return self.status in (HTTPStatus.NOT_FOUND, HTTPStatus.GONE)


class _UncheckedHttpClient(HttpClient):
    @override
    def _check_availability(self, response: niquests.Response) -> None:
        """`ApiClient` handles these statuses, because it retries."""


class ApiClient:
    """Sends requests to the origin of `base_url`, and to no other."""

    def __init__(
        self,
        base_url: str,
        get_token: TokenProvider,
        config: SyncConfig,
        default_headers: Mapping[str, str] = frozendict(),
    ) -> None:
        self.base_url = base_url.rstrip("/")
        self._http_client = _UncheckedHttpClient(base_url, config, has_password=True)
        self._host = self._http_client.host
        self._get_token = get_token
        self._default_headers = {"Accept": "application/json", **default_headers}
        self._retry_delay_seconds = config.limits.retry_delay_seconds

    def make_url(self, *segments: str) -> str:
        """Return the URL of the path `segments`, each of which is percent-encoded."""
        return "/".join([self.base_url, *(quote(segment, safe="@") for segment in segments)])

    def send_request(
        self,
        method: str,
        url: str,
        *,
        query: Mapping[str, str] = frozendict(),
        body: JsonObject | None = None,
        headers: Mapping[str, str] = frozendict(),
    ) -> JsonObject:
        """Return the response's JSON object, which is empty if there is no body.

        A rate-limited request is repeated, and so is a GET after a server error. Raises `ApiError`
        for any other 4xx status except 401.
        """
        if query:
            url += f"?{urlencode(query, quote_via=quote, safe='$,')}"
        retry_count = 0
        while True:
            response = self._send_with_token(method, url, body, headers)
            status = response.status_code or 0
            if status < HTTPStatus.BAD_REQUEST:
                return self._parse_body(response)
            reason, message = _parse_error(response)
            is_rate_limited = status == HTTPStatus.TOO_MANY_REQUESTS or (
                status == HTTPStatus.FORBIDDEN and reason in _RATE_LIMIT_REASONS
            )
            if not is_rate_limited and status < HTTPStatus.INTERNAL_SERVER_ERROR:
                message_suffix = f": {message}" if message else ""
                raise ApiError(
                    f"{self._host} returned HTTP {status}{message_suffix}.", status, reason
                )
            retry_after_seconds = parse_retry_after(str(response.headers.get("Retry-After", "")))
            can_retry = (is_rate_limited or method == "GET") and retry_count < MAX_RETRY_COUNT
            if not can_retry or retry_after_seconds > MAX_RETRY_WAIT_SECONDS:
                raise self._make_busy_error(status, retry_after_seconds, is_rate_limited)
            backoff_seconds = self._retry_delay_seconds * 2**retry_count * random.uniform(1, 1.5)
            time.sleep(max(backoff_seconds, retry_after_seconds))
            retry_count += 1

    def close(self) -> None:
        self._http_client.close()

    def _send_with_token(
        self, method: str, url: str, body: JsonObject | None, headers: Mapping[str, str]
    ) -> niquests.Response:
        data = None if body is None else json.dumps(body).encode()
        all_headers = {**self._default_headers, **headers}
        if data:
            all_headers["Content-Type"] = "application/json"
        for should_refresh in (False, True):
            token = self._get_token(should_refresh=should_refresh).strip()
            if not (token.isascii() and token.isprintable()):
                raise AuthenticationError("The access token contains invalid characters.")
            all_headers["Authorization"] = f"Bearer {token}"
            response = self._http_client.request(method, url, data, all_headers)
            if response.status_code != HTTPStatus.UNAUTHORIZED:
                return response
        raise AuthenticationError(
            f"{self._host} rejected the access token. Sign in again with `tact account login NAME`."
        )

    def _parse_body(self, response: niquests.Response) -> JsonObject:
        try:
            content = json.loads(response.content or b"{}")
        except ValueError, RecursionError:
            content = None
        if not isinstance(content, dict):
            raise OfflineError(f"The response from {self._host} is not a JSON object.")
        return content

    def _make_busy_error(
        self, status: int, retry_after_seconds: int, is_rate_limited: bool
    ) -> TactError:
        if not is_rate_limited and not retry_after_seconds:
            return OfflineError(f"{self._host} is busy or down (HTTP {status}).")
        delay_seconds = retry_after_seconds or _DEFAULT_RATE_LIMIT_SECONDS
        delay_text = format_count(delay_seconds, "second")
        return RateLimitError(f"{self._host} is busy. Retry in {delay_text}.", delay_seconds)


def _parse_error(response: niquests.Response) -> tuple[str, str]:
    """Return the error code and the message, in Google's or in Microsoft's format."""
    try:
        error = json.loads(response.content or b"")["error"]
        details = error.get("errors") or [{}]
        reason = str(details[0].get("reason") or error.get("code", ""))
        message = sanitize_text(str(error.get("message", "")))
    except ValueError, LookupError, TypeError, AttributeError, RecursionError:
        return "", ""
    return reason, message[:_MAX_MESSAGE_LENGTH].rstrip(". ")

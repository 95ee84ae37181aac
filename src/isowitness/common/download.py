"""Requests and downloads that time out, back off and resume."""

import hashlib
import logging
import re
import shutil
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from urllib.error import URLError
from urllib.request import urlopen

import requests
from tenacity import RetryCallState, Retrying, retry_if_exception, stop_after_attempt
from urllib3 import Retry
from urllib3.exceptions import HTTPError, InvalidHeader

from isowitness.common.errors import InputError
from isowitness.common.progress import Progress
from isowitness.common.urls import redact_url

log = logging.getLogger(__name__)
# urllib3 logs the whole URL, with its query, when a response has a malformed header.
logging.getLogger("urllib3.connection").setLevel(logging.ERROR)

MAX_RETRY_DELAY = 900  # seconds; a longer Retry-After fails the job instead of blocking it
MAX_COMPLETE_DOWNLOADS = 2  # of a file that arrives complete, with invalid content
_CHUNK_BYTES = 1 << 20


class TransferError(InputError):
    """A transient failure, which implies nothing about the requested data."""

    def __init__(self, message: str, retry_after: float = 0) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class PermanentTransferError(InputError):
    """An HTTP 4xx or FTP 5xx response that is not retried."""

    def __init__(self, message: str, status: int, response_body: str = "") -> None:
        super().__init__(message)
        self.status = status
        self.response_body = response_body  # its start; never printed, as it may echo an API key


class CorruptDownloadError(TransferError):
    """A transfer completed, but its content is invalid."""


def repeat_if_corrupt[T](download: Callable[[], T]) -> T:
    """Call `download` again after a `CorruptDownloadError`, without a delay."""
    retrying = Retrying(
        retry=retry_if_exception(lambda error: isinstance(error, CorruptDownloadError)),
        stop=stop_after_attempt(MAX_COMPLETE_DOWNLOADS),
        before_sleep=lambda state: log.info("%s Downloading it again.", _get_error(state)),
        reraise=True,
    )
    return retrying(download)


class HttpClient:
    def __init__(self, attempts: int = 6, timeout: float = 120, first_wait: float = 2) -> None:
        self.attempts = attempts
        self.timeout = timeout
        self.first_wait = first_wait

    def call_with_retries[T](self, action: Callable[[], T]) -> T:
        """Call `action` until it raises no `TransferError`, with exponential backoff."""
        retrying = Retrying(
            retry=retry_if_exception(
                lambda error: (
                    isinstance(error, TransferError) and error.retry_after <= MAX_RETRY_DELAY
                )
            ),
            stop=stop_after_attempt(self.attempts),
            wait=self._compute_delay,
            sleep=time.sleep,
            before_sleep=lambda state: log.info(
                "%s Trying again in %g s.", _get_error(state), state.upcoming_sleep
            ),
            reraise=True,
        )
        return retrying(action)

    def _compute_delay(self, state: RetryCallState) -> float:
        backoff = min(self.first_wait * 2 ** (state.attempt_number - 1), MAX_RETRY_DELAY)
        return max(_get_error(state).retry_after, backoff)

    def request(
        self,
        url: str,
        form: Mapping[str, str | int] | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> requests.Response:
        """One attempt. A form goes by POST and is read in full; else the body is left to stream."""
        try:
            response = requests.request(
                "POST" if form else "GET",
                url,
                data=form,
                headers={"User-Agent": "isowitness", **(headers or {})},
                timeout=self.timeout,
                stream=not form,
            )
        except (requests.RequestException, ValueError) as error:  # ValueError: a malformed URL
            raise _build_connection_error(url, error) from None
        if response.ok:
            return response
        response_body = ""
        with response, suppress(requests.RequestException):
            response_body = next(response.iter_content(1024), b"").decode(errors="replace")
        message = f"{redact_url(url)} answered {response.status_code} {response.reason}."
        if response.status_code < 500 and response.status_code not in (408, 429):
            raise PermanentTransferError(
                f"{message} Check the address.", response.status_code, response_body
            )
        with suppress(InvalidHeader):
            seconds = Retry().parse_retry_after(response.headers.get("Retry-After", "0"))
            raise TransferError(message, seconds)
        raise TransferError(message)

    def download(self, url: str, path: Path, md5: str = "") -> None:
        """Fetch `url` as it is stored. A partial download beside `path` is resumed."""
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = _PartialDownload(path)
        transfer = self._transfer_ftp if url.lower().startswith("ftp:") else self._transfer_http

        def download_and_verify() -> None:
            self.call_with_retries(lambda: transfer(url, partial))
            if not (content_error := _find_content_error(partial.data, md5)):
                partial.data.replace(path)
            partial.discard()
            if content_error:
                raise CorruptDownloadError(
                    f"{redact_url(url)} gave {content_error}. "
                    "Check the address, or try again later."
                )

        repeat_if_corrupt(download_and_verify)

    def _transfer_http(self, url: str, partial: _PartialDownload) -> None:
        """Resume without using up an attempt, while each connection adds at least one chunk."""
        while True:
            start_offset = partial.count_resumable_bytes()
            try:
                return self._transfer_range(url, partial, start_offset)
            except TransferError as error:
                if partial.count_resumable_bytes() < start_offset + _CHUNK_BYTES:
                    raise
                log.info("%s Resuming.", error)

    def _transfer_range(self, url: str, partial: _PartialDownload, start: int) -> None:
        headers = {"Accept-Encoding": "identity"}
        if start:
            headers |= {"Range": f"bytes={start}-", "If-Range": partial.version.read_text()}
        try:
            response = self.request(url, headers=headers)
        except PermanentTransferError as error:
            if error.status != 416 or not start:
                raise
            partial.discard()
            return self._transfer_range(url, partial, 0)
        with response:
            if response.status_code != 206:
                partial.restart(response.headers)
            elif not response.headers.get("Content-Range", "").startswith(f"bytes {start}-"):
                partial.discard()
                raise TransferError(
                    f"{redact_url(url)} sent another byte range than was requested."
                )
            progress, name = Progress(), redact_url(url)
            with partial.data.open("ab") as file:
                try:
                    while chunk := response.raw.read1(_CHUNK_BYTES, decode_content=False):
                        file.write(chunk)
                        progress.report("%s: %d MB so far", name, file.tell() // 10**6)
                except HTTPError as error:
                    raise _build_connection_error(url, error) from None

    def _transfer_ftp(self, url: str, partial: _PartialDownload) -> None:
        partial.discard()
        try:
            with urlopen(url, timeout=self.timeout) as response, partial.data.open("wb") as file:
                shutil.copyfileobj(response, file)
                if file.tell() < int(response.headers.get("Content-Length", 0)):
                    raise TransferError(f"{redact_url(url)} was truncated.")
        except (URLError, EOFError, ConnectionError, TimeoutError, ValueError) as error:
            if re.search(r"\b550\b", str(error)):
                raise PermanentTransferError(
                    f"There is no file {redact_url(url)}. Check the address.", 550
                ) from None
            raise _build_connection_error(url, error) from None


class _PartialDownload:
    """An unfinished download, with the ETag or date of the version that it belongs to."""

    def __init__(self, path: Path) -> None:
        self.data = path.with_name(f".{path.name}.partial")
        self.version = path.with_name(f".{path.name}.version")

    def count_resumable_bytes(self) -> int:
        return self.data.stat().st_size if self.version.exists() and self.data.exists() else 0

    def restart(self, headers: Mapping[str, str]) -> None:
        self.discard()
        strong_etag = re.sub(r"^W/.*", "", headers.get("ETag", ""))  # If-Range takes no weak one
        if version := strong_etag or headers.get("Last-Modified"):
            self.version.write_text(version)

    def discard(self) -> None:
        self.data.unlink(missing_ok=True)
        self.version.unlink(missing_ok=True)


def _get_error(state: RetryCallState) -> TransferError:
    error = state.outcome.exception() if state.outcome else None
    assert isinstance(error, TransferError)  # no other outcome is retried
    return error


def _build_connection_error(url: str, error: Exception) -> TransferError:
    # The error's own text repeats the URL in full, so name only its root cause.
    cause: BaseException = error
    while earlier_cause := cause.__cause__ or cause.__context__:
        cause = earlier_cause
    detail = getattr(cause, "strerror", None) or type(cause).__name__
    return TransferError(f"The connection to {redact_url(url)} failed ({detail}).")


def _find_content_error(path: Path, md5: str) -> str:
    with path.open("rb") as file:
        start = file.read(1024)
        if not start:
            return "an empty file"
        if re.match(rb"(\xef\xbb\xbf)?\s*<(!doctype html|html)", start, re.IGNORECASE):
            return "a web page in place of the file"
        file.seek(0)
        if md5 and hashlib.file_digest(file, _create_md5).hexdigest() != md5:
            return "a file with the wrong md5"
    return ""


def _create_md5() -> hashlib._Hash:
    return hashlib.md5(usedforsecurity=False)

"""One pause for all the threads of a download, when the host asks for it."""

import threading
import time
from collections.abc import Callable
from http import HTTPStatus

from requests import HTTPError
from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

MOST_PAUSES = 5  # for one file
LONGEST_PAUSE = 600
USUAL_PAUSE = 60  # where the host names none


class ThrottledError(Exception):
    """The host would not serve us soon. It is no OSError, so that pooch does not try again."""


class Throttle:
    """Wraps a pooch downloader, so that no request starts before the host's ``Retry-After``."""

    def __init__(self, downloader: Callable[..., object]) -> None:
        self._downloader = downloader
        self._resume = 0.0
        self._lock = threading.Lock()
        self._stopped = threading.Event()
        self._reason = "was stopped"

    def __call__(self, *request: object) -> None:
        for pauses in range(MOST_PAUSES + 1):
            self._wait()
            try:
                self._downloader(*request)
                return
            except HTTPError as error:
                if (seconds := _asked_pause(error)) is None:
                    raise
                if seconds > LONGEST_PAUSE or pauses == MOST_PAUSES:
                    self._reason = f"was refused: the host asks us to wait {seconds:,.0f} s"
                    self.stop()
                    raise ThrottledError(self._reason) from error
                self._pause(seconds)

    def stop(self) -> None:
        """Wake the threads that wait, and let no more requests start."""
        self._stopped.set()

    def _pause(self, seconds: float) -> None:
        with self._lock:
            now = time.monotonic()
            if self._resume <= now:
                print(f"The host is busy: waiting {seconds:.0f} s.", flush=True)
            self._resume = max(self._resume, now + seconds)

    def _wait(self) -> None:
        while not self._stopped.wait(max(self._resume - time.monotonic(), 0)):
            if self._resume <= time.monotonic():  # another thread may have lengthened the pause
                return
        raise ThrottledError(self._reason)


def _asked_pause(error: HTTPError) -> float | None:
    """The seconds that an answer asks us to wait, or None if it is another kind of failure."""
    response = error.response
    if response is None:
        return None
    try:
        return max(Retry().parse_retry_after(response.headers["Retry-After"]), 1)
    except (KeyError, InvalidHeader):
        return USUAL_PAUSE if response.status_code == HTTPStatus.TOO_MANY_REQUESTS else None

"""Download pinned files once, in parallel, and verify each against its checksum."""

import os
import warnings
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

from rich.progress import track

from stocknet_utils.common.errors import InputError
from stocknet_utils.data.datasets.throttle import Throttle, ThrottledError

with warnings.catch_warnings():  # in Jupyter, its unused progress bar asks for widgets
    warnings.filterwarnings("ignore", "IProgress not found")
    import pooch

DEFAULT_URL = "https://raw.githubusercontent.com"
CONNECTIONS = 8
RETRIES = 2


def download(
    checksums: Mapping[str, str], folder: Path, *, label: str, progress: bool = False
) -> dict[str, Path]:
    """Bring the files that `folder` lacks, and return the local path of each.

    The keys of `checksums` are ``owner/repo/commit/path`` and its values SHA-256 digests. A file
    gets its name only after it is verified, so a run that stops is continued by the next.
    """
    base_url = (os.environ.get("STOCKNET_DATA_URL") or DEFAULT_URL).rstrip("/")
    store = pooch.Pooch(folder, f"{base_url}/", dict(checksums), retry_if_failed=RETRIES)
    pooch.get_logger().setLevel("WARNING")  # it would announce every file on stderr
    paths = {name: folder / name for name in checksums}
    for path in paths.values():  # pooch's own mkdir is not safe in threads
        path.parent.mkdir(parents=True, exist_ok=True)

    throttle = Throttle(pooch.HTTPDownloader())
    pool = ThreadPoolExecutor(CONNECTIONS)
    try:
        names = {pool.submit(store.fetch, name, downloader=throttle): name for name in checksums}
        done = as_completed(names)
        for job in track(done, f"Downloading {label}", len(names)) if progress else done:
            try:
                job.result()
            except (OSError, ValueError, ThrottledError) as error:
                raise InputError(_explain(error, label, f"{base_url}/{names[job]}")) from error
    finally:
        throttle.stop()
        pool.shutdown(cancel_futures=True)
    return paths


def _explain(error: Exception, label: str, url: str) -> str:
    # pooch reports a wrong checksum as ValueError; the errors of requests are all OSError.
    cause = f"failed ({error})" if isinstance(error, OSError) else "does not match its checksum"
    if isinstance(error, ThrottledError):
        cause = str(error)
    return (
        f"Cannot get {label}: the download of {url} {cause}. Finished files are kept, so running "
        "again continues from here. STOCKNET_DATA_URL names a mirror; the data sets 'simulated' "
        "and 'huge' need no download."
    )

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from stocknet_utils.common import cache


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("STOCKNET_CACHE", str(tmp_path))


def test_equal_calls_compute_once_until_the_source_changes(monkeypatch):
    calls = []

    @cache.cached
    def square(x, *, jobs=1):
        calls.append(x)
        time.sleep(0.05)
        return x * x

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(square, [3, 3])) == [9, 9]
    assert (square(3, jobs=2), square(4), calls) == (9, 16, [3, 4])
    monkeypatch.setattr(cache, "source_hash", lambda: "edited")
    assert (square(3), calls) == (9, [3, 4, 3])


def test_an_interrupted_call_leaves_no_result():
    answers = iter([KeyboardInterrupt, None])

    @cache.cached
    def work():
        if error := next(answers):
            raise error
        return "whole"

    with pytest.raises(KeyboardInterrupt):
        work()
    assert work() == "whole"


@pytest.mark.parametrize("damage", [b"", b"\x80\x04junk"])
def test_a_damaged_or_outdated_result_is_made_again(damage, tmp_path, monkeypatch):
    calls = []
    counted = cache.cached(lambda: calls.append(1) or len(calls))
    assert counted() == counted() == 1
    next(tmp_path.rglob("*.pkl")).write_bytes(damage)
    assert counted() == counted() == 2
    monkeypatch.setattr(cache, "versions", lambda: {"numpy": "99"})
    assert counted() == 3

import os
import subprocess
import sys
import time

import numpy as np
import psutil
import pytest
from processes import has_ended, wait_until

from stocknet_utils.common import parallel


def test_the_number_of_jobs_changes_nothing():
    def work(shared, task, rng):
        return shared[task] + rng.random()

    one, two = (parallel.map_seeded(work, np.arange(9), 9, seed=4, jobs=n) for n in (1, 2))
    assert one == two
    assert len({value % 1 for value in one}) == 9


def test_a_numpy_integer_counts_tasks():
    assert parallel.map_seeded(lambda _, task, rng: task, None, np.int64(3)) == [0, 1, 2]


@pytest.mark.slow
def test_a_worker_that_is_renewed_for_its_memory_gives_no_warning(recwarn):
    def grow(_, task, rng):
        if task == 3:
            os.hoard = np.ones(45_000_000)  # joblib renews a worker that has grown by 300 MB
        time.sleep(0.6)
        return os.getpid()

    assert len(set(parallel.map_seeded(grow, None, 16, jobs=2))) > 2
    assert not recwarn.list


WORK_FOR_LONG = """
import os, pathlib, time
from stocknet_utils.common.parallel import map_seeded

def work(shared, task, rng):
    pathlib.Path(str(os.getpid())).touch()
    time.sleep(200)

map_seeded(work, None, 2, jobs=2)
"""


def test_workers_end_when_their_parent_is_killed(tmp_path):
    with subprocess.Popen([sys.executable, "-c", WORK_FOR_LONG], cwd=tmp_path) as parent:
        try:
            wait_until(lambda: len(list(tmp_path.iterdir())) == 2)
            workers = [psutil.Process(int(path.name)) for path in tmp_path.iterdir()]
            assert not any(map(has_ended, workers))
        finally:
            parent.kill()
        wait_until(lambda: all(map(has_ended, workers)), seconds=30)

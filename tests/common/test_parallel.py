import os
import time

import numpy as np
import pytest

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

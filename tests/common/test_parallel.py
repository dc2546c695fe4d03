import numpy as np

from stocknet_utils.common import parallel


def test_the_number_of_jobs_changes_nothing():
    def work(shared, task, rng):
        return shared[task] + rng.random()

    one, two = (parallel.map_seeded(work, np.arange(9), 9, seed=4, jobs=n) for n in (1, 2))
    assert one == two
    assert len({value % 1 for value in one}) == 9


def test_a_numpy_integer_counts_tasks():
    assert parallel.map_seeded(lambda _, task, rng: task, None, np.int64(3)) == [0, 1, 2]

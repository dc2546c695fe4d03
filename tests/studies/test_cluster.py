"""Studies on a real Dask scheduler with two workers, all on loopback."""

import os
import subprocess
import sys
import threading
import time
from types import SimpleNamespace

import pandas as pd
import pytest

import stocknet_utils as sn
from stocknet_utils.common.parallel import map_seeded, use_scheduler
from stocknet_utils.studies.nulls import null_test
from stocknet_utils.studies.rolling import rolling_networks
from stocknet_utils.studies.stability import link_stability
from stocknet_utils.studies.tuning import tune_node2vec

distributed = pytest.importorskip("distributed")
pytestmark = pytest.mark.slow

# Dask would otherwise look up this machine's outward-facing address.
LAUNCH = """
import distributed.utils
distributed.utils._get_ip = lambda *args, **options: "127.0.0.1"
from distributed.cli.dask_{role} import main
main()
"""


@pytest.fixture
def cluster(tmp_path, monkeypatch):
    monkeypatch.setattr("distributed.utils._get_ip", lambda *args, **options: "127.0.0.1")
    contact = str(tmp_path / "scheduler.json")
    common = ["--scheduler-file", contact, "--host", "127.0.0.1", "--no-dashboard"]
    common += ["--dashboard-address", "127.0.0.1:0"]
    worker = ("worker", "--no-nanny", "--nthreads", "1")
    processes = [
        subprocess.Popen(
            [sys.executable, "-c", LAUNCH.format(role=role), *common, *options],
            env=os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
            stderr=subprocess.DEVNULL,
        )
        for role, *options in [("scheduler", "--port", "0"), worker, worker]
    ]
    try:
        with distributed.Client(scheduler_file=contact, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
            yield SimpleNamespace(address=client.scheduler.address, workers=processes[1:])
    finally:
        use_scheduler(None)
        for process in processes:
            process.kill()
            process.wait()


def test_every_study_equals_its_serial_run(cluster):
    market = sn.simulate_market(n_stocks=40, n_days=400)
    panel = sn.load(prices=market.prices, stocks=market.stocks, jumps="keep")
    history = sn.load_history(prices=market.prices, stocks=market.stocks, jumps="keep")
    tree = sn.mst(sn.correlation(panel.returns))

    def studies():
        return [
            null_test(panel.prices, draws=10).draws,
            link_stability(panel.returns, draws=20).links,
            sn.hub_ranks(panel, draws=20).summary,
            sn.network_difference(panel.returns[:200], panel.returns[200:], draws=20).summary,
            sn.sector_links(tree, panel, draws=20),
            tune_node2vec(tree, panel.stocks[["sector"]], grid={"dim": [4, 8]}, seeds=2).runs,
            rolling_networks(history, span=100, step=50).measures,
        ]

    serial = studies()
    use_scheduler(cluster.address)
    for here, there in zip(serial, studies(), strict=True):
        pd.testing.assert_frame_equal(here, there, check_exact=True)


def test_a_killed_worker_changes_nothing_and_the_panel_travels_once(cluster, tmp_path):
    class Shared:
        def __setstate__(self, state):
            self.__dict__.update(state)
            with (tmp_path / "arrivals").open("a") as log:
                print(os.getpid(), file=log)

    def work(shared, task, rng):
        time.sleep(0.05)
        (tmp_path / f"busy-{os.getpid()}").touch()
        return shared.base + task + rng.random()

    def kill_when_busy():
        for _ in range(3000):
            if (tmp_path / f"busy-{victim.pid}").exists():
                return victim.kill()
            time.sleep(0.02)

    shared, victim = Shared(), cluster.workers[0]
    shared.base = 100
    serial = map_seeded(work, shared, 60)
    use_scheduler(cluster.address)
    threading.Thread(target=kill_when_busy, daemon=True).start()
    assert map_seeded(work, shared, 60) == serial
    assert victim.poll() is not None
    arrivals = (tmp_path / "arrivals").read_text().split()
    assert [arrivals.count(str(worker.pid)) for worker in cluster.workers] == [1, 1]

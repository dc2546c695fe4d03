import nbformat
import pytest

from stocknet_utils.common.errors import InputError
from stocknet_utils.publishing import plan as planning
from stocknet_utils.publishing.plan import checked_values, plan, read_config
from stocknet_utils.publishing.sources import find_sources

EVERY = {"lasso-model", "plain", "other"}


def tasks(root, **values):
    sources = find_sources(root)
    return {task.notebook.name: task for task in plan(sources, checked_values(sources, values))}


def changed(before, after):
    return {name for name in before if before[name].key != after[name].key}


def edit_parameters(root, source):
    path = root / "notebooks/01-lasso-model.ipynb"
    notebook = nbformat.read(path, 4)
    notebook.cells[1].source += f"\n{source}"
    nbformat.write(notebook, path)


def test_a_value_outdates_only_the_notebooks_that_take_it(small_book):
    before = tasks(small_book)
    assert changed(before, tasks(small_book)) == set()
    assert changed(before, tasks(small_book, penalty="0.3")) == {"lasso-model"}
    assert changed(before, tasks(small_book, seed="1")) == {"plain"}


def test_an_edited_notebook_module_or_helper_outdates_runs(small_book, monkeypatch, rewrite):
    before = tasks(small_book)
    (small_book / "book/intro.md").write_text("# New")
    rewrite(small_book / "notebooks/03-other.ipynb", "2")
    assert changed(before, tasks(small_book)) == {"other"}
    with monkeypatch.context() as patch:
        patch.setattr(planning, "source_hash", lambda: "edited")
        assert changed(before, tasks(small_book)) == EVERY
    (small_book / "notebooks/helper.py").write_text("x = 1")
    assert changed(before, tasks(small_book)) == EVERY


@pytest.mark.parametrize("edited", ["folder/A.csv", "stocks.csv", "jumps.csv"])
def test_an_edited_data_file_outdates_runs(small_book, monkeypatch, edited):
    monkeypatch.chdir(small_book)
    (small_book / "folder").mkdir()
    for name in ("folder/A.csv", "jumps.csv"):
        (small_book / name).write_text("1")
    files = {"prices": "folder", "stocks": "stocks.csv", "jumps": "jumps.csv"}
    before = tasks(small_book, **files)
    (small_book / edited).write_text("2")
    assert changed(before, tasks(small_book, **files)) == {"lasso-model"}


def test_a_notebook_keeps_its_own_defaults_and_their_files_are_watched(small_book):
    edit_parameters(small_book, "prices = '../my prices.csv'\npenalty = 0.7")
    before = tasks(small_book)
    assert before["lasso-model"].injected == {}
    assert before["lasso-model"].params.penalty == 0.7
    (small_book / "my prices.csv").write_text("other")
    assert changed(before, tasks(small_book)) == {"lasso-model"}


def test_values_arrive_in_their_types(small_book):
    planned = tasks(small_book, query="005930", start="2020", penalty="0.2", note="false")
    assert planned["lasso-model"].injected == {
        "query": "005930",
        "start": "2020-01-01",
        "penalty": 0.2,
    }
    assert planned["plain"].injected == {"note": False}


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"penlty": "1"}, "did you mean 'penalty'"),
        ({"penalty": "-1"}, "penalty"),
        ({"dim": "8"}, "no notebook of this book takes"),
        ({"results": "x"}, "--out"),
        ({"prices": "absent.csv"}, "cannot read .*absent.csv"),
        ({"jumps": "splise"}, "keep, splice, drop"),
    ],
)
def test_bad_values_are_refused(small_book, values, message):
    with pytest.raises(InputError, match=message):
        tasks(small_book, **values)


def test_a_derived_default_is_refused(small_book):
    edit_parameters(small_book, "links = 2 * penalty")
    with pytest.raises(InputError, match=r"01-lasso-model.ipynb.*literal"):
        find_sources(small_book)


def test_paths_in_a_config_file_start_from_its_folder(tmp_path):
    (tmp_path / "run.yml").write_text("prices: my.csv\njumps: keep\nstocks: null\nquery: 005930")
    assert read_config(tmp_path / "run.yml") == {
        "prices": str(tmp_path / "my.csv"),
        "jumps": "keep",
        "stocks": "null",
        "query": "005930",
    }


def test_sources_are_found_from_inside_a_copy(small_book, monkeypatch):
    monkeypatch.chdir(small_book / "notebooks")
    assert find_sources().root == small_book
    with pytest.raises(InputError, match="stocknet new"):
        find_sources(small_book / "book")


def test_notebooks_are_selected_by_name_number_or_file(small_book):
    sources = find_sources(small_book)
    for alias in ("plain", "02-plain", "2", "02", "notebooks/02-plain.ipynb"):
        assert [notebook.stem for notebook in sources.select([alias])] == ["02-plain"]
    with pytest.raises(InputError, match="did you mean plain"):
        sources.select(["plane"])


@pytest.mark.parametrize("place", [[], [6], [1, 4]], ids=["no tag", "too late", "twice"])
def test_a_chapter_that_parameters_would_not_reach_is_refused(small_book, place):
    path = small_book / "notebooks/01-lasso-model.ipynb"
    notebook = nbformat.read(path, 4)
    for number, cell in enumerate(notebook.cells):
        cell.metadata.tags = ["parameters"] * (number in place)
    nbformat.write(notebook, path)
    with pytest.raises(InputError, match="exactly one cell tagged `parameters`"):
        find_sources(small_book)


def test_a_data_option_reaches_a_chapter_that_does_not_declare_it(small_book):
    sources = find_sources(small_book)
    assert "end" not in sources.notebooks[0].defaults
    tasks = planning.plan(sources, planning.checked_values(sources, {"end": "2021"}))
    assert [task.injected for task in tasks] == [{"end": "2021-12-31"}, {}, {}]

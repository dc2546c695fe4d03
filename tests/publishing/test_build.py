"""The command line on a small book, from notebooks to site."""

import contextlib
import hashlib
import json
import shlex
import shutil
import signal
import subprocess
import sys
import zipfile

import nbformat
import pandas as pd
import psutil
import pytest
from processes import has_ended, wait_until
from typer.testing import CliRunner

from stocknet_utils.cli import app
from stocknet_utils.common.errors import InputError
from stocknet_utils.publishing import execute
from stocknet_utils.publishing.render.markup import read_page
from stocknet_utils.publishing.render.pdf import find_chromium

pytestmark = pytest.mark.slow

STOCKNET = [sys.executable, "-c", "from stocknet_utils.cli import app; app()"]
BUILD = shlex.split("build --prices 'my prices.csv' --stocks stocks.csv -p penalty 0.3 --jobs 2")
NAME = "<b>A&B</b> *x* $1$ =SUM(1)"
MODEL = "_build/html/notebooks/01-lasso-model"


def start(root, *options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return subprocess.Popen([*STOCKNET, *BUILD, *options], cwd=root, text=True, **pipes)


def build(root, *options, status=0):
    with contextlib.chdir(root):
        result = CliRunner().invoke(app, [*BUILD, *options], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def published(root):
    files = (p for p in (root / "_build").rglob("*") if p.is_file() and ".stocknet" not in p.parts)
    return {path: path.read_bytes() for path in files}


@pytest.fixture(scope="module")
def built(module_book):
    build(module_book)
    return module_book


@pytest.fixture
def copy(built, tmp_path):
    """The built book in another folder, for a test to change."""
    return shutil.copytree(built, tmp_path / "a {copy}")


def test_a_page_has_figures_folded_solutions_and_text_as_text(built):
    page = read_page(built / f"{MODEL}.html")
    assert page.select_one("figure img")["alt"] == f'"A line": {NAME}'
    assert page.select_one("figcaption").get_text().strip("#\n") == f"Figure 1.1. About {NAME}."
    assert page.get_text().count("Figure 1.1. About") == 1
    assert f"The penalty is 0.3 for {NAME}." in page.get_text()
    assert [math.get_text().strip() for math in page.select(".math")] == [
        "a<b",
        r"\sum_{i<j} \rho_{ij}",
        "pair",
    ]
    solution = page.select_one(".exercise + details.solution:not([open])").get_text()
    assert "0.333" in solution and "Right" in solution
    assert (
        read_page(built / "_build/html/notebooks/03-other.html").select("article h1")[0].text
        == "3. Other#"
    )


def test_the_front_page_shows_the_figure_and_the_findings(built):
    page = read_page(built / "_build/html/book/intro.html")
    assert (built / "_build/html/book" / page.select_one("figure.hero img")["src"]).exists()
    assert (
        page.select_one(".findings li").get_text().strip()
        == f"Chapter 1: A small model {NAME} leads."
    )
    assert "We recomputed 1 published figure: 1 agrees with" in page.get_text()


def test_a_deck_has_what_the_tags_choose_and_no_solution(built):
    deck = read_page(built / f"{MODEL}.slides.html")
    _, point, untitled, figure, sentence, table, exercise = deck.select("section")
    assert point.h2.get_text() == "The idea" and point.select(".math")
    assert untitled.select("rect") and NAME not in untitled.get_text()
    assert not figure.select("rect") and NAME in figure.get_text() and NAME in sentence.get_text()
    assert (built / MODEL).parent.joinpath(figure.image["href"]).exists()
    assert table.h2.get_text() == "Who is in it" and not table.select("pre")
    assert [p.get_text() for p in table.select("p")] == [
        "Only the first three.",
        "Each has a name.",
    ]
    assert len(table.select("tbody tr")) == 3
    assert "Who is in it" not in read_page(built / f"{MODEL}.html").get_text()
    assert exercise.h2.get_text() == "Exercise 1 (by hand)" and "a third" in exercise.get_text()
    assert exercise.image["href"] == figure.image["href"]
    assert "numerator" not in deck.get_text()


def test_results_downloads_and_the_record(built):
    results = built / "_build/results"
    header, row = (results / "scorecard.csv").read_text().splitlines()
    assert header == "id,claim,paper,ours,verdict" and row.startswith("links,")
    with zipfile.ZipFile(built / "_build/html/downloads/01-lasso-model-results.zip") as archive:
        assert "lasso-model/network.pdf" in archive.namelist()
    record = json.loads((results / "build.json").read_text())
    assert record["parameters"] == {
        "prices": "my prices.csv",
        "stocks": "stocks.csv",
        "penalty": 0.3,
    }
    sha256 = hashlib.sha256((built / "my prices.csv").read_bytes()).hexdigest()
    assert record["files"][0]["sha256"] == sha256
    assert (record["data"][0]["stocks"], record["data"][0]["rows"]) == (12, 80)
    shown = read_page(built / "_build/html/book/guide/building.html").get_text()
    assert sha256[:12] in shown and f"numpy {record['versions']['numpy']}" in shown


def test_no_path_and_no_price_is_published(built):
    price = (built / "my prices.csv").read_text().splitlines()[40].split(",")[3]
    for path, content in published(built).items():
        for secret in (str(built), sys.prefix, price):
            assert secret.encode() not in content, path


def test_kernels_share_the_cores_and_run_this_interpreter(built):
    notebook = (built / "_build/notebooks/02-plain.ipynb").read_text()
    assert "threads 1 " in notebook
    assert f"prefix {hash(tuple(sys.prefix.encode()))}" in notebook


def test_only_what_changed_runs_again(copy):
    before = published(copy)
    assert "Nothing has changed" in build(copy)
    assert published(copy) == before
    assert "Running 1 of 3" in build(copy, "-p", "note", "hello")
    assert "threads 2 note 'hello'" in (copy / "_build/notebooks/02-plain.ipynb").read_text()


def test_only_leaves_a_notice_for_chapters_with_no_run(copy):
    assert "Running 1 of 3" in build(
        copy, "--only", "lasso-model", "--start", "2021-02-01", "-p", "seed", "1"
    )
    assert not (copy / "_build/notebooks/02-plain.ipynb").exists()
    assert (copy / "_build/notebooks/03-other.ipynb").exists()
    notice = read_page(copy / "_build/html/notebooks/02-plain.html")
    assert "left the chapter out" in notice.get_text() and notice.select("#the-end")


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("1 / 0", "ZeroDivisionError"),
        ("import warnings; warnings.warn('care' + 'ful')", "careful"),
        ("import os; os._exit(1)", "lost its kernel"),
    ],
)
def test_a_failure_names_notebook_and_cause_and_spares_the_book(copy, rewrite, code, cause):
    before = published(copy)
    rewrite(copy / "notebooks/03-other.ipynb", code)
    output = build(copy, status=1)
    assert "03-other.ipynb" in output and cause in output
    assert published(copy) == before


def test_a_sphinx_warning_fails_the_build(copy):
    before = published(copy)
    (copy / "book/intro.md").write_text("# Front\n\n[gone](nowhere.md)")
    (copy / "book/api").mkdir()  # its pages are read before the others
    (copy / "book/api/mine.md").write_text("# Mine\n\n```{nonsense}\n```")
    toc = copy / "_toc.yml"
    toc.write_text(toc.read_text().replace("file: book/g", "file: book/api/mine, file: book/g", 1))
    output = build(copy, status=1)
    assert "book/intro.md" in output and "nowhere" in output and "Running" not in output
    assert "book/api/mine.md" in output and "nonsense" in output
    assert published(copy) == before


def test_bad_data_stops_the_build_before_any_notebook(copy):
    (copy / "my prices.csv").write_text("no prices here")
    output = build(copy, status=1)
    assert "my prices.csv" in output and "Running" not in output


def test_the_sources_are_not_an_output_folder(copy):
    assert "did not write" in build(copy, "--out", ".", status=1)
    assert "among the book's sources" in build(copy, "--out", "book/site", status=1)


# Windows cannot send Ctrl-C to one process alone.
@pytest.mark.parametrize("stop", ["terminate", "kill", *["interrupt"] * (sys.platform != "win32")])
def test_an_interrupt_ends_all_that_was_started_and_spares_the_book(copy, rewrite, tmp_path, stop):
    before, path, marker = published(copy), copy / "notebooks/03-other.ipynb", tmp_path / "pid"
    original = path.read_bytes()
    code = f"import os, time\nprint(os.getpid(), file=open({str(marker)!r}, 'w'), flush=True)"
    rewrite(path, f"{code}\ntime.sleep(200)")
    process = start(copy)
    wait_until(lambda: marker.exists() and marker.read_text())
    started = psutil.Process(process.pid).children(recursive=True)
    assert int(marker.read_text()) in [child.pid for child in started]
    assert any("_jupyter_book" in " ".join(child.cmdline()) for child in started)
    process.send_signal(signal.SIGINT) if stop == "interrupt" else getattr(process, stop)()
    assert "Traceback" not in process.communicate(timeout=100)[0]
    assert process.returncode != 0
    wait_until(lambda: all(map(has_ended, started)))
    assert published(copy) == before
    path.write_bytes(original)
    assert "Nothing has changed" in build(copy)


def test_of_two_builds_at_once_one_waits(copy):
    builds = [start(copy, "-p", "seed", "2") for _ in range(2)]
    outputs = [process.communicate()[0] for process in builds]
    assert [process.returncode for process in builds] == [0, 0], outputs
    assert sorted("Nothing has changed" in output for output in outputs) == [False, True]


def test_a_students_copy_builds_with_open_exercises(built, tmp_path):
    with contextlib.chdir(built):
        CliRunner().invoke(app, ["new", str(tmp_path), "--student", *BUILD[1:5]])
    notebook = nbformat.read(path := tmp_path / "notebooks/01-lasso-model.ipynb", 4)
    install = 'package_address = ""\nraise SystemError("a build ran this")'
    tags = {"tags": ["install", "remove-cell"]}
    notebook.cells.insert(1, nbformat.v4.new_code_cell(install, metadata=tags))
    nbformat.write(notebook, path)
    with contextlib.chdir(tmp_path):
        words = ["build", "--only", "1", "--repository", "https://github.com/a/b"]
        assert "stocknet link" in CliRunner().invoke(app, words).output
    page = (tmp_path / f"{MODEL}.html").read_text(encoding="utf-8")
    assert "No answer yet" in page and "my prices.csv" in page
    assert not any(word in page for word in ("numerator", "run_check", "package_address"))
    download = nbformat.read(tmp_path / "_build/html/downloads" / path.name, 4)
    address = "https://github.com/a/b/raw/main/stocknet-utils.zip"
    assert download.cells[1].source == install.replace('""', f'"{address}"')


def test_a_solution_that_fails_its_check_stops_the_build(copy):
    path = copy / "notebooks/01-lasso-model.ipynb"
    path.write_text(path.read_text().replace("answer_1, 2 / 6", "answer_1, 5 / 6"))
    output = build(copy, status=1)
    assert "fails its self-check" in output and "too low" in output


def test_a_stray_warning_is_shown_and_stops_no_users_build(copy, monkeypatch):
    monkeypatch.delenv("STOCKNET_STRICT")
    path = copy / "notebooks/01-lasso-model.ipynb"
    stray = "import warnings; warnings.warn('care' + 'ful'); chapter.check("
    path.write_text(path.read_text().replace("chapter.check(", stray))
    assert "careful" in build(copy)
    for file in (f"{MODEL}.html", "_build/notebooks/01-lasso-model.ipynb"):
        assert "careful" not in (copy / file).read_text(encoding="utf-8")


def test_the_pdf_with_and_without_solutions_and_launch_buttons(copy):
    try:
        find_chromium()
    except InputError as error:
        pytest.skip(str(error))
    pypdf = pytest.importorskip("pypdf")
    build(copy, "--pdf", "--repository", "https://github.com/a/b")
    for name, has_solutions in (("book.pdf", True), ("book-without-solutions.pdf", False)):
        pages = pypdf.PdfReader(copy / "_build/pdf" / name).pages
        text = " ".join(page.extract_text() for page in pages)
        assert "Store a third" in text and "Back to" in text and r"\sum" not in text
        assert ("numerator" in text) == has_solutions
        assert "2 / 6" not in text and "Right." not in text  # the self-check
        assert sum(len(page.images) for page in pages) >= 2
        links = [link.get_object() for page in pages for link in page.get("/Annots", [])]
        assert links and all("/Dest" in link for link in links)
    buttons = read_page(copy / f"{MODEL}.html").select(".chapter-links a[href$='.pdf']")
    assert {button.get_text(): button["href"].split("/")[-1] for button in buttons} == {
        "Book (PDF)": "book-without-solutions.pdf",
        "Book with solutions (PDF)": "book.pdf",
    }
    binder = "/v2/gh/a/b/main?urlpath=lab/tree/notebooks/01-lasso-model.ipynb"
    assert binder in (copy / f"{MODEL}.html").read_text(encoding="utf-8")


def test_notebooks_read_the_data_that_was_hashed(small_book, monkeypatch):
    prices, run = small_book / "my prices.csv", execute.run_notebooks
    original = prices.read_text()

    def swapping(*args, **kwargs):
        prices.write_text(original.replace("T", "OTHER"))
        run(*args, **kwargs)
        prices.write_text(original)

    monkeypatch.setattr(execute, "run_notebooks", swapping)
    build(small_book)
    stocks = (small_book / "_build/results/lasso-model/stocks.csv").read_text()
    assert "Company T1" in stocks
    assert "OTHER" not in stocks


@pytest.mark.parametrize(
    "pattern", ["manifest.json", "runs/01*/*/*.ipynb", "runs/01*/*/data.json", "runs/**/stocks.csv"]
)
def test_what_is_damaged_is_made_again(copy, pattern):
    (copy / "_build/results/mine.csv").write_text("mine")
    stocks = copy / "_build/results/lasso-model/stocks.csv"
    before = stocks.read_bytes()
    for path in copy.glob(f"_build/.stocknet/{pattern}"):
        path.write_bytes(b"")
    assert "Nothing has changed" not in build(copy)
    assert "Nothing has changed" in build(copy)
    assert stocks.read_bytes() == before
    assert (copy / "_build/results/mine.csv").read_text() == "mine"
    assert not list(copy.glob("_build/html/**/*.edited.*"))


def test_a_zip_has_an_index_from_numbers_to_files(built):
    with zipfile.ZipFile(built / "_build/html/downloads/01-lasso-model-results.zip") as archive:
        index = pd.read_csv(archive.open("lasso-model-index.csv"), index_col="number")
        assert {*index["file"], "lasso-model-index.csv"} == set(archive.namelist())
    assert index.loc["Figure 1.1"].tolist() == ["lasso-model/network.pdf", f"About {NAME}."]
    assert index.at["Table 1.1", "file"] == "lasso-model/stocks.csv"
    assert index.at["Table 1.2", "file"] == "lasso-model/scorecard.csv"


def test_the_glossary_links_a_first_use_in_the_authors_prose_and_nothing_else(built):
    page = read_page(built / f"{MODEL}.html")
    links = {link.get_text(): link for link in page.select("a.glossary-term")}
    assert sorted(link.get_text() for link in page.select("a.glossary-term")) == ["Sums", "pairs"]
    assert links["pairs"]["href"] == "../book/glossary.html#term-Pair"
    assert links["pairs"]["title"] == "Two stocks."
    assert links["pairs"].parent.get_text() == "Sums run over pairs, and pairs are many."
    assert "Company T1" in page.get_text()
    front = read_page(built / "_build/html/book/intro.html")
    assert "my prices" in front.get_text() and not front.select("a.glossary-term")
    assert not read_page(built / f"{MODEL}.slides.html").select("a.glossary-term")

    back = read_page(built / "_build/html/book/glossary.html").select("dd a")
    assert [link["href"].partition("#")[2] for link in back] == ["term-Pair", "the-end"]
    assert page.find(id="term-Pair").get_text() == "A pair is two stocks."


def test_the_search_index_holds_what_a_reader_sees(built):
    script = (built / "_build/html/searchindex.js").read_text()
    pages = json.loads(script[script.index("[") : script.rindex(";")])
    model = json.dumps(next(page for page in pages if page["title"] == "1. A small model"))
    for seen in (f"About {NAME}.", "The penalty is 0.3", "Table 1.1. Names.", "chapter.table("):
        assert seen in model
    for folded in ("plt.subplots", "chapter.say", "numerator", "parts = 3"):
        assert folded not in model


def test_a_table_with_a_row_for_each_date_stays_off_the_site(built):
    assert (built / "_build/results/lasso-model/daily.csv").exists()
    with zipfile.ZipFile(built / "_build/html/downloads/01-lasso-model-results.zip") as archive:
        names = archive.namelist()
    assert "lasso-model/stocks.csv" in names
    assert "lasso-model/daily.csv" not in names

"""A smoke test in Firefox: one page, one deck and each explorer."""

import shutil

import pytest

from browser.explored import KINDS, explorer
from browser.firefox import open_firefox

pytestmark = pytest.mark.slow

RIGHT_ARROW, ENTER = "\ue014", "\ue007"
VIEW = "document.querySelector('[id^=explore-]').shadowRoot"
DRAWN = f"""(({{width, height}}, pen) => pen.getImageData(0, 0, width, height).data
    .filter(Boolean).length > 5000)({VIEW}.querySelector('canvas'),
    {VIEW}.querySelector('canvas').getContext('2d'))"""
# Presses a button, and gives the start of the file that it offers.
SAVE = f"""(label => new Promise(done => {{
    HTMLAnchorElement.prototype.click = () => {{}};
    URL.createObjectURL = file => done(file.slice(0, 200).text());
    [...{VIEW}.querySelectorAll('button')].find(each => each.textContent == label).click();
}}))"""


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    if not (program := shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("Firefox was not found: `apt install firefox-esr`")
    with open_firefox(program, tmp_path_factory.mktemp("firefox")) as tab:
        yield tab


@pytest.fixture
def tab(firefox):
    firefox.faults.clear()
    yield firefox
    assert not firefox.faults


def test_a_page(site, tab):
    tab.goto((site / "notebooks/03-lasso-model.html").as_uri())
    tab.wait_for("document.querySelector('.math.tex .katex') && true")
    assert tab.evaluate("document.querySelectorAll('.math.tex:not(:has(.katex))').length") == 0
    assert tab.evaluate("document.documentElement.scrollWidth <= innerWidth")
    tab.wait_for("document.querySelector('article figure img').naturalWidth")
    tab.wait_for(DRAWN)


def test_a_deck(site, tab):
    tab.goto((site / "notebooks/03-lasso-model.slides.html").as_uri())
    tab.wait_for("Reveal.isReady()")
    tab.press(RIGHT_ARROW)
    tab.wait_for("Reveal.getIndices().h == 1")
    assert tab.evaluate("Reveal.getCurrentSlide().innerText.trim()")
    assert tab.evaluate("document.querySelectorAll('.math.tex .katex').length") > 0


@pytest.mark.parametrize("kind", KINDS)
def test_an_explorer(tab, tmp_path, kind):
    chosen = f"{VIEW}.querySelector('.heading b').textContent"
    tab.goto(f"{explorer(kind).save(tmp_path / 'page.html').as_uri()}?{kind}.stock=S09")
    assert tab.evaluate(chosen) == "S09"
    tab.wait_for(DRAWN)
    tab.evaluate(f"(box => [box.focus(), box.select()])({VIEW}.querySelector('input'))")
    tab.press(f"no 12{ENTER}")
    assert tab.evaluate(chosen) == "S12"
    tab.wait_for(f"location.search == '?{kind}.stock=S12'")
    assert tab.evaluate(f"{SAVE}('Save picture')")[1:4] == "PNG"
    assert 'sector",' in tab.evaluate(f"{SAVE}('Download table')")


def test_an_error_in_a_page_is_noticed(tab, tmp_path):
    (page := tmp_path / "faulty.html").write_text("<!DOCTYPE html><script>undefinedName</script>")
    tab.goto(page.as_uri())
    tab.evaluate("null")
    assert "undefinedName" in tab.faults.pop()

import shutil
import signal

import pytest
from rich.console import Console

from stocknet_utils.common.errors import InputError
from stocknet_utils.publishing.destination import Destination


def write(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(content)


def contents(root):
    files = (p for p in root.rglob("*") if p.is_file() and ".stocknet" not in p.parts)
    return {path.relative_to(root).as_posix(): path.read_text() for path in files}


def publish(root, files, key="key"):
    destination = Destination(root)
    with destination.locked(Console()), destination.workshop() as folder:
        write(folder, files)
        return destination.receive(folder, key)


def test_stale_files_go_and_the_users_stay(tmp_path):
    mine = {"notes.txt": "n", "html/CNAME": "c", "results/a/mine.csv": "m"}
    write(tmp_path, mine)
    publish(tmp_path, {"html/index.html": "1", "results/a/x.csv": "1", "results/b/x.csv": "1"})
    publish(tmp_path, {"html/index.html": "2"})
    assert contents(tmp_path) == mine | {"html/index.html": "2"}
    assert not (tmp_path / "results/b").exists()


@pytest.mark.parametrize("mine", ["results/a/x.csv", "results/a", "results/a/x.csv/inside"])
def test_a_clash_is_refused_before_anything_changes(tmp_path, mine):
    publish(tmp_path, {"html/index.html": "1"})
    write(tmp_path, {mine: "mine"})
    with pytest.raises(InputError, match="did not write"):
        publish(tmp_path, {"html/index.html": "2", "results/a/x.csv": "2"})
    assert contents(tmp_path) == {"html/index.html": "1", mine: "mine"}


def test_an_edited_output_is_set_aside(tmp_path):
    publish(tmp_path, {"a.csv": "1", "b.csv": "1"})
    write(tmp_path, {"a.csv": "edit", "b.csv": "edit", "a.edited.csv": "earlier"})
    assert len(publish(tmp_path, {"a.csv": "2"})) == 2
    assert contents(tmp_path) == {
        "a.csv": "2",
        "a.edited.csv": "earlier",
        "a.edited.edited.csv": "edit",
        "b.edited.csv": "edit",
    }


def test_a_folder_holds_a_build_only_while_it_is_whole(tmp_path):
    publish(tmp_path, {"a": "1", "b": "1"})
    assert Destination(tmp_path).holds("key")
    assert not Destination(tmp_path).holds("other")
    (tmp_path / "b").unlink()
    assert not Destination(tmp_path).holds("key")


def test_an_interrupt_waits_until_all_files_are_in_place(tmp_path, monkeypatch):
    publish(tmp_path, {"a": "1", "b": "1"})
    move = shutil.move
    monkeypatch.setattr(shutil, "move", lambda *a: (move(*a), signal.raise_signal(signal.SIGINT)))
    with pytest.raises(KeyboardInterrupt):
        publish(tmp_path, {"a": "2", "b": "2"}, "second")
    assert contents(tmp_path) == {"a": "2", "b": "2"}
    assert Destination(tmp_path).holds("second")


def test_the_next_build_mends_a_move_that_died_midway(tmp_path, monkeypatch):
    publish(tmp_path, {"a": "1", "b": "1"})
    move = shutil.move
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(shutil, "move", lambda *a: (move(*a), 1 / 0))
        publish(tmp_path, {"a": "2", "b": "2", "c": "2"})
    assert not Destination(tmp_path).holds("key")
    assert publish(tmp_path, {"a": "3"}) == []
    assert contents(tmp_path) == {"a": "3"}


def test_an_edit_outlives_a_damaged_manifest(tmp_path):
    destination, made = Destination(tmp_path / "out"), tmp_path / "made"
    write(tmp_path / "out", {"a.csv": "edit", "b.csv": "same", ".stocknet/manifest.json": "[]"})
    write(made, {"a.csv": "new", "b.csv": "same"})
    [kept] = destination.receive(made, "key")
    assert {path.name: path.read_text() for path in kept.iterdir()} == {"a.csv": "edit"}
    assert destination.holds("key")

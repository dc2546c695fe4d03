"""Figures fitted to slides: whole, cut between their rows, or drawn again."""

import base64
import io

import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image

from stocknet_utils.chapters.pictures import DPI, render_figure
from stocknet_utils.chapters.slide_views import slide_views


def grid(rows, height, **options):
    """A figure with a title on each panel, as saved, and the darkness of its pixels."""
    figure = Figure(figsize=(8, height), layout="constrained")
    for axes in figure.subplots(rows, 2, squeeze=False, **options).flat:
        axes.set_title("Give-away", color="red", loc="left")
        axes.tick_params(axis="x", labelcolor="blue")
    return figure, np.array(Image.open(io.BytesIO(render_figure(figure, None))).convert("RGB"))


def holds(pixels, colour):
    return bool((pixels == colour).all(axis=-1).any())


def test_a_low_figure_is_not_drawn_again_and_its_titles_can_be_covered():
    figure, pixels = grid(1, 3)
    views = slide_views(figure)
    assert "png" not in views and views["parts"] == [[[0, 3 * DPI]]]
    assert holds(pixels, (255, 0, 0))
    for left, top, width, height in views["titles"]:
        pixels[max(top, 0) : top + height, left : left + width] = 255
    assert not (pixels[..., 0] > pixels[..., 1]).any() and holds(pixels, (0, 0, 255))


@pytest.mark.parametrize(("rows", "sharex"), [(2, False), (2, True), (4, True)])
def test_a_tall_grid_is_cut_through_blank_space_and_keeps_its_axis(rows, sharex):
    figure, pixels = grid(rows, 6.4, sharex=sharex)
    views = slide_views(figure)
    assert "png" not in views and len(views["parts"]) == 2
    for strips in views["parts"]:
        shown = np.vstack([pixels[top:bottom] for top, bottom in strips])
        assert len(shown) <= 4 * DPI and holds(shown, (255, 0, 0)) and holds(shown, (0, 0, 255))
    assert pixels[views["parts"][1][1][0]].min() == 255


@pytest.mark.parametrize("draw", [None, lambda ax: ax.set_title("Simpler", fontsize=6)])
def test_another_tall_figure_is_drawn_in_the_shape_of_a_slide(draw):
    views = slide_views(grid(1, 7)[0], draw)
    width, height = Image.open(io.BytesIO(base64.b64decode(views["png"]))).size
    assert [width, height] == views["size"] and width > 2 * height
    assert (views["smallest"] == pytest.approx(6 * DPI / 72)) == bool(draw)


@pytest.mark.parametrize(("labels", "points"), [(5, 8), (100, 10)])
def test_small_print_in_a_stand_in_is_enlarged_or_left_out(labels, points):
    def draw(ax):
        for place in np.linspace(0, 1, labels):
            ax.text(place, 0.5, "A", fontsize=5)
        ax.tick_params(labelsize=10)

    assert slide_views(Figure(), draw)["smallest"] == pytest.approx(points * DPI / 72)

"""Figures."""

import numpy as np
import pytest
from matplotlib import image, pyplot
from support import RATE, coloured, refused, small_plant

import libanc as anc


def legend_of(figure):
    return [text.get_text() for text in figure.legends[0].get_texts()]


def halved(frames=RATE):
    """A run whose error is half the disturbance."""
    plant = anc.Plant([1.0], [1.0], RATE)
    controller = anc.Controller("fixed", plant, coefficients=[[[-0.5]]])
    return anc.simulate(plant, controller, coloured(frames))


def test_the_curves_show_the_reduction(tmp_path):
    _, history, spectrum = halved().plot(tmp_path / "run.png").axes
    np.testing.assert_allclose(history.lines[0].get_ydata(), -6.02, atol=0.01)
    np.testing.assert_allclose(spectrum.lines[0].get_ydata(), 6.02, atol=0.01)
    assert image.imread(tmp_path / "run.png").std() > 0.05
    assert not pyplot.get_fignums()


def test_the_legend_gives_each_runs_nmse_and_lookahead(tmp_path):
    plant, noise = small_plant(1, 2, 3), coloured(RATE)
    runs = {
        "_adaptive": anc.simulate(plant, anc.Controller("fxlms", plant), noise),
        "designed": anc.simulate(plant, anc.design(plant, noise, 128, 20), noise, 20),
    }
    legend = legend_of(anc.plot(runs, tmp_path / "runs.svg"))
    for (label, run), lookahead in zip(runs.items(), (0, 20), strict=True):
        assert f"{label}: NMSE {run.nmse.mean():.1f} dB, look-ahead {lookahead}" in legend


def test_without_a_path_the_figure_is_left_to_pyplot():
    figure = halved(100).plot()
    assert pyplot.get_fignums() == [figure.number]
    pyplot.close(figure)


@pytest.mark.parametrize("runs", [{}, [1], {"a": 1}, None])
def test_anything_but_labelled_runs_is_refused(runs):
    with refused("label: run"):
        anc.plot(runs)


def test_a_run_that_cannot_be_plotted_leaves_no_figure_open():
    with refused("too short"):
        halved(4).plot()
    assert not pyplot.get_fignums()


def test_spectrograms_share_a_scale_and_put_a_tone_at_its_frequency_and_level(tmp_path):
    tone = np.sin(2 * np.pi * 2000 * np.arange(8000) / 16000)
    sheet = anc.plot_spectrograms(
        {"$\\loud$": tone, "soft": tone / 10}, 16000, tmp_path / "both.png"
    )
    images = [axes.images[0] for axes in sheet.axes[:2]]
    assert images[0].get_clim() == images[1].get_clim()
    for drawn, level in zip(images, (0, -20), strict=True):
        column = drawn.get_array()[:, 30]
        assert (column.argmax() / (len(column) - 1), column.max()) == pytest.approx(
            (0.25, level), abs=0.01
        )
    with refused("soft must be finite"):
        anc.plot_spectrograms({"soft": np.nan * tone}, 16000)


def test_a_room_shows_its_points_from_above_and_from_the_side(tmp_path):
    above, side = anc.Room((3, 4, 2), t60=0.2).plot(tmp_path / "a.png", mics=(1, 2.5, 0.5)).axes
    assert above.lines[0].get_xydata().tolist() == [[1, 2.5]]
    assert side.lines[0].get_xydata().tolist() == [[2.5, 0.5]]
    assert (side.get_xlabel(), side.get_ylim()) == ("y (m)", (0, 2))


def test_a_plant_shows_its_paths_in_time_and_in_frequency(tmp_path):
    *_, times, gains = anc.Plant([1.0], [0, 0.5], 1000, delay=3).plot(tmp_path / "a.png").axes
    assert times.lines[0].get_xydata().tolist() == [[3, 0], [4, 0.5]]
    np.testing.assert_allclose(gains.lines[0].get_ydata(), -6.02, atol=0.01)

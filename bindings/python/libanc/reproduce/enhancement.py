"""The tables and figures of Taha's thesis on speech enhancement tuned by swarms (2021)."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np

import libanc as anc

from .. import _figures, _files
from .._convert import Doubles
from .._statistics import chance_of, mean_and_margin
from . import enhancement_cell as cell
from .report import Report, new_figure

SNRS = (20, 5, 0, -10)
QUICK_SENTENCES, QUICK_EVALUATIONS = 4, 200
SHOWN = {
    "noisy": "Noisy",
    "wiener": "Wiener",
    "butterworth pso": "Butterworth, PSO",
    "elliptic pso": "Elliptic, PSO",
    "default": "libanc's default",
}

# Its PESQ at each SNR. The fixed filters and Wiener's are from chapter 4; later chapters differ.
PUBLISHED = {
    ("NOIZEUS", "wiener"): (3.0209, 2.2714, 1.9581, 1.2835),
    ("NOIZEUS", "butterworth fixed"): (3.1961, 2.5657, 2.3089, 1.7656),
    ("NOIZEUS", "butterworth pso"): (3.3395, 2.6852, 2.4194, 1.7890),
    ("NOIZEUS", "butterworth apso"): (3.2789, 2.6852, 2.4194, 1.7890),
    ("NOIZEUS", "butterworth gpso"): (2.9145, 2.7900, 2.1722, 0.3118),
    ("NOIZEUS", "butterworth gsa"): (3.3365, 2.6769, 2.4196, 1.6380),
    ("NOIZEUS", "butterworth bat"): (3.5631, 2.6631, 2.3347, 1.7276),
    ("NOIZEUS", "elliptic fixed"): (3.1593, 2.5160, 2.2537, 1.7018),
    ("NOIZEUS", "elliptic pso"): (3.5096, 2.6015, 2.3144, 1.8625),
    ("NOIZEUS", "elliptic apso"): (3.5462, 2.5793, 2.2853, 1.8477),
    ("NOIZEUS", "elliptic gpso"): (3.2086, 2.5142, 2.2537, 1.8116),
    ("NOIZEUS", "elliptic gsa"): (3.4722, 2.5132, 2.3007, 1.7274),
    ("NOIZEUS", "elliptic bat"): (3.3905, 2.6454, 2.5308, 1.8826),
    ("Arabic", "wiener"): (2.0836, 0.5169, 0.5417, 0.5155),
    ("Arabic", "butterworth fixed"): (1.7548, 1.3305, 1.9401, 1.7030),
    ("Arabic", "butterworth pso"): (1.2417, 1.9657, 2.7671, 1.8513),
    ("Arabic", "butterworth apso"): (1.7554, 1.9697, 3.0092, 2.0905),
    ("Arabic", "butterworth gpso"): (2.1679, 1.2004, 2.0620, 1.7750),
    ("Arabic", "butterworth gsa"): (2.1436, 1.4783, 1.5026, 1.7747),
    ("Arabic", "butterworth bat"): (2.1452, 1.7297, 2.9521, 2.7926),
    ("Arabic", "elliptic fixed"): (1.7539, 1.2641, 1.8351, 1.7030),
    ("Arabic", "elliptic pso"): (2.0834, 2.0975, 2.9864, 1.8513),
    ("Arabic", "elliptic apso"): (1.7556, 2.3168, 2.9945, 2.0905),
    ("Arabic", "elliptic gpso"): (2.1367, 1.5805, 2.4303, 1.7750),
    ("Arabic", "elliptic gsa"): (2.1436, 1.4783, 1.4739, 1.3410),
    ("Arabic", "elliptic bat"): (2.1358, 2.8549, 3.4529, 3.2869),
}
_SEARCHES = [f"{design} {method}" for design in cell.DESIGNS for method in cell.EVALUATIONS]
_METHODS = [
    "noisy",
    "wiener",
    *(f"{d} {m}" for d in cell.DESIGNS for m in ("fixed", *cell.EVALUATIONS)),
    "default",
]
_HEAD = ["Method", *(f"{snr} dB" for snr in SNRS)]


class _Corpus:
    def __init__(self, name: str, cases: list[dict[str, Any]]) -> None:
        self.name, self.at = name, {snr: [c for c in cases if c["snr"] == snr] for snr in SNRS}

    def scores(self, method: str, snr: int, metric: str = "pesq_raw") -> Doubles:
        return np.array([case["result"]["scores"][method][metric] for case in self.at[snr]])

    def published(self, method: str, snr: int) -> float | None:
        figures = PUBLISHED.get((self.name, method))
        return figures[SNRS.index(snr)] if figures else None

    def records(self) -> list[dict[str, Any]]:
        return [
            {
                "corpus": self.name,
                "sentence": case["sentence"].name,
                "snr": snr,
                "method": method,
                **scores,
                "published_mean_pesq": self.published(method, snr),
            }
            for snr, cases in self.at.items()
            for case in cases
            for method, scores in case["result"]["scores"].items()
        ]


def _label(method: str) -> str:
    design, _, search = method.partition(" ")
    return (
        f"{design.capitalize()}, {search if search in ('fixed', 'bat') else search.upper()}"
        if search
        else SHOWN[method]
    )


def _add_tables(report: Report, corpus: _Corpus) -> None:
    def pesq(method: str, snr: int) -> str:
        theirs = corpus.published(method, snr)
        return f"{corpus.scores(method, snr).mean():.2f}" + (f" ({theirs:.2f})" if theirs else "")

    def plain(method: str, snr: int) -> str:
        return " / ".join(
            f"{corpus.scores(method, snr, name).mean():.2f}" for name in ("stoi", "si_sdr")
        )

    def test(method: str, snr: int) -> str:
        start = f"{method.split()[0]} fixed" if " " in method else "wiener"
        gains = corpus.scores(method, snr) - corpus.scores(start, snr)
        chance = chance_of(gains)
        return f"{mean_and_margin(gains)[0]:+.2f}" + (
            "" if chance is None else f", p = {chance:.1g}"
        )

    count = len(corpus.at[SNRS[0]])
    for title, form, methods in [
        (f"raw PESQ over {count} sentences, with the thesis's in brackets", pesq, _METHODS),
        ("STOI / SI-SDR in dB", plain, _METHODS),
        (
            "paired t-tests of PESQ over the fixed filter (the default: over Wiener's)",
            test,
            [*_SEARCHES, "default"],
        ),
    ]:
        rows = [[_label(method), *(form(method, snr) for snr in SNRS)] for method in methods]
        report.table(f"{corpus.name}: {title}", _HEAD, rows)


def _add_composites(report: Report, corpus: _Corpus) -> None:
    sheet = new_figure(12, 4.6)
    for axes, metric in zip(
        sheet.subplots(1, 3, sharey=True), ("csig", "cbak", "covl"), strict=True
    ):
        for n, method in enumerate(m for m in _METHODS if "fixed" not in m):
            style = "o--" if method.startswith("ell") else "o-" if " " in method else "s-"
            colour = (
                f"C{(n - 2) % 5}"
                if " " in method
                else {"noisy": "0.6", "wiener": "C8"}.get(method, "k")
            )
            means = [corpus.scores(method, snr, metric).mean() for snr in SNRS]
            axes.plot(SNRS, means, style, color=colour, markersize=4, label=_label(method))
        axes.set(title=metric.capitalize(), xlabel="SNR (dB)", ylabel="Score, 1 to 5", xticks=SNRS)
        axes.grid(alpha=0.3)
    sheet.legend(*axes.get_legend_handles_labels(), loc="outside right center", frameon=False)
    report.figure(f"{corpus.name}: the composite measures", sheet)


def _add_convergence(report: Report, corpus: _Corpus) -> None:
    sheet = new_figure(12, 4)
    for axes, design in zip(sheet.subplots(1, 2, sharey=True), cell.DESIGNS, strict=True):
        for method in cell.EVALUATIONS:
            histories = [
                c["result"]["searches"][f"{design} {method}"]["history"] for c in corpus.at[5]
            ]
            length = max(map(len, histories))
            mean = np.mean(
                [np.pad(each, (0, length - len(each)), "edge") for each in histories], axis=0
            )
            axes.semilogx(np.arange(1, length + 1), mean, label=method.upper())
        axes.set(
            title=design.capitalize(),
            xlabel="Evaluations",
            ylabel="Mean of the best fitness (lower is better)",
        )
        axes.grid(alpha=0.3)
    axes.legend(frameon=False)
    report.figure(f"{corpus.name}: convergence at 5 dB", sheet)


def _add_sounds(report: Report, corpus: _Corpus) -> None:
    case = corpus.at[5][0]
    clean, noisy = cell.signals(case["sentence"], case["babble"], 5, case["seed"])
    made = cell.untuned(noisy)
    for method, search in case["result"]["searches"].items():
        made[method] = anc.enhance(noisy, cell.RATE, "iir", sos=search["sos"])
    sounds = {"Clean": clean, **{label: made[method] for method, label in SHOWN.items()}}
    sheet = new_figure(10, 8)
    for axes, (label, sound) in zip(
        sheet.subplots(len(sounds), sharex=True, sharey=True), sounds.items(), strict=True
    ):
        axes.plot(np.arange(len(sound)) / cell.RATE, sound, linewidth=0.5)
        axes.set(title=_figures.literal(label), ylabel="Amplitude")
    axes.set_xlabel("Time (s)")
    report.figure(f"{corpus.name}: waveforms of {case['sentence'].name} at 5 dB", sheet)
    report.figure(
        f"{corpus.name}: their spectrograms",
        anc.plot_spectrograms(sounds, cell.RATE, _figures.UNSAVED),
    )


def _add_method(report: Report, evaluations: int | None) -> None:
    budget = f"{evaluations} evaluations" if evaluations else "its 50 iterations"
    report.text(
        "Babble is added to each sentence at 8 kHz. Each search has the thesis's settings and "
        f"{budget}. As in the thesis, each filter is tuned on the very sentence that it is scored "
        "on, against a clean signal that no user has. libanc's default enhancer is not tuned, and "
        "never sees that."
    )
    report.text(
        "The thesis's noise and mixing are not known, so compare the order of the methods and "
        "not the figures. Its t-tests compare the means of waveforms; these compare each "
        "sentence's scores."
    )
    report.text(
        "In heavy noise a search can find a filter that fools PESQ. Believe a gain only where STOI "
        "or SI-SDR shows it too."
    )


def run(
    folders: dict[str, Path | None],
    babble: Path,
    scale: str,
    evaluations: int | None,
    sweeping: dict[str, Any],
) -> Report:
    is_quick = scale == "quick"
    evaluations = evaluations or (QUICK_EVALUATIONS if is_quick else None)
    sentences = {
        name: _files.sounds_in(path)[: QUICK_SENTENCES if is_quick else None]
        for name, path in folders.items()
        if path
    }
    if not sentences:
        raise anc.Error("enhancement needs --noizeus, --arabic or both")
    for path in babble, *(path for paths in sentences.values() for path in paths):
        anc.read(path)
    cases = [
        {
            "sentence": path.absolute(),
            "babble": babble.absolute(),
            "snr": snr,
            "seed": seed,
            "evaluations": evaluations,
        }
        for paths in sentences.values()
        for seed, path in enumerate(paths)
        for snr in SNRS
    ]
    done, corpora = anc.sweep(cell.run, cases, **sweeping), []
    for name, paths in sentences.items():
        corpora.append(_Corpus(name, done[: len(paths) * len(SNRS)]))
        done = done[len(paths) * len(SNRS) :]

    report = Report(
        "Speech enhancement tuned by swarms",
        [each for corpus in corpora for each in corpus.records()],
    )
    _add_method(report, evaluations)
    for corpus in corpora:
        for add in _add_tables, _add_composites, _add_convergence, _add_sounds:
            add(report, corpus)
    return report

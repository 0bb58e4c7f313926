"""The commands for noise control."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import Any

import libanc as anc

from .. import _files
from .._convert import Audio
from . import batch, options, output, plants


def _controller(word: str, plant: anc.Plant, settings: dict[str, Any]) -> anc.Controller:
    """An algorithm's name, "bundled", or a saved controller or model."""
    if word != "bundled" and (word in anc.names("controller") or not Path(word).suffix):
        return anc.Controller(word, plant, **settings)
    saved = anc.Model.bundled() if word == "bundled" else anc.load(word)
    if isinstance(saved, anc.Model):
        return anc.Controller("neural", plant, model=saved, **settings)
    if not isinstance(saved, anc.Controller):
        raise anc.Error(f"{word} holds no controller or model, but {saved}")
    for name, value in settings.items():
        setattr(saved, name, value)
    return saved


def _row(run: anc.Simulation, **labels: object) -> output.Row:
    each = {f"mic {k}": float(nmse) for k, nmse in enumerate(run.nmse)} if len(run.nmse) > 1 else {}
    if run.backoffs:
        output.warn(f"the guard backed off {run.backoffs} times: {run.reason}")
    return {**labels, "nmse": float(run.nmse.mean()), **each, "lookahead": run.lookahead}


def _noises(arguments: argparse.Namespace, plant: anc.Plant) -> tuple[dict[str, Audio], int]:
    """Those that can be read and are not silent, and how many cannot be read."""
    noises, failures = {}, 0
    for source in plants.noise_sources(arguments.noise):
        try:
            samples = plants.noise_of(source, plant, arguments)
        except anc.Error as problem:
            batch.warn_of(source, problem)
            failures += 1
            continue
        if samples.any():
            noises[str(source)] = samples
        else:
            output.warn(f"{source} is silent, and is left out")
    if not noises:
        raise anc.Error("there is no noise to work on")
    return noises, failures


def describe_simulate(parser: argparse.ArgumentParser) -> None:
    plants.add_plant_and_noise(parser)
    text = 'an algorithm, a saved controller or model, or "bundled"; one for each (default: auto)'
    parser.add_argument("-c", "--controller", action="append", help=text)
    options.add_settings(parser, "controller")
    options.add_table(parser, "simulate", ("lookahead", "reference", "playback", "change_times"))
    parser.add_argument(
        "-o", "--output", type=Path, help="write the last run's error as a sound file"
    )
    parser.add_argument("--plot", type=Path, help="draw the last noise's runs, as .png or .pdf")
    output.add_formats(parser)


def simulate(arguments: argparse.Namespace) -> int:
    """Each run starts afresh. Example:

    anc simulate room machine -c auto -c fxlms --plot runs.png
    """
    words = arguments.controller or ["auto"]
    output.protect(
        [*plants.inputs_of(arguments), *map(Path, words)], [arguments.output, arguments.plot]
    )
    plant, rows, runs = plants.plant_of(arguments), [], {}
    controllers = {word: _controller(word, plant, dict(arguments.set)) for word in words}
    noises, failures = _noises(arguments, plant)
    for name, noise in noises.items():
        for word, controller in controllers.items():
            with output.progress(word) as progress:
                given = {"progress": progress, **options.given(arguments, "simulate")}
                runs[word] = anc.simulate(
                    plant, controller.copy(), noise, controller.lookahead, **given
                )
            rows.append(_row(runs[word], noise=name, controller=word))
    output.emit(rows, arguments)
    if arguments.output:
        anc.write(arguments.output, runs[words[-1]].error, plant.rate)
    if arguments.plot:
        anc.plot(runs, arguments.plot)
    return failures


def describe_design(parser: argparse.ArgumentParser) -> None:
    plants.add_plant_and_noise(parser)
    text = "a C header (.h), a float sound file (.wav) or a saved controller; one for each"
    parser.add_argument("-o", "--output", type=Path, action="append", default=[], help=text)
    options.add_table(parser, "design")
    parser.add_argument(
        "--report", action="store_true", help="also say what limits it, on the first noise"
    )
    output.add_formats(parser)


def design(arguments: argparse.Namespace) -> int:
    """It prints the NMSE on the noise that it was made for. Example:

    anc design room pink --taps 512 -o filter.h
    """
    output.protect(plants.inputs_of(arguments), arguments.output)
    output.check_filter_names(arguments.output)
    plant = plants.plant_of(arguments)
    noises, failures = _noises(arguments, plant)
    with output.progress("design") as progress:
        made = anc.design(
            plant, list(noises.values()), progress=progress, **options.given(arguments, "design")
        )
    for path in arguments.output:
        if path.suffix.lower() == ".h" or _files.is_sound(path):
            anc.export(path, made.coefficients, plant.rate)
        else:
            made.save(path)
    runs = (
        (name, anc.simulate(plant, made, noise, made.lookahead)) for name, noise in noises.items()
    )
    output.emit([_row(run, noise=name, taps=made.taps) for name, run in runs], arguments)
    if arguments.report and output.is_plain(arguments):
        print("", anc.report(plant, next(iter(noises.values())), taps=made.taps), sep="\n")
    return failures


def describe_train(parser: argparse.ArgumentParser) -> None:
    plants.add_plant_and_noise(parser)
    parser.add_argument("-o", "--output", type=Path, required=True, help="the trained model")
    parser.add_argument(
        "--model", default="hybrid", help="a name, or a saved model to go on from (default: hybrid)"
    )
    parser.add_argument(
        "--validation", action="append", metavar="NOISE", help="other noise, to score as it goes"
    )
    parser.add_argument("--plot", type=Path, help="draw the history")
    options.add_settings(parser, "model")
    options.add_table(parser, "sampler")
    options.add_table(parser, "train")
    output.add_formats(parser)


def train(arguments: argparse.Namespace) -> int:
    """After an interruption, the same command goes on from OUTPUT.checkpoint. Example:

    anc train room pink --saturation 0.1 --level 0.2 --steps 20 --batch 4 -o model.safetensors
    """
    checks = plants.noise_sources(arguments.validation or [])
    inputs = [*plants.inputs_of(arguments), Path(arguments.model), *map(Path, checks)]
    output.protect(inputs, [arguments.output, arguments.plot])
    plant, checkpoint = plants.plant_of(arguments), Path(f"{arguments.output}.checkpoint")
    sizes = {"references": plant.references, "speakers": plant.speakers, "rate": plant.rate}
    is_saved = bool(Path(arguments.model).suffix)
    if is_saved and arguments.set:
        raise anc.Error(f"--set is for a new model; {arguments.model} keeps its own options")
    model = (
        anc.load(arguments.model)
        if is_saved
        else anc.Model(arguments.model, **{**sizes, **dict(arguments.set)})
    )
    noises, failures = _noises(arguments, plant)
    given = {**options.given(arguments, "sampler"), **options.given(arguments, "train")}
    given["validation"] = [plants.noise_of(each, plant, arguments) for each in checks] or None
    with output.progress("train") as progress:
        history = anc.train(
            model, plant, list(noises.values()), checkpoint=checkpoint, progress=progress, **given
        )
    model.save(arguments.output)
    checkpoint.unlink(missing_ok=True)
    steps = len(history.loss)
    row = {"model": model.name, "parameters": model.parameters, "steps": steps}
    if steps:
        row["nmse"] = history.nmse
    if checks:
        row["validation"] = float(history.validation[-1])
    output.emit([{**row, "lookahead": model.lookahead}], arguments)
    if arguments.plot:
        history.plot(arguments.plot)
    return failures

"""The manual's code runs, its links lead somewhere, and its generated pages are current."""

import csv
import os
import re
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from scipy import io

import libanc as anc

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("ANC_BUILD_DIR", ROOT / "build/default")).absolute()
PAGES = [ROOT / "README.md", *sorted((ROOT / "doc").glob("*.md"))]
COMMANDS = {"python": [sys.executable, "-W", "error", "-c"], "lua": ["lua5.4", "-e"]}
# Commands that take long or need more than files, and what runs each instead.
ELSEWHERE = {
    "./quickstart demo": "tests/examples/test_demo.py",
    "./quickstart test": ".ci/run",
    "../../configure": "scripts/variants",
    "jackd ": "tests/examples/test_live.py",
    "./live ": "tests/examples/test_live.py",
    "anc reproduce ": "tests/python/test_reproduce.py",
    "python scripts/train_networks.py": "tests/examples/test_examples.py",
    "ANC_MODELS=MODELS ANC_CORPUS=FOLDER ./quickstart bench": "scripts/bench",
}


def code_in(page, language):
    """scripts/torch runs the blocks that need PyTorch."""
    blocks = re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)
    return "\n".join(block for block in blocks if "torch" not in block or find_spec("torch"))


def commands_in(page):
    lines = code_in(page, "sh").splitlines()
    return [line for line in lines if line and not line.startswith(tuple(ELSEWHERE))]


def run(command, folder):
    (folder / "libanc.pc").write_text(
        f"Name: libanc\nDescription: as built\nVersion: 0\nCflags: -I{ROOT}/include -Wall -Werror\n"
        f"Libs: -L{BUILD}/.libs -Wl,-rpath,{BUILD}/.libs -lanc\n"
    )
    places = {"LUA_CPATH_5_4": f"{BUILD}/lua/.libs/?.so", "PKG_CONFIG_PATH": str(folder)}
    done = subprocess.run(
        command, cwd=folder, env={**os.environ, **places}, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize(
    ("page", "language"),
    [
        pytest.param(page, language, id=f"{page.name}-{language}")
        for page in PAGES
        for language in COMMANDS
        if code_in(page, language)
    ],
)
def test_the_code_on_a_page_runs(page, language, tmp_path):
    run([*COMMANDS[language], code_in(page, language)], tmp_path)


def add_a_users_files(folder):
    times = np.arange(16000) / 8000
    speech = np.sign(np.sin(900 * times)) * np.sin(5 * times) ** 8 / 5
    for name, level in ("clean", 0), ("noisy", 0.03), ("enhanced", 0.01):
        (folder / name).mkdir()
        for n in range(3):
            noise = anc.noise("pink", 2, rate=8000, level=level, seed=n)
            anc.write(folder / name / f"{n}.wav", speech + noise, 8000)
    plant = anc.Room((3, 4, 2)).plant((1.5, 1, 1), (1.5, 2.5, 1), (1.5, 3, 1), taps=512)
    io.savemat(folder / "paths.mat", {"P": plant.primary.ravel(), "S": plant.secondary.ravel()})
    anc.write(folder / "noise.wav", anc.noise("machine", 2), 16000)
    (folder / "examples").symlink_to(ROOT / "examples")


def add_made_up_ratings(folder):
    with open(folder / "test.key.csv") as key:
        rows = [f"p,{row['trial']},3,4,3" for row in csv.DictReader(key)]
    header = "listener,trial,signal,background,overall"
    (folder / "ratings-p.csv").write_text("\n".join([header, *rows]))


@pytest.mark.parametrize("page", [*filter(commands_in, PAGES)], ids=lambda page: page.name)
def test_the_commands_on_a_page_run(page, tmp_path):
    add_a_users_files(tmp_path)
    (tmp_path / "program.c").write_text(code_in(page, "c"))
    for line in commands_in(page):
        if line.startswith("anc mos"):
            add_made_up_ratings(tmp_path)
        script = f'anc() {{ "$0" -m libanc "$@"; }}; {line}'
        printed = run(["bash", "-ec", script, sys.executable], tmp_path)
    if code_in(page, "c"):
        assert float(re.fullmatch(r"The last second has (\d+) %.*\n", printed)[1]) < 50


def test_no_page_has_code_that_those_tests_leave_out():
    for page in PAGES:
        languages = set(re.findall(r"^```(\w+)$", page.read_text(), re.MULTILINE))
        is_compiled = "program.c" in code_in(page, "sh") or page.name == "reference.md"
        assert languages <= {*COMMANDS, "sh", "text", *["c"] * is_compiled}, page
    assert all((ROOT / runner).exists() for runner in ELSEWHERE.values())


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def test_every_link_within_the_project_leads_to_a_file_and_a_heading():
    links = [
        (page.parent / target if target else page, anchor)
        for page in PAGES
        for target, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text())
    ]
    assert links
    assert [link for link, _ in links if not link.exists()] == []
    assert [(link, part) for link, part in links if part and part not in anchors(link)] == []


@pytest.mark.parametrize("name", ["options", "reference"])
def test_a_generated_page_is_current(name):
    page = subprocess.check_output([sys.executable, ROOT / f"scripts/{name}_page.py"], text=True)
    assert page == (ROOT / f"doc/{name}.md").read_text(), "run scripts/format"


def test_the_reference_declares_every_exported_call():
    exported = re.findall(r"^ +(anc_\w+);", (ROOT / "lib/libanc.map").read_text(), re.MULTILINE)
    declared = re.findall(r"\b(anc_\w+)\(", code_in(ROOT / "doc/reference.md", "c"))
    assert exported
    assert set(exported) <= set(declared)

"""The listening test's page and its scores. The ratings here are made up."""

import base64
import io
import json
import re
from pathlib import Path

import numpy as np
import pytest
import soundfile
from scipy import stats
from speech import speech

import libanc as anc
from libanc import _tables


def test_the_page_is_blind_and_its_levels_are_matched(command):
    for system, gain in ("loud<b>", 1), ("faint", 0.02):
        Path(system).mkdir()
        anc.write(f"{system}/secret.wav", gain * speech(2), 16000)
    command("listen", "loud<b>", "faint", "-o", "test.html")
    page = Path("test.html").read_text()
    sounds = json.loads(found := re.search(r"const sounds = (.*);", page)[1])
    assert not re.search("loud<b>|faint|secret|https?:", page.replace(found, ""))
    one, other = (soundfile.read(io.BytesIO(base64.b64decode(s)))[0] for s in sounds.values())
    assert 20 * np.log10(one.std() / other.std()) == pytest.approx(0, abs=0.2)
    assert "earlier test" in command("listen", "faint", "-o", "test.html", status=1).err


@pytest.fixture
def key(command):
    Path("key.csv").write_text("trial,system,item\nt1,a,x\nt2,a,y\n")
    return "key.csv"


def test_each_listener_counts_once(command, key):
    lines = ["Listener;Trial;Signal;Background;Overall", "p;t1;5;1;1", "p;t2;4;1;1", "q;t1;2;1;1"]
    Path("one.csv").write_text("\r\n".join(["Ratings", "", *lines]), "utf-8-sig")
    Path("two.csv").write_text("listener,trial,signal,background,overall\nr,t2,1,1,1\n")
    (row,) = json.loads(command("mos", key, "one.csv", "two.csv", "one.csv", "--json").out)
    assert (row["listeners"], row["ratings"], row["signal"]) == (3, 4, 2.5)
    assert row["signal_ci95"] == pytest.approx(stats.t.ppf(0.975, 2) * stats.sem([4.5, 2, 1]))


@pytest.mark.parametrize(
    ("line", "cause"), [("p,t1,6,1,1", "1 to 5"), ("p,t9,1,1,1", "t9"), ("p,t2,2,1,1", "differs")]
)
def test_a_wrong_rating_is_named(command, key, line, cause):
    Path("r.csv").write_text(f"listener,trial,signal,background,overall\np,t2,1,1,1\n{line}\n")
    assert re.search(f"line 3 of r.csv.*{cause}", command("mos", key, "r.csv", status=1).err)


def test_a_key_with_another_delimiter_in_a_name_is_read_back_whole(tmp_path):
    (tmp_path / "key.csv").write_text(_tables.to_csv([{"trial": "t1", "item": "a;=1+1|b"}]))
    rows, _ = _tables.read_rows(tmp_path / "key.csv")
    assert [row.cells for row in rows] == [["trial", "item"], ["t1", "a;=1+1|b"]]

import os
from pathlib import Path

import hypothesis
import pytest
from support import small_plant

hypothesis.settings.register_profile(
    "repeatable",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=25,
    suppress_health_check=[hypothesis.HealthCheck.too_slow],
)
hypothesis.settings.load_profile("repeatable")
os.environ["MPLBACKEND"] = "agg"


@pytest.fixture(scope="session")
def corpus(pytestconfig):
    """The folder of outside recordings and reference values."""
    if not (name := os.environ.get("ANC_CORPUS")):
        pytest.skip("ANC_CORPUS is not set")
    folder = Path(pytestconfig.invocation_params.dir, name)
    assert folder.is_dir(), f"ANC_CORPUS names {folder}, which is not a folder"
    return folder


@pytest.fixture
def plant():
    return small_plant()

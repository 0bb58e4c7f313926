#!/usr/bin/env bash
# Usage: package.sh SOURCE_DIR VENV
# The package in that environment is typed, has the library's version, and runs the main job.
set -euxo pipefail

"$2/bin/python" -I - <<'END'
from importlib import metadata, resources

import libanc

assert metadata.version("libanc") == libanc.__version__
for name in ("py.typed", "_core.pyi"):
    assert (resources.files(libanc) / name).is_file(), name
END
"$2/bin/python" -I "$1/examples/python/01_cancel.py" | "$1/tests/install/reduced.awk"

"""A digest that changes with anything that a call's result may depend on."""

from __future__ import annotations

import argparse
import functools
import hashlib
import inspect
import os
import pickle
import sys
import sysconfig
import types
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from . import _core, _files

_INSTALLED = (
    *(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")),
    str(Path(__file__).parent),
)
_PLAIN = str, int, float, tuple, os.PathLike, np.ndarray


def _names_in(code: types.CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, types.CodeType):
            yield from _names_in(inner)


class Fingerprints:
    """Files count by their contents, and functions by their code and all that it names.

    Each file is read once, so one of these serves one moment.
    """

    def __init__(self, package: str) -> None:
        """`package` is the user's own even if it is installed."""
        self._package = package
        self._files: dict[Path, bytes] = {}
        self._known: dict[int, tuple[Any, bytes]] = {}  # each value is kept, and so is its id
        sources = sorted(Path(__file__).parent.rglob("*.py"))
        self._library = b"".join(map(self._file, [Path(_core.__file__), *sources]))

    def of(self, value: Any) -> str:
        # A digest from within a cycle lacks the rest of it, so only arrays' outlast their value.
        self._known = {
            key: known
            for key, known in self._known.items()
            if isinstance(known[0], np.ndarray) and known[0].dtype != object
        }
        return hashlib.sha256(self._library + self._digest(value)).hexdigest()

    def _is_own(self, module: Mapping[str, Any]) -> bool:
        """Whether a module's namespace is the user's code, and not a package's."""
        source, name = module.get("__file__"), str(module.get("__name__"))
        if name.partition(".")[0] in (self._package, "__main__"):
            return True
        return not source.startswith(_INSTALLED) if source else False

    def _has_own_class(self, kind: type) -> bool:
        return self._is_own(getattr(sys.modules.get(kind.__module__), "__dict__", {}))

    def _file(self, path: Path) -> bytes:
        if path not in self._files:
            digest = hashlib.sha256()
            with path.open("rb") as file:
                while block := file.read(1 << 20):
                    digest.update(block)
            self._files[path] = digest.digest()
        return self._files[path]

    def _on_disk(self, path: Path, is_named_as_path: bool) -> list[Any]:
        if os.path.isfile(path):
            return [self._file(path)]
        if not is_named_as_path or not os.path.isdir(path):
            return []
        return [
            (str(each).encode(errors="replace"), self._file(each))
            for each in _files.files_in(path)
            if each.is_file()
        ]

    def _of_function(self, function: types.FunctionType) -> list[Any]:
        code = function.__code__
        cells = [cell.cell_contents for cell in function.__closure__ or ()]
        if code.co_filename.startswith(_INSTALLED) and not self._is_own(function.__globals__):
            inner = [function.__wrapped__] if hasattr(function, "__wrapped__") else []
            given = [each for each in cells if isinstance(each, _PLAIN)]
            source = self._on_disk(Path(code.co_filename), False)
            return [function.__qualname__, source, given, *inner]
        names = sorted(set(_names_in(code)))
        named = [function.__globals__[name] for name in names if name in function.__globals__]
        for each in named:  # grows, by what it takes from the user's own modules
            if isinstance(each, types.ModuleType) and self._is_own(vars(each)):
                members = [vars(each)[name] for name in names if name in vars(each)]
                named.extend([m for m in members if not any(m is seen for seen in named)])
        return [code, function.__defaults__, function.__kwdefaults__, cells, named]

    def _of_class(self, kind: type) -> list[Any]:
        if self._has_own_class(kind):
            plain = *_PLAIN, list, dict
            code = types.FunctionType, staticmethod, classmethod, property
            members = [
                each
                for name, each in vars(kind).items()
                if isinstance(each, code) or (isinstance(each, plain) and not name.endswith("_"))
            ]
            return [kind.__qualname__.encode(), members, kind.__bases__]
        simple = types.FunctionType, int, float, tuple
        return [
            kind.__qualname__.encode(),
            [m for m in vars(kind).values() if isinstance(m, simple)],
        ]

    def _parts(self, value: Any) -> Any:
        """Simpler things that stand for a value, or bytes."""
        if isinstance(value, str | os.PathLike):
            text = os.fsdecode(value)
            is_path = not isinstance(value, str) or text.strip("./") != ""
            return [text.encode(errors="backslashreplace"), *self._on_disk(Path(text), is_path)]
        if isinstance(value, Mapping):
            return list(value.items())
        if isinstance(value, set | frozenset):
            return sorted(value, key=repr)
        if isinstance(value, np.ndarray) and value.dtype != object:
            return [
                repr((value.dtype, value.shape)).encode(),
                hashlib.sha256(value.tobytes()).digest(),
            ]
        if isinstance(value, functools.partial):
            return [value.func, value.args, value.keywords]
        if isinstance(value, types.FunctionType):
            return self._of_function(value)
        if isinstance(value, types.CodeType):
            return [value.co_code, repr(value.co_names).encode(), value.co_consts]
        if isinstance(value, types.ModuleType):
            source = getattr(value, "__file__", None)
            own = (
                self._on_disk(Path(source), False) if source and self._is_own(vars(value)) else None
            )
            return [value.__name__.encode(), own]
        if inspect.isclass(value):
            return self._of_class(value)
        if isinstance(value, types.MethodType):
            return [value.__func__, value.__self__]
        if isinstance(value, property):
            return [value.fget]
        if isinstance(value, classmethod) or (callable(value) and hasattr(value, "__wrapped__")):
            return [value.__wrapped__]
        is_record = isinstance(value, types.SimpleNamespace | argparse.Namespace)
        is_own = all(map(self._has_own_class, type(value).__mro__[:-1]))
        if is_record or (is_own and hasattr(value, "__dict__")):
            return [type(value), vars(value)]
        try:
            return (
                [type(value), pickle.dumps(value)]
                if hasattr(value, "__dict__")
                else pickle.dumps(value)
            )
        except (pickle.PicklingError, TypeError, AttributeError):
            return repr(value).encode()

    def _digest(self, value: Any) -> bytes:
        if id(value) not in self._known:
            self._known[id(value)] = value, b"itself"
            parts = value if isinstance(value, bytes | list | tuple) else self._parts(value)
            if not isinstance(parts, bytes):
                parts = b"".join(map(self._digest, parts))
            digest = hashlib.sha256(type(value).__name__.encode() + parts).digest()
            self._known[id(value)] = value, digest
        return self._known[id(value)][1]

"""Why a call was refused."""

import enum

from ._core import Error


class Status(enum.IntEnum):
    """What an `Error`'s ``status`` can be. They are C's anc_status, as anc/status.h describes."""

    ARGUMENT = 1
    NAME = 2
    LIMIT = 3
    MEMORY = 4
    MISMATCH = 5
    NONFINITE = 6
    SILENT = 7
    DIVERGED = 8
    IO = 9
    FORMAT = 10
    MISSING = 11
    CANCELLED = 12
    CALLBACK = 13
    SHORT = 14
    NO_SPEECH = 15
    DELAYED = 16


def refusal(status: int, message: str) -> Error:
    error = Error(message)
    error.status = int(status)
    return error

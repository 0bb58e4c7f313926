"""Prints doc/reference.md from the public headers."""

import re
import textwrap
from pathlib import Path

HEADERS = Path(__file__).resolve().parents[1] / "include/anc"
INTRODUCTION = """# C reference

`scripts/reference_page.py` writes this from [the headers](../include/anc). `anc/anc.h` includes all
the others."""
COMMENT = re.compile(r"^/\*(.*?)\*/\n", re.DOTALL | re.MULTILINE)
FRAMING = re.compile(r"^(#ifdef __cplusplus\n.*\n#endif|#.*)\n", re.MULTILINE)


def prose(comment: str) -> list[str]:
    """A comment's paragraphs. One that is indented is a table or an example, and stays as it is."""
    text = re.sub(r"^ \*( |$)", "", comment.strip(), flags=re.MULTILINE)
    return [
        f"```text\n{textwrap.dedent(part)}\n```"
        if part.startswith("    ")
        else re.sub(r"\b(anc|ANC)_\w+(\(\))?", r"`\g<0>`", part).replace("[<", "[\\<")
        for part in text.split("\n\n")
    ]


def section(header: Path) -> list[str]:
    """Each comment, and then the declarations that it is about."""
    parts = [f"## {header.name}"]
    for n, piece in enumerate(COMMENT.split(FRAMING.sub("", header.read_text()))):
        if n % 2:
            parts += prose(piece)
        elif piece.strip():
            parts.append(f"```c\n{piece.strip()}\n```")
    return parts


def page() -> str:
    headers = sorted(HEADERS.glob("*.h"))
    contents = " · ".join(f"[{each.stem}](#{each.stem}h)" for each in headers)
    return "\n\n".join([INTRODUCTION, contents, *(p for each in headers for p in section(each))])


if __name__ == "__main__":
    print(page())

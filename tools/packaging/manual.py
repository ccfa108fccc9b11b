#!/usr/bin/env python3
"""Write a program's manual page from its --help, so that the two cannot differ: manual.py PROGRAM PAGE"""
import re
import subprocess
import sys
from pathlib import Path

SEE_ALSO = {"minke": "minke-server", "minke-server": "minke"}


def ask(*command: str | Path) -> str:
    return subprocess.check_output(command, text=True)


def escaped(text: str) -> str:
    return "\n".join("\\&" + line for line in text.replace("\\", "\\e").replace("-", "\\-").splitlines())


def paragraph(text: str) -> list[str]:
    """A paragraph of help is prose, or a title over rows of a term and its meaning."""
    rows = re.findall(r"(?m)^ +(\S.*?)  +(\S.*)$", text)
    if not rows:
        return [".PP", escaped(text)]
    return [line for term, meaning in rows for line in (".TP", f"\\fB{escaped(term)}\\fR", escaped(meaning))]


def split_help(text: str) -> tuple[str, str, list[str]]:
    """The usage, the summary, and the rest as roff."""
    usage, summary, rest = text.removeprefix("Usage: ").split("\n", 2)
    return usage, summary, [line for each in rest.strip().split("\n\n") for line in paragraph(each)]


def main() -> None:
    program, page = Path(sys.argv[1]).resolve(), Path(sys.argv[2])
    overview = ask(program, "--help")
    usage, summary, body = split_help(overview)
    lines = [f'.TH {program.name.upper()} 1 "" "{ask(program, "--version").strip()}"',
             ".SH NAME", f"{program.name} \\- {summary[0].lower()}{summary[1:-1]}",
             ".SH SYNOPSIS", escaped(usage), ".SH DESCRIPTION", *body]
    for command in re.findall(r"(?m)^  (\w+)  ", overview):
        usage, summary, body = split_help(ask(program, command, "--help"))
        lines += [f".SH {command.upper()}", f"\\fB{escaped(usage)}\\fR", ".PP", escaped(summary), *body]
    page.write_text("\n".join([*lines, '.SH "SEE ALSO"', f".BR {SEE_ALSO[program.name]} (1)", ""]))


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""Write text files as a C array of Resource, named after the output: embed.py NAME.c FILE..."""
import sys
from pathlib import Path


def literal(line: bytes) -> str:
    plain = (chr(byte) if 32 <= byte < 127 and byte not in b'"\\?' else f"\\{byte:03o}" for byte in line)
    return f'"{"".join(plain)}"'


def main() -> None:
    output, *files = map(Path, sys.argv[1:])
    lines = ['#include "tools/resource.h"', f"const Resource {output.stem}[] = {{"]
    for file in files:
        lines += ["{", literal(file.name.encode()), ', ""', *map(literal, file.read_bytes().splitlines(True)), "},"]
    output.write_text("\n".join([*lines, "{ 0 } };", ""]))


if __name__ == "__main__":
    main()

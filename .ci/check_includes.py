"""Check that includes point down the list of layers in docs/architecture.md, and never up."""
import re
import sys
from pathlib import Path

# What each folder may include besides itself. A file belongs to the first folder that it lies in.
MAY_USE: dict[str, set[str]] = {
    "tools/": {"include/", "executor/", "naucrates/", "gpos/"},
    "translate/postgres/": {"include/", "naucrates/", "gpos/"},
    "executor/": {"naucrates/", "gpos/"},
    "translate/": {"include/", "gpopt/", "gpdbcost/", "naucrates/", "gpos/"},
    "gpopt/": {"gpdbcost/", "naucrates/", "gpos/"},
    "gpdbcost/": {"gpos/"},
    "naucrates/": {"gpos/"},
    "gpos/": set(),
    "include/": set(),
    "tests/": {"tools/", "translate/postgres/", "executor/", "translate/", "gpopt/", "gpdbcost/", "naucrates/",
               "gpos/", "include/"},
}
# PostgreSQL's own header of this name comes first on the extension's path.
HOST_HEADERS = {("translate/postgres/", "executor/executor.h")}
INCLUDE = re.compile(r'\s*#\s*include\s*["<](.+)[">]')


def layer_of(path: Path) -> str | None:
    return next((layer for layer in MAY_USE if path.is_relative_to(layer)), None)


def find_faults(root: Path, source: Path) -> list[str]:
    faults = []
    layer = layer_of(source.relative_to(root))
    for number, line in enumerate(source.read_text().splitlines(), 1):
        if not layer or not (include := INCLUDE.match(line)) or (layer, include[1]) in HOST_HEADERS:
            continue
        places = (folder / include[1] for folder in (source.parent, root, root / "include"))
        header = next((place.resolve() for place in places if place.is_file()), None)
        used = layer_of(header.relative_to(root)) if header and header.is_relative_to(root) else None
        if used and used != layer and used not in MAY_USE[layer]:
            faults.append(f"{source.relative_to(root)}:{number}: {layer} may not include {include[1]}")
    return faults


def main() -> int:
    root = Path(sys.argv[1] if len(sys.argv) > 1 else ".").resolve()
    sources = {source for layer in MAY_USE for source in (root / layer).rglob("*.[ch]")}
    faults = [fault for source in sorted(sources) for fault in find_faults(root, source)]
    for fault in faults:
        print(fault, file=sys.stderr)
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())

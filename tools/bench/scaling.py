#!/usr/bin/env python3
"""Planning time and memory as each generated input grows. Exits with 1 if one gets no plan."""
import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import generate
from replay import NoPlan, replay

Curves = dict[str, dict[int, float]]


def measure(minke: Path, inputs: list[tuple[str, list[int]]], repeat: int) -> tuple[Curves, int]:
    """Prints a row for each input. Returns `optimize_ms` by shape and size, and the number of failures."""
    curves: Curves = {}
    failures = 0
    print(f"{'shape':<12}{'size':>7}{'read ms':>11}{'optimize ms':>14}{'write ms':>11}{'peak MB':>10}")
    with tempfile.TemporaryDirectory() as folder:
        for shape, size in ((shape, size) for shape, sizes in inputs for size in sizes):
            try:
                timing = replay(minke, generate.write(Path(folder), shape, size), repeat)
                curves.setdefault(shape, {})[size] = timing.optimize_ms
                figures = (f"{timing.read_ms:11.2f}{timing.optimize_ms:14.3f}{timing.write_ms:11.2f}"
                           f"{timing.peak_bytes / 1e6:10.1f}")
            except NoPlan as cause:
                failures += 1
                figures = f"  {cause}"
            print(f"{shape:<12}{size:>7}{figures}", flush=True)
    return curves, failures


def plot(curves: Curves, shapes: list[str], x_label: str) -> list[str]:
    """Gnuplot's commands for one panel."""
    units = {shape: generate.SHAPES[shape].unit for shape in shapes}
    lines = (f"'-' with linespoints lw 2 pt 7 ps 0.5 title '{shape}{'' if unit == x_label else f' ({unit})'}'"
             for shape, unit in units.items())
    points = (line for shape in shapes for line in [*(f"{size} {ms}" for size, ms in curves[shape].items()), "e"])
    return [f"set xlabel '{x_label}'", f"plot {', '.join(lines)}", *points] if shapes else []


def draw(curves: Curves, chart: Path) -> None:
    joins = [shape for shape in curves if generate.SHAPES[shape].unit == "tables"]
    script = ["set terminal svg size 1000,420 font 'sans-serif,13' noenhanced background 'white'",
              "set multiplot layout 1,2", "set logscale xy", "set grid", "set key top left reverse Left",
              "set ylabel 'planning time, ms'", "set yrange [0.001:10000]",
              *plot(curves, joins, "tables"), *plot(curves, [shape for shape in curves if shape not in joins], "size"),
              "unset multiplot"]
    chart.write_text(subprocess.check_output(["gnuplot"], input="\n".join(script), text=True))
    print(f"The curves are in {chart}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("minke", type=Path)
    parser.add_argument("inputs", nargs="*", type=generate.choose, metavar="SHAPE[-SIZE]")
    parser.add_argument("--repeat", type=int, default=3, help="take the best of this many plannings")
    parser.add_argument("--chart", type=Path, help="draw the curves in this SVG file")
    arguments = parser.parse_args()
    inputs = arguments.inputs or list(map(generate.choose, generate.SHAPES))
    curves, failures = measure(arguments.minke.resolve(), inputs, arguments.repeat)
    if arguments.chart:
        draw(curves, arguments.chart)
    return failures > 0


if __name__ == "__main__":
    sys.exit(main())

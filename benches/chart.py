#!/usr/bin/env python3
"""Draws ferrokern against its peers, from the results files of the benchmark and of peers.py."""

import argparse
import json
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
from matplotlib.axes import Axes

OURS = "ferrokern"
COLOURS = {
    OURS: "#c8501e",
    "PyTorch": "#3b6ea5",
    "CuPy": "#6fb1a0",
    "JAX": "#a99bc9",
    "NumPy": "#8a99a8",
    "SciPy": "#4d5b69",
}
OTHER_COLOUR = "#b9a25a"
# The processor, whether the work is bound by memory, the title, and the unit by name and size.
PANELS = [
    ("gpu", False, "Shortest paths on the GPU", "10¹² relaxations a second", 1e12),
    ("gpu", True, "add and mean on the GPU", "GB/s", 1e9),
    ("cpu", False, "Shortest paths on the CPU", "10⁹ relaxations a second", 1e9),
    ("cpu", True, "add and mean on the CPU", "GB/s", 1e9),
]


@dataclass
class Row:
    ours: dict[str, Any] = field(default_factory=dict)
    seconds: dict[str, float] = field(default_factory=dict)

    def amount(self) -> int:
        work = self.ours["work"]
        return int(self.ours["bytes"] or work["count"] * work["n"] ** 3)


def read(files: list[Path]) -> tuple[list[Row], dict[str, str]]:
    """The rows that a peer also ran, and the description of each processor."""
    rows: dict[str, Row] = defaultdict(Row)
    processors = {}
    for record in (json.loads(line) for file in files for line in file.read_text().splitlines()):
        if "processor" in record:
            processors[record["processor"]] = record["description"]
            continue
        rows[record["name"]].seconds[record["by"]] = record["seconds"]
        if record["by"] == OURS:
            rows[record["name"]].ours = record
    return [r for r in rows.values() if r.ours.get("work") and len(r.seconds) > 1], processors


def height(rows: list[Row]) -> int:
    return sum(len(row.seconds) + 1 for row in rows)


def draw(axes: Axes, rows: list[Row], unit: float) -> None:
    position, middles = 0, []
    for row in rows:
        middles.append(position + (len(row.seconds) - 1) / 2)
        for by, seconds in sorted(row.seconds.items(), key=lambda bar: bar[0] != OURS):
            rate = row.amount() / seconds / unit
            bar = axes.barh(position, rate, height=0.9, color=COLOURS.get(by, OTHER_COLOUR))
            axes.bar_label(bar, [f"{rate:.{4 if rate >= 999 else 3}g} {by}"], padding=3, size=7)
            position += 1
        position += 1
    axes.set_yticks(middles, [" ".join(row.ours["name"].split("/")[1:]) for row in rows])
    axes.set_ylim(position - 1, -1)
    axes.margins(x=0.2)
    axes.tick_params(length=0)
    axes.spines[["top", "right"]].set_visible(False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", nargs="+", type=Path)
    parser.add_argument("--only", action="append", metavar="TEXT", help="rows whose names have it")
    parser.add_argument("--out", type=Path, required=True, help="such as chart.svg")
    args = parser.parse_args()
    rows, processors = read(args.results)
    rows = [row for row in rows if any(part in row.ours["name"] for part in args.only or [""])]
    panels = []
    for processor, by_bytes, title, label, unit in PANELS:
        on_it = (row for row in rows if row.ours["name"].startswith(processor))
        if chosen := [row for row in on_it if bool(row.ours["bytes"]) == by_bytes]:
            panels.append((chosen, f"{title}: {processors[processor]}", label, unit))
    if not panels:
        parser.error("no row has a time both from ferrokern and from a peer")

    # Text stays text, and the same results give the same file.
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": OURS, "font.size": 8})
    heights = [height(panel[0]) for panel in panels]
    size = (8, 0.115 * sum(heights) + 0.8 * len(panels))
    figure, grid = plt.subplots(
        len(panels), figsize=size, height_ratios=heights, layout="constrained", squeeze=False
    )
    for axes, (chosen, title, label, unit) in zip(grid.flat, panels, strict=True):
        draw(axes, chosen, unit)
        axes.set_title(title, loc="left", size=9)
        axes.set_xlabel(f"{label}; longer is faster")
    figure.savefig(args.out, metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main()

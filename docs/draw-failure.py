"""Draws failure.svg from a real run of the release build in examples/."""
import html
import pathlib
import re
import subprocess

DOCS = pathlib.Path(__file__).resolve().parent
COMMAND = "caserun tests -e sol.cpp"
INK, PAPER = "#e3e8ee", "#12161b"
COLOURS = {"2": "#98a4b1", "31": "#ff7d7d", "32": "#55c878", "33": "#e3b341", "36": "#6db1ff"}
CELL, LINE, MARGIN = 8.4, 19, 16

arguments = [DOCS.parent / "target/release/caserun", *COMMAND.split()[1:], "--color", "always"]
output = subprocess.run(arguments, cwd=DOCS.parent / "examples", stdout=subprocess.PIPE, text=True).stdout
lines, shapes, widest = [f"$ {COMMAND}", *output.splitlines()], [], 0
for row, line in enumerate(lines):
    codes, column, y = [], 0, MARGIN + row * LINE
    for code, text in re.findall(r"\x1b\[(\d+)m|([^\x1b]+)", line):
        codes = [] if code == "0" else [*codes, code]
        ink = next((COLOURS[code] for code in codes if code in COLOURS), INK)
        if text and "7" in codes:
            shapes.append(f'<rect x="{MARGIN + column * CELL:.1f}" y="{y}" width="{len(text) * CELL:.1f}" height="{LINE}" fill="{ink}"/>')
            ink = PAPER
        weight = ' font-weight="bold"' if "1" in codes else ""
        for word in re.finditer(r"\S+", text):
            x = MARGIN + (column + word.start()) * CELL
            shapes.append(f'<text x="{x:.1f}" y="{y + 14}" fill="{ink}"{weight}>{html.escape(word[0])}</text>')
        column += len(text)
    widest = max(widest, column)

size = f'width="{widest * CELL + 2 * MARGIN:.0f}" height="{len(lines) * LINE + 2 * MARGIN}"'
font = 'font-family="Menlo, DejaVu Sans Mono, Consolas, monospace" font-size="14"'
head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} {font}>\n<rect {size} rx="8" fill="{PAPER}"/>'
(DOCS / "failure.svg").write_text("\n".join([head, *shapes, "</svg>\n"]))

"""Keeps the patched copy of Servo's crates and the patch files in step. docs/patches.md is the manual."""

from __future__ import annotations

import argparse
import difflib
import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent
SERIES = PROJECT / "browser" / "patches"
TREE = Path(os.environ["CARGO_TARGET_DIR"]).resolve() / "patched"
# What `apply` last wrote, so that an edit which has not been saved is never overwritten.
STATE = TREE / "applied.json"
NEW_HEADER = "Subject: \n\nSpec: \nUpstream: none known\nTest: \n\n"


@dataclass
class Patch:
    path: Path
    header: str
    # Each file's diff, by its path in the tree: the crate's name, then the path in the crate.
    diffs: dict[str, str]

    @classmethod
    def load(cls, path: Path) -> Patch:
        header, *diffs = re.split(r"^(?=--- (?:a/\S+|/dev/null)\n\+\+\+ b/)", read(path), flags=re.MULTILINE)
        return cls(path, header, {diff.split("\n")[1].removeprefix("+++ b/"): diff for diff in diffs})

    def store(self) -> None:
        write(self.path, self.header + "".join(self.diffs[file] for file in sorted(self.diffs)))


@dataclass
class Line:
    """A line of a file, with the places in the series of the patches that add and remove it."""

    text: str
    added: int = -1
    removed: int = sys.maxsize


def read(path: Path) -> str:
    return path.read_bytes().decode() if path.exists() else ""


def write(path: Path, text: str) -> None:
    """Leaves an unchanged file alone, because Cargo rebuilds a crate by its files' times."""
    if read(path) != text:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())


def lines_of(text: str) -> list[str]:
    return re.findall(r".*\n|.+", text)


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def load_series() -> list[Patch]:
    return [Patch.load(path) for path in sorted(SERIES.glob("*.patch"))]


def fingerprint() -> str:
    return digest("".join(read(path) for path in [PROJECT / "Cargo.lock", *sorted(SERIES.glob("*.patch"))]))


@cache
def published_crates() -> dict[str, Path]:
    """Where Cargo keeps each locked crate. Asking downloads those that it lacks."""
    command = ["cargo", "metadata", "--locked", "--format-version", "1"]
    packages = json.loads(subprocess.run(command, cwd=PROJECT, stdout=subprocess.PIPE, check=True).stdout)["packages"]
    return {package["name"]: Path(package["manifest_path"]).parent for package in packages if package["source"]}


def published(file: str) -> Path:
    crate, _, inside = file.partition("/")
    if crate not in published_crates():
        sys.exit(f"Cargo.lock has no crate named {crate}. Give the package's name, such as servo-layout.")
    return published_crates()[crate] / inside


def copy_crate(crate: str) -> None:
    """Puts the published crate in the tree, unless that version is there."""
    if read(TREE / crate / "Cargo.toml") != read(published(crate) / "Cargo.toml"):
        shutil.rmtree(TREE / crate, ignore_errors=True)
        shutil.copytree(published(crate), TREE / crate)


def versions(file: str, series: list[Patch]) -> list[str]:
    """The file as published, and then as it is after each patch."""
    texts = [read(published(file))]
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder) / "file"
        copy.write_bytes(texts[0].encode())
        for patch in series:
            if file in patch.diffs:
                command = ["patch", "--silent", "--force", "--fuzz=0", str(copy)]
                if subprocess.run(command, input=patch.diffs[file].encode(), stdout=sys.stderr).returncode:
                    sys.exit(f"{patch.path.name} does not apply to {file}. Correct the patch, or remove it.")
            texts.append(read(copy))
    return texts


def record(hashes: dict[str, str]) -> None:
    write(STATE, json.dumps({"series": fingerprint(), "files": hashes}))


def apply() -> None:
    state = json.loads(read(STATE) or '{"series": "", "files": {}}')
    if state["series"] == fingerprint():
        return
    series = load_series()
    files = {file for patch in series for file in patch.diffs} | set(state["files"])
    for crate in {file.partition("/")[0] for file in files}:
        copy_crate(crate)
    hashes, updates = {}, {}
    for file in sorted(files):
        original, *_, wanted = [read(published(file)), *versions(file, series)]
        if wanted != original:
            hashes[file] = digest(wanted)
        last_written = state["files"].get(file, digest(original))
        present = read(TREE / file)
        if digest(present) == last_written or present in (original, wanted):
            updates[file] = wanted
        elif digest(wanted) != last_written:
            sys.exit(f"{TREE / file} has an unsaved edit, and its patches have changed. Move it aside, and try again.")
    for file, text in updates.items():
        write(TREE / file, text)
    record(hashes)


def edited_files() -> list[str]:
    hashes = json.loads(read(STATE))["files"]
    edited = []
    for path in sorted(TREE.glob("*/**/*")):
        file = path.relative_to(TREE).as_posix()
        if not path.is_file() or "__pycache__" in path.parts:
            continue
        if file in hashes:
            changed = digest(read(path)) != hashes[file]
        else:
            changed = not published(file).exists() or published(file).read_bytes() != path.read_bytes()
        if changed:
            edited.append(file)
    return edited


def fold(history: list[Line], text: str, patch: int | None) -> None:
    """Makes `text` the file's last version. Each change goes to `patch`, or else to the patch whose lines it meets."""
    places = [place for place, line in enumerate(history) if line.removed == sys.maxsize]
    new = lines_of(text)
    matcher = difflib.SequenceMatcher(None, [history[place].text for place in places], new, autojunk=False)
    everyone = owners(history)
    for kind, start, end, new_start, new_end in reversed(matcher.get_opcodes()):
        if kind == "equal":
            continue
        first = places[start - 1] + 1 if start else 0
        last = places[end] if end < len(places) else len(history)
        owner = patch
        if owner is None:
            nearest = owners(history[first:last]) or owners(history[max(first - 3, 0) : last + 3])
            if not nearest and len(everyone) != 1:
                raise LookupError(f"line {new_start + 1}")
            owner = max(nearest or everyone)
        for line in history[first:last]:
            line.removed = min(line.removed, owner)
        history[last:last] = [Line(line, added=owner) for line in new[new_start:new_end]]


def owners(lines: list[Line]) -> set[int]:
    return {place for line in lines for place in (line.added, line.removed)} - {-1, sys.maxsize}


def save_file(file: str, series: list[Patch], target: int | None) -> None:
    if not read(TREE / file).endswith("\n"):
        sys.exit(f"{file} does not end with a line break, which a patch needs. Add one.")
    texts = versions(file, series)
    history = [Line(line) for line in lines_of(texts[0])]
    for place in range(len(series)):
        if texts[place] != texts[place + 1]:
            fold(history, texts[place + 1], place)
    try:
        fold(history, read(TREE / file), target)
    except LookupError as line:
        sys.exit(f"The edit at {line} of {file} is next to no patch. Name one: scripts/patches save NAME {file}")
    before = lines_of(texts[0])
    for place, patch in enumerate(series):
        after = [line.text for line in history if line.added <= place < line.removed]
        patch.diffs.pop(file, None)
        if after != before:
            source = f"a/{file}" if before else "/dev/null"
            patch.diffs[file] = "".join(difflib.unified_diff(before, after, source, f"b/{file}", n=1))
        before = after


def save(name: str | None, files: list[str]) -> None:
    series = load_series()
    target = None
    if name:
        names = [patch.path.stem.partition("-")[2] for patch in series]
        if name not in names:
            number = int(series[-1].path.name[:3]) + 1 if series else 1
            series.append(Patch(SERIES / f"{number:03}-{name}.patch", NEW_HEADER, {}))
            names.append(name)
        target = names.index(name)
    files = files or edited_files()
    if not files:
        sys.exit(f"Nothing in {TREE} has been edited.")
    hashes = json.loads(read(STATE))["files"]
    for file in files:
        if not (TREE / file).is_file():
            sys.exit(f"{TREE} has no file {file}. `scripts/patches status` lists the edited ones.")
        save_file(file, series, target)
        hashes[file] = digest(read(TREE / file))
    for patch in series:
        patch.store()
    record(hashes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("apply", help="bring the tree up to date, and print the setting that makes Cargo use it")
    commands.add_parser("status", help="list the files whose edits are in no patch yet")
    editing = commands.add_parser("edit", help="put a crate in the tree, and print its folder")
    editing.add_argument("crate")
    saving = commands.add_parser("save", help="turn edits in the tree into patches")
    saving.add_argument("name", nargs="?", help="a patch, new or old; without it, each edit joins the patch it touches")
    saving.add_argument("files", nargs="*", help="as `status` lists them; without any, all of them")
    arguments = parser.parse_args()

    apply()
    if arguments.command == "apply":
        print("paths=" + json.dumps([str(manifest.parent) for manifest in sorted(TREE.glob("*/Cargo.toml"))]))
    elif arguments.command == "status":
        sys.stdout.writelines(f"{file}\n" for file in edited_files())
    elif arguments.command == "edit":
        copy_crate(arguments.crate)
        print(TREE / arguments.crate)
    else:
        save(arguments.name, arguments.files)


if __name__ == "__main__":
    main()

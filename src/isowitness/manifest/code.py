"""Code hashes, derived from the import statements of scripts and modules.

A registry that finds its members with `pkgutil` imports none of them by a statement. A member is
therefore hashed only by the rules that name it, and editing one method reruns no other.
"""

import hashlib
import re
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

PACKAGE_DIRECTORY = Path(__file__).resolve().parents[1]
PACKAGE_NAME = PACKAGE_DIRECTORY.name
HASH_LENGTH = 16  # hexadecimal digits

# `ast.parse` of the package would add half a second to every dry run.
_IMPORT = re.compile(
    rf"^[ \t]*(?:lazy )?(?:import ({PACKAGE_NAME}[\w.]*)"
    rf"|from ({PACKAGE_NAME}[\w.]*) import (\([^)]*\)|.*))",
    re.MULTILINE,
)


@cache
def hash_modules(*module_names: str) -> str:
    """Hash the named modules and every module of the package that they import, at any depth."""
    paths = {name: _find_module(name) for name in module_names}
    if unknown := [name for name, path in paths.items() if not path]:
        raise ValueError(f"module_names: the package has no module {', '.join(unknown)}.")
    return _hash_files(list_dependencies(filter(None, paths.values())))


@cache
def hash_script(script: Path) -> str:
    """Like `hash_modules`, for a file outside the package."""
    return _hash_files(list_dependencies([script]))


def hash_package() -> str:
    """Hash every module of the package."""
    return _hash_files(list_dependencies(PACKAGE_DIRECTORY.rglob("*.py")))


def list_dependencies(paths: Iterable[Path]) -> set[Path]:
    """Return `paths`, the modules that they import and the data files that those name."""
    found: set[Path] = set()
    pending = list(paths)
    while pending:
        if (path := pending.pop()) not in found:
            found.add(path)
            pending += _list_direct_dependencies(path)
    return found


@cache
def _list_direct_dependencies(path: Path) -> tuple[Path, ...]:
    if path.suffix != ".py":
        return ()
    source = path.read_text()
    modules = filter(None, map(_find_module, _iter_imported_names(source)))
    data_files = (file for file in _list_data_files(path.parent) if f'"{file.name}"' in source)
    return (*modules, *data_files)


def _iter_imported_names(source: str) -> Iterator[str]:
    for module, parent, members in _IMPORT.findall(source):
        yield module or parent
        yield from (f"{parent}.{member}" for member in re.findall(r"\w+", members))


@cache
def _find_module(name: str) -> Path | None:
    """Return None for the top-level package too: it re-exports names from every stage."""
    _, *parts = name.split(".")
    stem = PACKAGE_DIRECTORY.joinpath(*parts)
    candidates = (stem.with_suffix(".py"), stem / "__init__.py") if parts else ()
    return next((path for path in candidates if path.is_file()), None)


@cache
def _list_data_files(directory: Path) -> tuple[Path, ...]:
    return tuple(path for path in directory.iterdir() if path.suffix != ".py" and path.is_file())


def _hash_files(paths: Iterable[Path]) -> str:
    """The hash depends on content only, not on the installation directory."""
    return hashlib.sha256(b"".join(sorted(map(_hash_file, paths)))).hexdigest()[:HASH_LENGTH]


@cache
def _hash_file(path: Path) -> bytes:
    return hashlib.sha256(path.read_bytes()).digest()

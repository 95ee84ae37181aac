"""Which files of a quantifier's output directory to read. Cheap to import, for planning a run."""

from pathlib import Path

from isowitness.common.compression import list_compressed_names, strip_compression_suffix
from isowitness.common.errors import InputError

_ALIGNER_SUMMARIES = ("*summary*.txt", "*hisat2*.log")
# Each tool's table of isoforms, and where it or its aligner leaves read counts.
SIDE_FILES = {
    "quant.sf": ("aux_info/meta_info.json", "aux/meta_info.json"),
    "abundance.tsv": ("run_info.json",),
    "isoforms.fpkm_tracking": _ALIGNER_SUMMARIES,
    "t_data.ctab": _ALIGNER_SUMMARIES,
}
_RSEM_SUFFIX = ".isoforms.results"


def find_table(location: str | Path) -> Path:
    """The file itself, or the one table of isoforms in a directory."""
    path = Path(location)
    if not path.is_dir():
        return path
    files = sorted(path.iterdir())
    tables = [
        file for file in files if _get_uncompressed_name(file).endswith((*SIDE_FILES, _RSEM_SUFFIX))
    ]
    tables = tables or [file for file in files if _get_uncompressed_name(file).endswith(".gtf")]
    if len({_get_uncompressed_name(table) for table in tables}) == 1:
        return tables[0]
    if tables:
        raise InputError(
            f"{path} holds several results ({tables[0].name}, {tables[-1].name}). "
            "In the sample sheet's quant column, name this sample's file."
        )
    remedy = "In the sample sheet's quant column, name the sample's own directory or file."
    if (path / "abundance.h5").exists():
        remedy = "Write abundance.tsv from abundance.h5 with `kallisto h5dump`."
    raise InputError(f"{path} holds no {', '.join(SIDE_FILES)} or *{_RSEM_SUFFIX}. {remedy}")


def find_side_file(table: Path) -> Path | None:
    """The file with this table's read counts, if exactly one can be attributed to it."""
    name = _get_uncompressed_name(table)
    if name.endswith(_RSEM_SUFFIX):
        stem = name.removesuffix(_RSEM_SUFFIX)
        names = [f"{stem}.cnt", *list_compressed_names(f"{stem}.cnt")]
        directories = [table.parent / f"{stem}.stat", table.parent]
        candidates = [directory / name for directory in directories for name in names]
        return next((path for path in candidates if path.is_file()), None)
    # A renamed table may share its directory with other samples, so it has no side file.
    for pattern in SIDE_FILES.get(name, ()):
        matches = [*table.parent.glob(pattern)] or [
            path
            for compressed in list_compressed_names(pattern)
            for path in table.parent.glob(compressed)
        ]
        if len(matches) == 1:
            return matches[0]
    return None


def _get_uncompressed_name(path: Path) -> str:
    return strip_compression_suffix(path.name)

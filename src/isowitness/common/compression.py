"""The file name suffixes of the supported compression formats."""

COMPRESSION_SUFFIXES = (".gz", ".zst")


def strip_compression_suffix(name: str) -> str:
    """`counts.tsv.zst` becomes `counts.tsv`. A name without such a suffix is unchanged."""
    for suffix in COMPRESSION_SUFFIXES:
        if name.endswith(suffix):
            return name.removesuffix(suffix)
    return name


def list_compressed_names(name: str) -> list[str]:
    """`name`, which may be a path or a glob pattern, with each compression suffix appended."""
    return [name + suffix for suffix in COMPRESSION_SUFFIXES]

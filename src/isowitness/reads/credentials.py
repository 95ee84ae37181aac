"""Pass URLs to jobs without their credentials.

Snakemake prints and records command lines and params, so these hold only `identify_url(url)`. A
job restores the URL from an environment variable, for the config's URLs, or from the sample sheet.
"""

import json
import os
from collections.abc import Iterable
from pathlib import Path

from isowitness.common.errors import InputError
from isowitness.common.files import is_url
from isowitness.common.urls import identify_url, redact_url
lazy from isowitness.reads.sheet_rows import read_rows

URL_VARIABLE = "ISOWITNESS_URLS"


def export_urls(locations: Iterable[str]) -> None:
    """Make the URLs among `locations` available to child processes."""
    os.environ[URL_VARIABLE] = json.dumps(_read_exported_urls() | _index_urls(locations))


def restore_config_url(identifier: str) -> str:
    """A URL without credentials or query is its own identifier, and needs no export."""
    return _read_exported_urls().get(identifier, identifier)


def restore_sheet_locations(identifiers: Iterable[str], sheet: Path) -> dict[str, str]:
    """Map each URL identifier to the sheet's URL, and each local path to itself."""
    locations = {identifier: identifier for identifier in identifiers}
    if url_identifiers := list(filter(is_url, locations)):
        urls = _index_urls(cell for row in read_rows(sheet).values() for cell in row.values())
        for identifier in url_identifiers:
            if identifier not in urls:
                raise InputError(f"{sheet} no longer lists {redact_url(identifier)}. Run again.")
            locations[identifier] = urls[identifier]
    return locations


def _index_urls(locations: Iterable[str]) -> dict[str, str]:
    return {identify_url(location): location for location in locations if is_url(location)}


def _read_exported_urls() -> dict[str, str]:
    return json.loads(os.environ.get(URL_VARIABLE, "{}"))

"""Every file that the user supplies, and the checks that none of them can be lost."""

from collections.abc import Iterator
from contextlib import suppress

from isowitness.common.errors import InputError
from isowitness.plan.guard import InputGuard, list_foreign_directories
from isowitness.plan.reads import read_listed_samples
from isowitness.plan.routes import select_routes, uses_sample_sheet
from isowitness.reads.sheet import Sample
from isowitness.settings import Settings
from isowitness.settings.schema import list_files


def iter_user_inputs(settings: Settings) -> Iterator[tuple[str, str]]:
    """Yield (label for messages, path or URL), whatever the target."""
    yield from list_files(settings)
    if settings.model.protein_model:  # a model hub name matches no existing path
        yield "model.protein_model", settings.model.protein_model
    if uses_sample_sheet(settings):
        for route in select_routes(settings, _list_samples(settings)):
            yield from route.list_user_files()


def list_overwrite_problems(settings: Settings) -> list[str]:
    """For `isowitness check`, in the project directory: what a run would refuse."""
    sample_keys = [sample.key for sample in _list_samples(settings) if not sample.quant]
    return [
        *InputGuard().list_conflicts(iter_user_inputs(settings)),
        *list_foreign_directories(sample_keys),
    ]


def _list_samples(settings: Settings) -> list[Sample]:
    with suppress(InputError):  # the targets that need the sheet report its faults
        return list(read_listed_samples(settings).values())
    return []

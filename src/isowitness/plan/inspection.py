"""Collect the input errors of a project, so that one pass reports all of them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from isowitness.common.errors import InputError
from isowitness.common.files import is_url
from isowitness.plan.sources import require_file
from isowitness.settings import Settings
lazy from isowitness.common.text import read_first_bytes


@dataclass
class Inspection:
    settings: Settings
    uses_conda: bool = False  # `--sdm conda` will supply the external programs
    problems: list[str] = field(default_factory=list)
    undownloaded_keys: list[str] = field(default_factory=list)

    def add_problem(self, message: str) -> None:
        if message not in self.problems:
            self.problems.append(message)

    def try_call[**Parameters, Result](
        self,
        function: Callable[Parameters, Result],
        *arguments: Parameters.args,
        **options: Parameters.kwargs,
    ) -> Result | None:
        """Return the result of `function`, or record its `InputError` and return None."""
        try:
            return function(*arguments, **options)
        except InputError as error:
            self.add_problem(str(error))
            return None

    def locate_file(self, key: str, location: str | None) -> str | None:
        """Return the local path of `location`, a value of config key `key`, if it is readable."""
        path = self.try_call(require_file, location, key)
        if not (path and location):
            return None
        if is_url(location) and not Path(path).exists():
            if key not in self.undownloaded_keys:
                self.undownloaded_keys.append(key)
            return None
        return None if self.try_call(read_first_bytes, path, 1) is None else path

    def locate_required_file(self, key: str) -> str | None:
        return self.locate_file(key, self.settings.get_value(key))

    def locate_optional_file(self, key: str) -> str | None:
        return self.locate_required_file(key) if self.settings.get_value(key) else None

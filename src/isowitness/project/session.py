"""Set up the main Snakemake process: input guard, manifests, log redaction and the run record."""

import logging
import re
from collections.abc import Iterator
from typing import Any

from isowitness.common.errors import InputError
from isowitness.common.files import is_url
from isowitness.common.urls import redact_urls
from isowitness.project.adoption import Adoption, migrate_download
from isowitness.project.failures import describe_failures
from isowitness.project.package_data import ROOT
from isowitness.project.record import RunRecord
from isowitness.project.rule_graph import Rule, SnakemakeApi
from isowitness.project.tracker import Tracker
from isowitness.project.user_inputs import iter_user_inputs
from isowitness.settings import Settings

_CREDENTIAL_DELIMITER = re.compile("[@?#]")


class Session:
    """Create it after the last rule."""

    def __init__(self, settings: Settings, api: SnakemakeApi) -> None:
        self._logger = logger = api.logger
        self._tracker = tracker = _get_tracker(api)
        self._record = RunRecord(settings, tracker.checksums)
        user_inputs = list(iter_user_inputs(settings))
        if conflicts := tracker.guard.list_conflicts(user_inputs):
            raise InputError("\n".join(conflicts))
        for _, location in user_inputs:
            if is_url(location):
                migrate_download(location)
        tracker.planner.can_adopt = Adoption(settings, tracker.checksums).can_adopt
        tracker.on_nothing_to_do = self._update_record
        tracker.track_rules(_iter_own_rules(api.workflow))
        logger.addFilter(redact_log_record)
        logger.addHandler(tracker)

    def save_record(self, status: str) -> None:
        self._record.save(status, self._tracker.planner.jobs)

    def report_failures(self) -> None:
        if logs := self._tracker.failed_logs.values():
            self._logger.error(describe_failures(logs))

    def _update_record(self) -> None:
        if self._record.is_outdated():
            self.save_record("finished")


def redact_log_record(record: logging.LogRecord) -> bool:
    """A logging filter. Snakemake logs its command line, whose `--config` may hold a URL."""
    fields = vars(record)
    for name, value in fields.items():
        if isinstance(value, str) and "://" in value and _CREDENTIAL_DELIMITER.search(value):
            fields[name] = redact_urls(value)
    return True


def _get_tracker(api: SnakemakeApi) -> Tracker:
    """A `module` is parsed again for each `use rule` statement, and all share one tracker."""
    for handler in list(api.logger.handlers):
        if isinstance(handler, Tracker):
            if handler.workflow is api.workflow:
                return handler
            api.logger.removeHandler(handler)  # of an earlier workflow in this process
    return Tracker(api)


def _iter_own_rules(workflow: Any) -> Iterator[Rule]:
    directory = str(ROOT / "workflow" / "rules")
    return (rule for rule in workflow.rules if str(rule.basedir) == directory)

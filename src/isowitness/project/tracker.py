"""Make Snakemake follow the planner, and keep the manifests up to date as jobs run.

Each input of a tracked rule becomes an input function. A job that is current gets its inputs marked
`ancient`, so dates rerun nothing. A scheduled job gets a trigger, an input newer than any output.
"""

import json
import logging
import os
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from isowitness import layout
from isowitness.common.errors import InputError
from isowitness.manifest.checksums import ChecksumCache
from isowitness.manifest.job import Job, Reason, is_resource_path
from isowitness.manifest.planner import Planner
from isowitness.manifest.recorder import Recorder
from isowitness.manifest.store import ManifestStore
from isowitness.plan.guard import InputGuard, find_foreign_directory
from isowitness.plan.rules import cache_signature, exit_on_input_error
from isowitness.plan.sources import get_local_path
from isowitness.project.rule_graph import (
    InputSlot,
    InputValue,
    Rule,
    RuleGraph,
    SnakemakeApi,
    list_input_slots,
)
from isowitness.project.triggers import create_triggers, get_trigger_path

# ruff: noqa: PTH110 (pathlib doubles the cost, for thousands of calls)

# Bounds the hashing that is lost if Snakemake is killed.
CACHE_SAVE_INTERVAL_SECONDS = 30


class Tracker(logging.Handler):
    """Add it to Snakemake's logger, whose events report the start and the end of each job.

    Only the main Snakemake process has a tracker.
    """

    def __init__(self, api: SnakemakeApi) -> None:
        super().__init__()
        self.checksums = ChecksumCache(layout.CHECKSUM_CACHE)
        self.guard = InputGuard()
        self.graph = RuleGraph(api)
        self.recorder = Recorder(ManifestStore(), self.checksums, self.graph.find_producer)
        self.planner = Planner(self.recorder, validate_job=self._validate_job)
        self.failed_logs: dict[int, str] = {}  # by Snakemake's job id
        self.on_nothing_to_do: Callable[[], None] = lambda: None
        self.workflow = api.workflow
        self._api = api
        self._plan_job_or_exit = exit_on_input_error(self._plan_job)
        self._rules_by_name: dict[str, Rule] = {}
        self._are_targets_planned = False
        self._deferred_jobs: set[Job] = set()
        self._started_jobs: dict[int, Job] = {}
        self._last_save_time = time.monotonic()
        create_triggers()

    def track_rules(self, rules: Iterable[Rule]) -> None:
        for rule in rules:
            if not rule.output or self._rules_by_name.get(rule.name) is rule:
                continue
            self._rules_by_name[rule.name] = rule
            self.graph.declared_inputs[rule.name] = slots = list_input_slots(rule)
            for slot, item in slots.items():
                function = self._make_input_function(rule, slot, item)
                if isinstance(slot, str):
                    setattr(rule.input, slot, function)
                else:
                    rule.input[slot] = function
            rule.set_input(self._make_trigger_function(rule))

    def emit(self, record: logging.LogRecord) -> None:
        if self.workflow.dryrun:
            return
        fields = vars(record)
        match fields.get("event"):
            case "job_info":
                self.planner.save_adopted_manifests()
                if rule := self._rules_by_name.get(fields["rule_name"]):
                    job = self.graph.get_job(rule, fields["wildcards"])
                    self._started_jobs[fields["jobid"]] = job
                    self.recorder.record_start(job)
            case "job_error":
                if failed_job := self._started_jobs.pop(fields["jobid"], None):
                    self.recorder.record_failure(failed_job)
                if fields.get("log"):
                    self.failed_logs[fields["jobid"]] = str(fields["log"][0])
            case "job_finished":
                self.failed_logs.pop(fields["job_id"], None)
                if finished_job := self._started_jobs.pop(fields["job_id"], None):
                    self._record_success(finished_job)
            case None if str(record.msg).startswith("Nothing to be done"):
                self.planner.save_adopted_manifests()
                self.on_nothing_to_do()

    def close(self) -> None:
        # After an interrupt, a directory that appears at one of these paths is not the job's.
        while self._started_jobs:
            _, job = self._started_jobs.popitem()
            if not any(map(os.path.exists, job.outputs)):
                self.recorder.record_failure(job)
        self.checksums.save()
        super().close()

    def _record_success(self, job: Job) -> None:
        self.recorder.record_success(job, _read_fastq_checksums(job))
        if time.monotonic() - self._last_save_time > CACHE_SAVE_INTERVAL_SECONDS:
            self.checksums.save()
            self._last_save_time = time.monotonic()

    def _validate_job(self, job: Job) -> None:
        if not job.is_tracked:
            return
        sources = (path for path in job.input_paths if not self.graph.find_producer(path))
        problems = self.guard.list_conflicts((f"An input of {job.rule}", path) for path in sources)
        for directory in job.directory_outputs:
            if problem := find_foreign_directory(directory, job.manifest):
                problems.append(problem)
        if problems:
            raise InputError(problems[0])

    def _plan_job(self, rule: Rule, wildcards: Mapping[str, str]) -> Job:
        job = self.graph.get_job(rule, wildcards)
        if job in self._deferred_jobs:  # Snakemake asks again once the checkpoint has finished
            self._deferred_jobs.clear()
            self.planner.discard_deferred_jobs()
            self.graph.discard_deferred_jobs()
            self._are_targets_planned = False
            job = self.graph.get_job(rule, wildcards)
        if not self._are_targets_planned:
            self._are_targets_planned = True
            self._plan_targets()
        # Snakemake also creates the jobs that `ruleorder` then discards.
        if self.graph.find_producer(job.outputs[0]) is job:
            self.planner.add_job(job)
        return job

    def _plan_targets(self) -> None:
        # As `--rerun-triggers mtime`. These settings do not exist while the Snakefile is parsed.
        options = self.workflow.dag_settings
        options.rerun_triggers = {item for item in options.rerun_triggers if item.name == "MTIME"}
        for target in self.graph.iter_targets():
            self.planner.add_target(target)
        self.checksums.save()

    def _make_input_function(self, rule: Rule, slot: InputSlot, item: Any) -> Any:
        is_unpacked = "unpack" in getattr(item, "flags", ())

        @cache_signature
        def list_inputs(wildcards: Any) -> Any:
            job = self._plan_job_or_exit(rule, wildcards)
            value = self.graph.input_values[job].get(slot, [])
            return value if job.is_scheduled else self._mark_ancient(job, value)

        return self._api.unpack(list_inputs) if is_unpacked else list_inputs

    def _make_trigger_function(self, rule: Rule) -> Callable[[Any], list[str]]:
        """Snakemake calls this input function last for each job."""

        @cache_signature
        def list_triggers(wildcards: Any) -> list[str]:
            job = self._plan_job_or_exit(rule, wildcards)
            if job.awaited_checkpoint:
                self._deferred_jobs.add(job)
                return [job.awaited_checkpoint]
            # Snakemake needs no trigger to make a missing output that another job asks for.
            is_new = job.reason in (
                Reason.OUTPUT_MISSING,
                Reason.MANIFEST_MISSING,
                Reason.UPSTREAM_JOB_RUNS,
            )
            if (
                job.is_scheduled
                and job.reason
                and (not is_new or any(map(os.path.exists, job.outputs)))
            ):
                return [get_trigger_path(job.reason)]
            return []

        return list_triggers

    def _mark_ancient(self, job: Job, value: InputValue) -> Any:
        if isinstance(value, dict):
            return {name: self._mark_ancient(job, item) for name, item in value.items()}
        if isinstance(value, list):
            return [self._api.ancient(path) for path in value if not self._is_hidden(job, path)]
        return [] if self._is_hidden(job, value) else self._api.ancient(value)

    def _is_hidden(self, job: Job, path: str) -> bool:
        """Whether to omit the input `path` from a `job` that will not run.

        If another job had a deleted or outdated intermediate file rebuilt, Snakemake would rerun
        this consumer too, or skip the triggers of all jobs downstream of it.
        """
        if job.awaited_checkpoint or job not in self.planner.jobs:
            return False
        if not (producer := self.graph.find_producer(path)):
            return False
        if os.path.exists(path):
            is_unusable = producer.is_intermediate and bool(producer.reason)
        else:
            is_unusable = is_resource_path(path)
        return is_unusable and all(map(os.path.exists, {*job.outputs} - job.temporary_outputs))


def _read_fastq_checksums(job: Job) -> dict[str, str]:
    """Reads can be terabytes, so the job that gathers them hashes them, not the main process."""
    sample = job.wildcards.get("sample")
    if job.outputs == [layout.READS.format(sample=sample)]:
        path = Path(layout.READ_CHECKSUMS.format(sample=sample))
        with suppress(OSError):
            # An older file stems from another attempt, as under `--touch`.
            if job.manifest and path.stat().st_mtime > job.manifest.get_timestamp():
                rows = json.loads(path.read_bytes())["files"]
                return {get_local_path(row["location"]): row["sha256"] for row in rows}
    return {}

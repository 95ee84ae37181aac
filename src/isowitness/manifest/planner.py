"""Decide from the manifests which jobs have to run.

Invalidation flows downstream: the consumers of a result that will change must run. Demand flows
upstream: a job that runs needs its intermediate inputs, which are otherwise left as they are.
"""

import os
from collections.abc import Callable
from dataclasses import dataclass, field

from isowitness.manifest.job import Job, Reason
from isowitness.manifest.recorder import Recorder

# ruff: noqa: PTH110, PTH204 (pathlib doubles the cost, for thousands of calls)


@dataclass
class Planner:
    recorder: Recorder
    # Whether the existing outputs of a job without a manifest are known to be current.
    can_adopt: Callable[[Job], bool] = lambda job: False
    # Called once per job before any decision. It raises an InputError to stop the run.
    validate_job: Callable[[Job], None] = lambda job: None
    jobs: dict[Job, None] = field(default_factory=dict)  # an ordered set, producers first
    _adopted_jobs: list[Job] = field(default_factory=list)

    def add_target(self, job: Job) -> None:
        """Plan a job that the user asked for, with all of its outputs."""
        self.add_job(job)
        if not job.outputs:
            self._schedule_job(job, Reason.FORCED)
        for path in job.outputs:
            self._demand_output(job, path)

    def add_job(self, job: Job) -> None:
        """Plan `job` and every job upstream of it."""
        if job in self.jobs:
            return
        self.jobs[job] = None
        producers = dict.fromkeys(filter(None, map(self.recorder.find_producer, job.input_paths)))
        for producer in producers:
            self.add_job(producer)
            job.awaited_checkpoint = job.awaited_checkpoint or producer.awaited_checkpoint
        if job.is_tracked:
            job.manifest = self.recorder.store.read_manifest(job.outputs[0])
        self.validate_job(job)
        if job.awaited_checkpoint:
            return
        for producer in producers:
            producer.consumers.append(job)
        if job.is_forced:
            self._invalidate_job(job, Reason.FORCED)
            self._schedule_job(job, Reason.FORCED)
        elif any(producer.invalidates_consumers for producer in producers):
            self._invalidate_job(job, Reason.UPSTREAM_JOB_RUNS)
        elif reason := self._find_reason(job):
            job.reason = reason
            if not job.is_intermediate:  # its consumers compare its fingerprint instead
                self._invalidate_job(job, reason)

    def discard_deferred_jobs(self) -> None:
        """Forget the jobs that await a checkpoint, whose inputs are about to change."""
        self.jobs = {job: None for job in self.jobs if not job.awaited_checkpoint}

    def save_adopted_manifests(self) -> None:
        while self._adopted_jobs:
            job = self._adopted_jobs.pop()
            if job.manifest:
                self.recorder.store.write_manifest(job.manifest, job.outputs)

    def _find_reason(self, job: Job) -> Reason | None:
        if not job.is_tracked:
            # Without a manifest of its own, it cannot compare the fingerprints of its inputs.
            producers = filter(None, map(self.recorder.find_producer, job.input_paths))
            if any(producer.manifest and producer.reason for producer in producers):
                return Reason.UPSTREAM_JOB_RUNS
            return _compare_modification_times(job)
        reason = self.recorder.find_difference(job)
        # A download is written atomically under a name that is derived from its URL.
        is_candidate = job.is_download or reason is Reason.MANIFEST_MISSING
        if (
            reason
            and is_candidate
            and all(map(os.path.exists, job.outputs))
            and (job.is_download or self.can_adopt(job))
        ):
            job.manifest = self.recorder.build_manifest(job)
            self._adopted_jobs.append(job)
            return None
        return reason

    def _invalidate_job(self, job: Job, reason: Reason) -> None:
        if job.invalidates_consumers:
            return
        job.invalidates_consumers = True
        job.reason = job.reason or reason
        if not job.is_intermediate:
            self._schedule_job(job, reason)
        for consumer in job.consumers:
            self._invalidate_job(consumer, Reason.UPSTREAM_JOB_RUNS)

    def _schedule_job(self, job: Job, reason: Reason) -> None:
        if job.is_scheduled:
            return
        job.is_scheduled = True
        job.reason = job.reason or reason
        if not job.is_resource:  # a resource that is only rebuilt keeps its fingerprint
            self._invalidate_job(job, reason)
        for path in job.input_paths:
            if producer := self.recorder.find_producer(path):
                self._demand_output(producer, path)

    def _demand_output(self, job: Job, path: str) -> None:
        if not job.awaited_checkpoint and (job.reason or not os.path.exists(path)):
            self._schedule_job(job, Reason.OUTPUT_MISSING)


def _compare_modification_times(job: Job) -> Reason | None:
    """Predict Snakemake's decision for a rule of the user's own."""
    input_times = [os.path.getmtime(path) for path in job.input_paths if os.path.exists(path)]
    output_times = [os.path.getmtime(path) for path in job.outputs if os.path.exists(path)]
    is_stale = input_times and output_times and max(input_times) > min(output_times)
    return Reason.INPUT_CHANGED if is_stale else None

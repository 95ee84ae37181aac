"""Translate Snakemake's rules into the planner's jobs. This module only reads the rules."""

import inspect
import json
import os
import re
from collections import UserString
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any

from isowitness.manifest.code import hash_script
from isowitness.manifest.job import Job

type Rule = Any
type JobKey = tuple[str, frozenset[tuple[str, str]]]
type InputSlot = str | int  # the name of an input, or the index of an unnamed one
type InputValue = str | list[str] | dict[str, InputValue]

# It is a digest of the locations of the inputs, which a manifest identifies by content instead.
LOCATION_WILDCARD = "key"


@dataclass(frozen=True)
class SnakemakeApi:
    """What the Snakefile passes in, since this package does not import Snakemake."""

    workflow: Any
    logger: Any
    ancient: Any
    unpack: Any
    wildcards_class: Any
    incomplete_checkpoint_error: Any


class RuleGraph:
    """Create jobs only after the Snakefile is parsed."""

    def __init__(self, api: SnakemakeApi) -> None:
        # The inputs of each tracked rule as they were declared, by rule name.
        self.declared_inputs: dict[str, dict[InputSlot, Any]] = {}
        self.input_values: dict[Job, dict[InputSlot, InputValue]] = {}
        self._list_params = cache(_list_params)
        self._hash_code = cache(_hash_code)
        self._api = api
        self._workflow = api.workflow
        self._jobs: dict[JobKey, Job] = {}
        self._producers: dict[str, Job | None] = {}

    def get_job(self, rule: Rule, wildcards: Mapping[str, str]) -> Job:
        key = (rule.name, frozenset(wildcards.items()))
        if key not in self._jobs:
            self._jobs[key] = self._create_job(rule, dict(wildcards.items()))
        return self._jobs[key]

    def find_producer(self, path: str) -> Job | None:
        if path not in self._producers:
            matches = [
                (rule, match.groupdict())
                for prefix, suffix, regex, rule in self._output_patterns
                if path.endswith(suffix)
                and path.startswith(prefix)
                and (match := regex.match(path))
            ]
            # Rules compare by `ruleorder`.
            best = max(matches, key=lambda match: match[0], default=None)
            self._producers[path] = self.get_job(*best) if best else None
        return self._producers[path]

    def iter_targets(self) -> Iterator[Job]:
        """Yield the jobs that the command line asks for."""
        options = self._workflow.dag_settings
        for name in [*self._target_names, *options.forcerun, *options.until]:
            if not self._workflow.is_rule(name):
                if job := self.find_producer(os.path.relpath(name)):
                    yield job
            elif not (rule := self._workflow.get_rule(name)).has_wildcards():
                yield self.get_job(rule, {})

    def discard_deferred_jobs(self) -> None:
        self._jobs = {key: job for key, job in self._jobs.items() if not job.awaited_checkpoint}
        self._producers = {
            path: job for path, job in self._producers.items() if job and not job.awaited_checkpoint
        }

    @property
    def _target_names(self) -> list[str]:
        return list(self._workflow.dag_settings.targets or [self._workflow.default_target])

    @cached_property
    def _forced_names(self) -> set[str]:
        """Rule names and paths."""
        options = self._workflow.dag_settings
        names = [*options.forcerun, *(self._target_names if options.forcetargets else ())]
        return set(map(os.path.relpath, names))

    @cached_property
    def _output_patterns(self) -> list[tuple[str, str, re.Pattern[str], Rule]]:
        return [
            (output.partition("{")[0], output.rpartition("}")[2], output.regex(), rule)
            for rule in self._workflow.rules
            for output in rule.output
        ]

    def _create_job(self, rule: Rule, wildcards: dict[str, str]) -> Job:
        is_tracked = rule.name in self.declared_inputs
        slots = self.declared_inputs[rule.name] if is_tracked else list_input_slots(rule)
        namespace = self._api.wildcards_class(fromdict=wildcards)
        values: dict[InputSlot, InputValue] = {}
        awaited_checkpoint = None
        for slot, item in slots.items():
            try:
                values[slot] = _evaluate_input(rule, item, namespace)
            except self._api.incomplete_checkpoint_error as error:
                awaited_checkpoint = error.targetfile
        inputs = _group_inputs(values)
        if awaited_checkpoint:
            inputs.setdefault("", []).append(_to_plain_string(awaited_checkpoint))
        flags = {_format_pattern(output, namespace): output.flags for output in rule.output}
        outputs = list(flags)
        # A job without inputs, such as a download, is identified by its outputs.
        identity = (
            {"wildcards": {k: v for k, v in wildcards.items() if k != LOCATION_WILDCARD}}
            if inputs
            else {"outputs": outputs}
        )
        job = Job(
            rule=rule.name,
            outputs=outputs,
            inputs=inputs,
            read_settings=partial(_read_settings, self._list_params(rule), namespace, identity),
            hash_code=partial(self._hash_code, rule),
            temporary_outputs=frozenset(path for path in outputs if "temp" in flags[path]),
            directory_outputs=frozenset(path for path in outputs if "directory" in flags[path]),
            wildcards=wildcards,
            is_tracked=is_tracked,
            is_forced=self._workflow.dag_settings.forceall
            or not self._forced_names.isdisjoint([rule.name, *outputs]),
            awaited_checkpoint=awaited_checkpoint,
        )
        self.input_values[job] = values
        return job


def list_input_slots(rule: Rule) -> dict[InputSlot, Any]:
    named = dict(rule.input.items())
    members = {id(item) for v in named.values() for item in (v if isinstance(v, list) else [v])}
    return named | {index: item for index, item in enumerate(rule.input) if id(item) not in members}


def _evaluate_input(rule: Rule, item: Any, wildcards: Any) -> InputValue:
    if isinstance(item, list):
        return [_format_pattern(pattern, wildcards) for pattern in item]
    if isinstance(item, str) and not item.is_callable():  # type: ignore[attr-defined]
        return _format_pattern(item, wildcards)
    # This also calls a function that is wrapped in a flag such as `unpack`.
    paths, _ = rule.apply_input_function(item, wildcards, _reraise_error)
    return _normalize_paths(paths)


def _reraise_error(error: Exception) -> None:
    raise error


def _normalize_paths(paths: Any) -> InputValue:
    if isinstance(paths, str | Path):
        return _to_plain_string(paths)
    if isinstance(paths, Mapping):
        return {name: _normalize_paths(item) for name, item in paths.items()}
    return list(map(_to_plain_string, paths))


def _format_pattern(pattern: Any, wildcards: Any) -> str:
    return _to_plain_string(pattern.apply_wildcards(wildcards) if "{" in pattern else pattern)


def _to_plain_string(path: str | Path) -> str:
    """Slicing drops Snakemake's subclass of `str`, and with it the flags."""
    return os.fspath(path)[:]


def _group_inputs(values: Mapping[Any, InputValue]) -> dict[str, list[str]]:
    """Group paths by input name, with "" for unnamed inputs, and omit empty groups."""
    groups: dict[str, list[str]] = {}
    for slot, value in values.items():
        if isinstance(value, dict):
            groups |= _group_inputs(value)
        elif value:
            paths = [value] if isinstance(value, str) else value
            groups.setdefault(slot if isinstance(slot, str) else "", []).extend(paths)
    return groups


def _read_settings(
    params: dict[str, Any], wildcards: Any, identity: dict[str, Any]
) -> dict[str, Any]:
    """Return the tracked params, as they read back from JSON."""
    values = {
        name: param(wildcards) if callable(param) else param for name, param in params.items()
    }
    settings = {name: value for name, value in values.items() if not isinstance(value, UserString)}
    settings |= {name: value for name, value in identity.items() if value}
    return dict(json.loads(json.dumps(settings, default=_convert_to_json)))


def _list_params(rule: Rule) -> dict[str, Any]:
    """Like Snakemake, omit a param that is derived from the inputs, threads or resources."""
    return {
        name: param
        for name, param in rule.params.items()
        if not callable(param)
        or {"input", "output", "threads", "resources"}.isdisjoint(
            inspect.signature(param).parameters
        )
    }


def _convert_to_json(value: object) -> object:
    match value:
        case Mapping():
            return dict(value)
        case set() | frozenset():
            return sorted(value)
    raise TypeError(
        f"A tracked param holds a {type(value).__name__}, which JSON cannot store. Convert it, or "
        "wrap it in mark_untracked."
    )


def _hash_code(rule: Rule) -> str:
    """The text of a shell command is not tracked, so that renaming an option realigns nothing."""
    return hash_script(Path(rule.basedir, rule.script)) if rule.script else ""

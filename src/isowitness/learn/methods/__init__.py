"""The registry of learning methods. Each module of this package lists its specs in `METHODS`.

Every job that parses the Snakefile imports these modules, so they use `lazy import` for NumPy and
for their learners.
"""

import pkgutil
from collections.abc import Mapping
from functools import cache
from importlib import import_module

from isowitness.common.errors import InputError
from isowitness.learn.method_spec import MethodSpec
from isowitness.settings import ModelSettings
lazy from isowitness.learn.problem import Learner, Problem


@cache
def load_methods() -> Mapping[str, MethodSpec]:
    """Every registered method by name."""
    methods: dict[str, MethodSpec] = {}
    for module in pkgutil.iter_modules(__path__, f"{__name__}."):
        for spec in import_module(module.name).METHODS:
            if methods.setdefault(spec.name, spec) is not spec:
                raise ValueError(f"{module.name} registers the method {spec.name!r} again.")
    return frozendict(methods)


def get_method(name: str) -> MethodSpec:
    if name not in (methods := load_methods()):
        raise InputError(f"There is no method {name!r}. Choose one of {', '.join(methods)}.")
    return methods[name]


def create_learner(method: str, problem: Problem, settings: ModelSettings) -> Learner:
    return get_method(method).factory(problem, settings)

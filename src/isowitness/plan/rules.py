"""Values and wrappers that the rules of every stage use."""

import inspect
import sys
from collections import UserString
from collections.abc import Callable
from functools import wraps
from typing import Any

from isowitness.common.errors import InputError

# Python-only rules run in the environment that holds Snakemake, also under `--sdm conda`.
# The path is relative to workflow/rules/.
NO_PROGRAMS = "../envs/none.yaml"


def exit_on_input_error[**Parameters, Result](
    function: Callable[Parameters, Result],
) -> Callable[Parameters, Result]:
    """Exit with the message of an `InputError`, where Snakemake would print a traceback."""

    @wraps(function)
    def call(*arguments: Parameters.args, **options: Parameters.kwargs) -> Result:
        try:
            return function(*arguments, **options)
        except InputError as error:
            sys.exit(f"Error: {error}")

    return call


def cache_signature[Function: Callable[..., Any]](function: Function) -> Function:
    """Snakemake inspects a rule's functions several times per job, which slows large dry runs."""
    vars(function)["__signature__"] = inspect.signature(function)
    return function


def bind_settings[Settings, Result](
    function: Callable[[Settings, Any], Result], settings: Settings
) -> Callable[[Any], Result]:
    """Turn `function(settings, wildcards)` into an input or params function of a rule."""
    checked_function = exit_on_input_error(function)
    return cache_signature(lambda wildcards: checked_function(settings, wildcards))


def mark_untracked(text: str) -> UserString:
    """Wrap a param that changes no result: it is not recorded and triggers no rerun."""
    return UserString(text)


UNTRACKED_PYTHON = mark_untracked(sys.executable)

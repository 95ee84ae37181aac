"""The quantifier registry. Each public module here defines `SPEC`, a `QuantifierSpec`.

The module's name, with hyphens for underscores, is the value of the config key `quantifier`.
"""

from importlib import import_module
from pkgutil import iter_modules

lazy from isowitness.quantify.spec import QuantifierSpec


def list_quantifier_names() -> list[str]:
    """Return the registered names without importing their modules."""
    modules = (module.name for module in iter_modules(__path__))
    return sorted(name.replace("_", "-") for name in modules if not name.startswith("_"))


def get_quantifier(name: str) -> QuantifierSpec:
    return import_module(f"{__name__}.{name.replace('-', '_')}").SPEC

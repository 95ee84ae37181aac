"""Skip marks for the programs of a registered quantifier."""

from projects import require_programs

from isowitness.quantify.quantifiers import get_quantifier


def needs_quantifier(name):
    return require_programs(*(program.name for program in get_quantifier(name).programs))

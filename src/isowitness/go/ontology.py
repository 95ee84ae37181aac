"""The ontology graph, held by goatools, with only the edges that annotations propagate over."""

import re
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

from goatools.godag.go_tasks import get_go2ancestors
from goatools.obo_parser import GODag, GOTerm

from isowitness.common.errors import InputError
from isowitness.common.limits import count_lines
from isowitness.common.text import open_text

_USED_LINE = re.compile(
    r"\n(\[Term\]|(?:id|alt_id|name|namespace|is_a|is_obsolete|replaced_by): .*"
    r"|relationship: part_of .*)"
)
_REMEDY = "Set go.ontology to a whole OBO file, such as go-basic.obo."


class Ontology:
    def __init__(self, path: str | Path) -> None:
        self.path = path
        self.terms = _load_graph(path)
        self.release = (self.terms.data_version or "").removeprefix("releases/")
        for term in self.terms.values():
            # go.obo, unlike go-basic.obo, has part_of edges from one namespace into another.
            if parents := term.relationship.get("part_of"):
                term.relationship["part_of"] = {w for w in parents if w.namespace == term.namespace}

    def resolve_term(self, identifier: str) -> tuple[str, list[str]]:
        """The status of an identifier, and the non-obsolete terms that it maps to.

        The status is current, alt_id, replaced, obsolete or unknown.
        """
        if identifier not in self.terms:
            return "unknown", []
        term = self.terms[identifier]
        if not term.is_obsolete:
            return "current" if term.item_id == identifier else "alt_id", [term.item_id]
        replacements = self._find_replacements(term)
        return "replaced" if replacements else "obsolete", replacements

    def find_ancestors(self, identifiers: Iterable[str]) -> dict[str, set[str]]:
        """The is_a and part_of ancestors of these non-obsolete terms, and of each of those."""
        try:
            return get_go2ancestors([self.terms[name] for name in identifiers], {"part_of"})
        except RecursionError as error:
            raise InputError(f"{self.path} has a cycle of part_of edges. {_REMEDY}") from error

    def _find_replacements(self, obsolete: GOTerm) -> list[str]:
        seen, pending = {obsolete}, [obsolete]
        while pending:
            named = {self.terms[name] for name in pending.pop().consider if name in self.terms}
            pending += [term for term in named - seen if term.is_obsolete]
            seen |= named
        return sorted(term.item_id for term in seen if not term.is_obsolete)


def _load_graph(path: str | Path) -> GODag:
    with TemporaryDirectory() as temporary_directory:
        # goatools reads only an uncompressed file.
        plain_path = Path(temporary_directory, "terms.obo")
        plain_path.write_text(_extract_used_lines(path))
        try:
            return GODag(
                str(plain_path), {"relationship", "consider"}, load_obsolete=True, prt=None
            )
        except KeyError as error:
            raise InputError(f"{path} uses {error} but does not define it. {_REMEDY}") from error
        except (AssertionError, IndexError, ValueError, RecursionError) as error:
            raise InputError(f"{path} has a malformed term or an is_a cycle. {_REMEDY}") from error


def _extract_used_lines(path: str | Path) -> str:
    """Only the tags that are used; goatools takes several times as long over the whole file."""
    count_lines(path)  # refuses a file that is too large to be read whole
    with open_text(path) as stream:
        text = "\n" + stream.read()
    if "\n[Term]" not in text:
        raise InputError(f"{path} has no [Term] stanza, so it is not OBO. {_REMEDY}")
    header = re.findall(r"\n((?:data-version|default-namespace): .*)", text.partition("\n[")[0])
    terms = re.sub(r"\n\[(?:Typedef|Instance)\](?:\n[^\[\n].*)*", "", text)
    kept = "\n".join(header + _USED_LINE.findall(terms)).replace("\n[Term]", "\n\n[Term]")
    # goatools keeps only a term's last replaced_by but every consider, so that tag carries them.
    return kept.replace("\nreplaced_by: ", "\nconsider: ") + "\n"

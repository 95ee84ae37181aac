import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from isowitness import layout
from isowitness.common.errors import InputError
from isowitness.common.files import digest_location
from isowitness.plan.sources import get_local_path, require_file, require_path


@given(st.sampled_from(["http://", "HTTPS://", "ftp://"]), st.text())
def test_any_url_gets_a_safe_file_name_in_its_own_directory(scheme, remainder):
    pattern = rf"{layout.DOWNLOADS}/[0-9a-f]{{10}}/[\w-][\w.-]{{0,99}}"
    assert re.fullmatch(pattern, get_local_path(scheme + remainder), re.ASCII)


def test_a_download_path_depends_on_the_file_and_not_on_credentials():
    path = get_local_path("https://me:pw@example.org/a/genes.gtf.gz?token=t")
    assert path.endswith("/genes.gtf.gz")
    assert path == get_local_path("https://example.org/a/genes.gtf.gz?token=other")
    assert path != get_local_path("https://example.org/a/genes.gtf.gz?release=2")
    assert "pw" not in get_local_path("https://me:pw@example.org")


def test_equivalent_relative_paths_have_one_digest():
    assert digest_location("./data//x") == digest_location("data/x") != digest_location("data/y")


def test_paths_are_found_or_the_key_is_named(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in ("a b.obo", "{x}.obo", "go.obo.gz"):
        (tmp_path / name).write_text("123")
    assert require_path("./a b.obo", "go.ontology") == "a b.obo"
    assert require_path("~/a b.obo", "go.ontology") == str(tmp_path / "a b.obo")
    assert require_path("~", "quant") == str(tmp_path)
    for location, cause in [
        (None, " is not set"),
        ("absent", f": there is no file absent.*{re.escape(str(tmp_path))}"),
        ("~no-such-user/a", ": there is no file"),
        ("go.obo", ": .*Did you mean go.obo.gz"),
        ("~", ": ~ is a directory"),
        ("s3://bucket/a", ": there is no file"),
        ("{x}.obo", ": .*braces"),
    ]:
        with pytest.raises(InputError, match=f"go.ontology{cause}"):
            require_file(location, "go.ontology")

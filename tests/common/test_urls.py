import pytest
from hypothesis import given
from hypothesis import strategies as st

from isowitness.common.urls import identify_url, redact_url, redact_urls

PLAIN = "https://example.invalid:8443/a/b.fq"


@given(password=st.text("xyz0:/?#%!", max_size=8), token=st.text("xyz0/@:+=%", max_size=8))
def test_credentials_are_removed_and_do_not_change_the_identity(password, token):
    url = PLAIN.replace("//", f"//me:x{password}@") + f"?access_token={token}"
    assert redact_url(url) == identify_url(url) == PLAIN


@pytest.mark.parametrize("url", [PLAIN, "http://[::1]:80/a@b", "ftp://host:21/a@b", "data/a.fq"])
def test_a_location_without_credentials_is_unchanged(url):
    assert redact_url(url) == identify_url(url) == url


def test_an_at_sign_may_occur_in_the_user_name_and_the_password():
    assert redact_url(PLAIN.replace("//", "//me@lab:p@ss@")) == PLAIN


def test_parameters_that_select_the_file_change_the_identity_and_stay_hidden():
    first = identify_url(f"{PLAIN}?id=first&X-Amz-Date=1&X-Amz-Signature=a")
    assert first == identify_url(f"{PLAIN}?X-Amz-Signature=b&id=first&X-Amz-Date=2")
    assert first != identify_url(f"{PLAIN}?id=second")
    assert "first" not in first


def test_every_url_in_a_text_is_redacted():
    text = f"Was: ['{PLAIN}?sig=a', \"ftp://me:b@host/c\"]. See {PLAIN}#d."
    assert redact_urls(text) == f"Was: ['{PLAIN}', \"ftp://host/c\"]. See {PLAIN}."

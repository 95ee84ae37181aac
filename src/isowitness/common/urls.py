"""URLs without their credentials, for messages and for identifying a download."""

import re

from isowitness.common.files import compute_digest

# Up to the last @ of the authority; or, if a password holds an unescaped / ? or #, which leaves
# something other than a port number after the colon, up to the @ that follows it.
_USER_INFO = re.compile(r"(?<=://)(?:[^/?#@:\[]*:(?!\d*(?:[/?#]|$))[^@]*@)?(?:[^/?#]*@)?")
_URL_IN_TEXT = re.compile(r"\b[a-z][a-z0-9+.-]{0,15}://[^\s\"<>]*[^\s\"'<>.,;:)\]}]", re.IGNORECASE)
# Query parameters that grant access to a file without selecting it: the usual names, and those
# of signed URLs at Amazon S3 and CloudFront, Google Cloud Storage and Azure.
_CREDENTIAL_PARAMETER = re.compile(
    r".*(token|secret|password|signature|credential|api[-_]?key|access[-_]?key)"
    r"|auth|authorization|jwt|pwd|sig|expires|policy|key-pair-id|awsaccesskeyid|googleaccessid"
    r"|x-(amz|goog)-.*|s(e|t|p|v|r|s|i|ip|pr|rt)|sk(oid|tid|t|e|s|v)",
    re.IGNORECASE,
)


def redact_url(url: str) -> str:
    """Return `url` without user information, query and fragment, any of which may be secret."""
    return re.split(r"[?#]", _USER_INFO.sub("", url, count=1), maxsplit=1)[0]


def redact_urls(text: str) -> str:
    """Return `text` with `redact_url` applied to every URL in it."""
    return _URL_IN_TEXT.sub(lambda match: redact_url(match[0]), text)


def identify_url(url: str) -> str:
    """Return a string without secrets that changes with the file, but not with its credentials.

    Query parameters that may select the file, as in `?id=7`, are included as a hash.
    """
    query = _USER_INFO.sub("", url, count=1).partition("#")[0].partition("?")[2]
    selectors = [
        parameter
        for parameter in query.split("&")
        if parameter and not _CREDENTIAL_PARAMETER.fullmatch(parameter.partition("=")[0])
    ]
    return redact_url(url) + (f"?{compute_digest(selectors)}" if selectors else "")

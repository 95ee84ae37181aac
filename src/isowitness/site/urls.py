"""URLs of the site's pages, built within a request."""

from urllib.parse import quote, urlencode

from flask import request


def build_url(kind: str = "", name: str = "", **arguments: object) -> str:
    """The URL of a page. It keeps the request's `method` argument."""
    path = f"/{kind}/{quote(name, safe=':')}" if name else f"/{kind}"
    if name in (".", ".."):  # a browser normalizes these path segments away
        path, arguments = f"/{kind}/", {"id": name, **arguments}
    return path + _encode_query({"method": request.args.get("method"), **arguments})


def modify_url(**arguments: object) -> str:
    """The request's URL with `arguments` replaced. `page` is reset unless it is among them."""
    return _encode_query({**request.args.to_dict(), "page": None, **arguments}) or "?"


def _encode_query(arguments: dict[str, object]) -> str:
    query = urlencode({key: value for key, value in arguments.items() if value}, safe=":")
    return query and f"?{query}"

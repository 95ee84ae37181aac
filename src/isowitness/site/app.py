"""The routes. Each page is an answer of the query layer, as HTML, JSON or a TSV table."""

from collections.abc import Callable
from dataclasses import asdict
from urllib.parse import urlsplit

import pandas as pd
from flask import Flask, Response, abort, current_app, jsonify, redirect, render_template, request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException
from werkzeug.routing import PathConverter
from werkzeug.utils import secure_filename

from isowitness.common.errors import InputError
from isowitness.evaluate.leads import DECIDED_LEADS
from isowitness.evaluate.term_grades import FAIR_AUC, GOOD_AUC
from isowitness.learn.merging import MEMBER_COUNT
from isowitness.query.assessment import NO_EVIDENCE
from isowitness.query.confidence import MINOR_EXPRESSION_SHARE
from isowitness.query.export import encode_tsv
from isowitness.query.gene_answer import build_gene_answer
from isowitness.query.listing import ListOptions
from isowitness.query.method import MethodResults
from isowitness.query.names import MAX_QUERY_LENGTH, UnknownNameError
from isowitness.query.results import Results, ResultsChangedError
from isowitness.query.run_answer import build_run_answer
from isowitness.query.selection import PredictionFilter
from isowitness.query.term_answer import build_term_answer, build_term_list_answer, rank_isoforms
from isowitness.query.values import Answer, format_fold_change, format_percentage, format_q
from isowitness.site import drawing
from isowitness.site.cache import ResultsCache
from isowitness.site.urls import build_url, modify_url

RESPONSE_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}
GENE_TABLES = ("predictions", "expression", "exons")
_MAX_SEARCH_MATCHES, _MAX_SUGGESTIONS = 100, 8


class _NameConverter(PathConverter):
    regex = r"[\s\S]+"  # unlike a path, a name may start with a slash
    part_isolating = False


def create_app(cache: ResultsCache, allowed_hosts: list[str] | None = None) -> Flask:
    """With `allowed_hosts`, any other Host header is refused, which prevents DNS rebinding."""
    app = Flask(__name__)
    app.config.update(ALLOWED_HOSTS=allowed_hosts, RESULTS_CACHE=cache)
    app.json.sort_keys = False  # type: ignore[attr-defined]
    app.url_map.converters["name"] = _NameConverter
    app.url_map.merge_slashes = False
    app.jinja_options = {"trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.globals.update(
        build_url=build_url,
        modify_url=modify_url,
        drawing=drawing,
        DECIDED_LEADS=DECIDED_LEADS,
        FAIR_AUC=FAIR_AUC,
        GOOD_AUC=GOOD_AUC,
        MEMBER_COUNT=MEMBER_COUNT,
        MINOR_EXPRESSION_SHARE=MINOR_EXPRESSION_SHARE,
        NO_EVIDENCE=NO_EVIDENCE,
    )
    app.jinja_env.filters.update(
        format_count="{:,}".format,
        format_fold_change=format_fold_change,
        format_percentage=format_percentage,
        format_q=format_q,
    )
    app.get("/")(get_home_page)
    app.get("/terms")(get_term_list_page)
    app.get("/search")(get_search_page)
    app.get("/suggest")(get_suggestions)
    for path, get_page in [("/gene/", get_gene_page), ("/term/", get_term_page)]:
        app.get(path)(get_page)
        app.get(f"{path}<name:name>")(get_page)
    app.register_error_handler(InputError, handle_error)
    app.register_error_handler(HTTPException, handle_error)
    app.before_request(_check_host)
    app.after_request(_add_headers)
    return app


def get_home_page() -> ResponseReturnValue:
    return _build_response("home", build_run_answer)


def get_term_list_page() -> ResponseReturnValue:
    return _build_response(
        "terms",
        lambda method: build_term_list_answer(method, _parse_list_options()),
        lambda method: ("terms", PredictionFilter().build_table(method, "metrics")),
    )


def get_gene_page(name: str = "") -> ResponseReturnValue:
    name = name or request.args.get("id", "")

    def build_download(method: MethodResults) -> tuple[str, pd.DataFrame]:
        table_name = _parse_choice("table", *GENE_TABLES)
        return f"{name}-{table_name}", PredictionFilter(genes=name).build_table(method, table_name)

    return _build_response(
        "gene",
        lambda method: build_gene_answer(method, name, _parse_list_options()),
        build_download,
    )


def get_term_page(name: str = "") -> ResponseReturnValue:
    return _build_response(
        "term",
        lambda method: build_term_answer(method, name, _parse_list_options()),
        lambda method: (name.replace(":", "_"), rank_isoforms(method, name)),
    )


def get_search_page() -> ResponseReturnValue:
    text = _parse_text("q")
    matches = _run_query(lambda results: results.names.find_exact_matches(text))
    if len(matches) == 1 and _parse_choice("format", "html", "json") == "html":
        return redirect(build_url(matches[0].kind, matches[0].id))
    return _build_response(
        "search", lambda method: {"query": text, "hits": _search_names(text, _MAX_SEARCH_MATCHES)}
    )


def get_suggestions() -> ResponseReturnValue:
    return jsonify(_search_names(_parse_text("q"), _MAX_SUGGESTIONS))


def handle_error(error: Exception) -> ResponseReturnValue:
    hits = []
    if isinstance(error, HTTPException):
        message, status = error.description, error.code or 500
    elif isinstance(error, UnknownNameError):
        message, status, hits = error.reason, 404, list(map(asdict, error.suggestions))
    else:
        message, status = str(error), 503 if isinstance(error, ResultsChangedError) else 404
    if request.args.get("format") == "json":
        return jsonify(error=message, hits=hits), status
    return render_template("search.html", error=message, hits=hits, query=""), status


def _build_response(
    template: str,
    build_answer: Callable[[MethodResults], Answer],
    build_download: Callable[[MethodResults], tuple[str, pd.DataFrame]] | None = None,
) -> ResponseReturnValue:
    """`build_download` returns the file's stem and the table for `?format=tsv`."""
    response_format = _parse_choice("format", "html", "json", *(["tsv"] if build_download else []))
    method_name = request.args.get("method")
    if build_download and response_format == "tsv":
        stem, frame = _run_query(lambda results: build_download(results.get_method(method_name)))
        headers = {"Content-Disposition": f"attachment; filename={secure_filename(stem)}.tsv"}
        return Response(b"".join(encode_tsv([frame])), 200, headers, "text/tab-separated-values")
    answer = _run_query(lambda results: build_answer(results.get_method(method_name)))
    if response_format == "json":
        return jsonify(answer)
    return render_template(f"{template}.html", options=_parse_list_options(), **answer)


def _search_names(text: str, limit: int) -> list[Answer]:
    matches = _run_query(lambda results: results.names.search(text, limit))
    return [asdict(match) | {"url": build_url(match.kind, match.id)} for match in matches]


def _run_query[Result](query: Callable[[Results], Result]) -> Result:
    return current_app.config["RESULTS_CACHE"].run_query(query)


def _parse_list_options() -> ListOptions:
    page = request.args.get("page", 1, type=int)
    return ListOptions(_parse_choice("only", "", "known", "new"), _parse_text("find"), page)


def _parse_text(argument: str) -> str:
    return request.args.get(argument, "")[:MAX_QUERY_LENGTH].strip()


def _parse_choice(argument: str, *choices: str) -> str:
    """The first of `choices` is the default."""
    if (value := request.args.get(argument) or choices[0]) not in choices:
        abort(400, f"The argument {argument} takes {' or '.join(filter(None, choices))}.")
    return value


def _check_host() -> None:
    """Flask's own TRUSTED_HOSTS does not match IPv6 addresses."""
    allowed_hosts = current_app.config["ALLOWED_HOSTS"]
    if allowed_hosts and urlsplit(f"//{request.host}").hostname not in allowed_hosts:
        abort(400, "Open this site as localhost or 127.0.0.1.")


def _add_headers(response: Response) -> Response:
    response.headers.update(RESPONSE_HEADERS)
    return response

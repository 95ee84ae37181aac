"""The HTTP server of `isowitness serve`."""

import logging
import socket
from ipaddress import ip_address
from pathlib import Path

from waitress.server import create_server

from isowitness.common.errors import InputError
from isowitness.query.gene_answer import build_gene_answer
from isowitness.query.listing import ListOptions
from isowitness.query.results import Results
from isowitness.site.app import create_app
from isowitness.site.cache import ResultsCache

LOOPBACK_HOSTS = ("localhost", "127.0.0.1", "::1")


def serve_results(path: str | Path, host: str, port: int) -> None:
    cache = ResultsCache(path)
    results_path = cache.run_query(_preload_results)
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        raise InputError(
            f"Cannot listen on {host}, port {port}: {error}. Choose another --port or --host."
        ) from error
    address, port = listener.getsockname()[:2]
    url_host = f"[{address}]" if ":" in address else address
    is_loopback = ip_address(address).is_loopback
    app = create_app(cache, [*LOOPBACK_HOSTS, address, host.lower()] if is_loopback else None)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    server = create_server(app, sockets=[listener])
    print(f"Serving {results_path} at http://{url_host}:{port}/ (Ctrl-C stops it)", flush=True)
    if not is_loopback:
        print("Anyone who can reach this port can read the results.", flush=True)
    server.run()


def _preload_results(results: Results) -> Path:
    """Read what the first pages need, so that a directory without results fails at start-up."""
    build_gene_answer(results.get_method(), results.genes.index[0], ListOptions())
    return results.directory.path

import getpass
import os
import shutil
import subprocess
import time

import numpy as np
import pandas as pd
import pytest
import sqlalchemy as sql
from projects import SEARCH_PATH, require_programs
from query.synthetic_results import read_stored_predictions
from xopen import xopen

from isowitness.cli import main
from isowitness.common.tables import read_table
from isowitness.query import selection
from isowitness.query.selection import load_results
from isowitness.query.sql import PASSWORD_VARIABLE

PASSWORD = "s3cret@word"


@pytest.fixture(autouse=True)
def disable_frame_joining(monkeypatch):
    monkeypatch.setattr(selection, "MAX_JOINED_CELLS", 0)


def run_export(directory, target, *options):
    return main(["export", str(target), "--results", str(directory), *options])


def read_cells(path):
    with xopen(path) as file:
        return pd.read_csv(file, sep="\t")


def assert_same_predictions(actual, stored):
    assert actual[["term", "gene", "isoform"]].to_numpy().tolist() == (
        stored[["term", "gene", "isoform"]].to_numpy().tolist()
    )
    numbers = stored.select_dtypes("number")
    np.testing.assert_allclose(actual[numbers.columns].astype(float), numbers, rtol=1e-5)


@pytest.mark.parametrize("name", ["all.tsv", "all.TSV.gz", "all.tsv.zst"])
def test_tsv(synthetic_directory, tmp_path, name, caplog):
    assert run_export(synthetic_directory, tmp_path / name, "--min-fold-change", "0") == 0
    assert_same_predictions(
        read_table(tmp_path / name), read_stored_predictions(synthetic_directory)
    )
    cells = read_cells(tmp_path / name)
    assert "'=1+1" in set(cells.isoform) and "'=SUM(A1)" in set(cells.name)
    assert cells.score.dtype == float and set(cells.method) == {"joint"}
    assert "Exporting joint. --method takes joint, mi_svm." in caplog.text


def test_gmt_ranks_the_notable_isoforms(synthetic_directory, tmp_path, capsys):
    assert run_export(synthetic_directory, tmp_path / "sets.gmt", "--method", "mi_svm") == 0
    stored = read_stored_predictions(synthetic_directory, "mi_svm").query(
        "q <= 0.05 and isoform != 'Dl-RB'"
    )
    assert (
        f"Wrote {len(stored)} predictions of mi_svm with q of 0.05 or less"
        in capsys.readouterr().out
    )
    stored = stored.sort_values("score", ascending=False).replace(
        {"red\x1b[31m": "red [31m", "=1+1": "'=1+1", "@a": "'@a"}
    )
    lines = [line.split("\t") for line in (tmp_path / "sets.gmt").read_text().splitlines()]
    assert {line[0]: line[2:] for line in lines} == stored.groupby("term").isoform.agg(
        list
    ).to_dict()
    assert lines[0][1] == "apoptotic process (method mi_svm)"
    assert lines[3][1] == "'=SUM(A1) (method mi_svm)"


@pytest.mark.parametrize(
    ("options", "condition"),
    [
        ([], "q <= 0.05"),
        (["--max-q", "0.5"], "q <= 0.5"),
        (["--min-fold-change", "1"], "fold_change >= 1"),
        (["--min-fold-change", "1", "--max-q", "0.9"], "fold_change >= 1 and q <= 0.9"),
    ],
)
def test_thresholds(synthetic_directory, tmp_path, options, condition):
    assert run_export(synthetic_directory, tmp_path / "some.tsv", *options) == 0
    expected = read_stored_predictions(synthetic_directory).query(
        f"{condition} and isoform != 'Dl-RB'"
    )
    assert_same_predictions(read_table(tmp_path / "some.tsv"), expected)


@pytest.mark.parametrize("option", ["--max-q=5", "--max-q=nan", "--min-fold-change=-1"])
def test_invalid_thresholds(synthetic_directory, tmp_path, option, capsys):
    assert run_export(synthetic_directory, tmp_path / "some.tsv", option) == 1
    assert "--max-q and --min-auc from 0 to 1" in capsys.readouterr().err


def test_a_file_is_replaced_only_when_asked_and_on_success(synthetic_directory, tmp_path):
    (existing := tmp_path / "existing.tsv").write_text("existing")
    assert run_export(synthetic_directory, existing) == 1
    assert run_export(synthetic_directory, existing, "--force", "--gene", "nonsense") == 1
    assert existing.read_text() == "existing" and list(tmp_path.iterdir()) == [existing]
    assert run_export(synthetic_directory, existing, "--force", "--min-fold-change", "1000") == 0
    assert (
        existing.read_text().startswith("term\tname\tgene")
        and existing.read_text().count("\n") == 1
    )


@pytest.fixture(scope="module")
def mariadb(tmp_path_factory):
    """The socket of a private server, with a user whose password needs escaping in a URL."""
    directory = tmp_path_factory.mktemp("db")
    (directory / "setup.sql").write_text(
        "CREATE DATABASE lab CHARACTER SET latin1;\n"
        f"GRANT ALL ON lab.* TO ada@localhost IDENTIFIED BY '{PASSWORD}';\n"
    )
    common = ["--no-defaults", f"--datadir={directory}/data", "--innodb-log-file-size=4M"]
    common += [f"--user={getpass.getuser()}"] if os.geteuid() == 0 else []
    subprocess.run(
        ["mariadb-install-db", *common, "--skip-test-db"], check=True, capture_output=True
    )
    socket = directory / "socket"
    server_options = [
        "--skip-networking",
        f"--socket={socket}",
        f"--init-file={directory}/setup.sql",
    ]
    server_options.append("--innodb-force-primary-key")  # as managed and replicated servers do
    with subprocess.Popen(
        [shutil.which("mariadbd", path=SEARCH_PATH), *common, *server_options]
    ) as server:
        try:
            while not socket.exists():
                assert server.poll() is None
                time.sleep(0.05)
            yield socket
        finally:
            server.terminate()


@pytest.fixture(params=["sqlite", pytest.param("mariadb", marks=require_programs("mariadbd"))])
def database(request, tmp_path):
    """A URL as a user would write it, and an engine for inspecting the result."""
    url = f"sqlite:///{tmp_path}/lab.db"
    if request.param == "mariadb":
        socket = request.getfixturevalue("mariadb")
        url = f"mysql://ada:{PASSWORD.replace('@', '%40')}@localhost/lab?unix_socket={socket}"
    return url, sql.create_engine(url.replace("mysql:", "mysql+pymysql:"), poolclass=sql.NullPool)


def test_database(synthetic_directory, database, capsys):
    url, engine = database
    assert run_export(synthetic_directory, url, "--min-fold-change", "0") == 0
    assert "s3cret" not in capsys.readouterr().out
    table = pd.read_sql("SELECT * FROM isowitness_predictions ORDER BY term, gene, isoform", engine)
    assert_same_predictions(table, read_stored_predictions(synthetic_directory))
    lowercase = pd.read_sql("SELECT isoform FROM isowitness_predictions WHERE gene = 'dl'", engine)
    assert set(lowercase.isoform) == {"dl-RA"}
    assert len(sql.inspect(engine).get_indexes("isowitness_predictions")) == 3
    primary_key = sql.inspect(engine).get_pk_constraint("isowitness_predictions")
    assert primary_key["constrained_columns"] == ["term", "isoform", "method"]
    assert table.reason.tolist() == load_results(synthetic_directory).reason.tolist()


def test_a_table_is_replaced_only_when_asked_and_on_success(
    results_copy, database, monkeypatch, capsys
):
    url, engine = database
    order = sql.Table(
        "order", sql.MetaData(), sql.Column("existing", sql.Integer, primary_key=True)
    )
    with engine.begin() as connection:
        order.create(connection)
        connection.execute(order.insert(), {"existing": 1})
    tables = sql.inspect(engine).get_table_names()
    assert run_export(results_copy, url, "--table", "order") == 1
    assert "already has a table order" in capsys.readouterr().err

    def touch_metrics_and_call(*arguments, original=selection.assess_block):
        (results_copy / "joint/metrics.tsv").touch()
        return original(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(selection, "assess_block", touch_metrics_and_call)
        assert run_export(results_copy, url, "--table", "order", "--force") == 1
    assert "A run is replacing" in capsys.readouterr().err
    assert pd.read_sql_table("order", engine).to_dict("list") == {"existing": [1]}

    (results_copy / "joint/metrics.tsv").unlink()
    assert run_export(results_copy, url, "--table", "order", "--force", "--best-only") == 0
    replaced = pd.read_sql_table("order", engine)
    assert len(replaced) == len(replaced.groupby(["term", "gene"])) > 0
    assert replaced.auc.isna().all()
    assert sql.inspect(engine).get_table_names() == tables


@require_programs("mariadbd")
@pytest.mark.parametrize(
    ("start", "option", "message"),
    [
        ("mysql://ada:s3cret@localhost", "", "Access denied"),
        ("mysql://ada@localhost", "&password=s3cret", "Access denied"),
        ("mysql://ada:s3cret@localhost", "&colour=red", "colour"),
        ("mysql://ada:a@s3cret@localhost", "", "cannot be read"),
        ("mysql://ada:s3cret", "", "cannot be read"),
        ("mysql:/ada:s3cret@localhost", "", "must end in"),
        ("mysql+nonesuch://ada:s3cret@localhost", "", "nonesuch"),
    ],
)
def test_no_message_has_the_password(synthetic_directory, mariadb, capsys, start, option, message):
    assert run_export(synthetic_directory, f"{start}/lab?unix_socket={mariadb}{option}") == 1
    printed = "".join(capsys.readouterr())
    assert message in printed and "s3cret" not in printed


@require_programs("mariadbd")
def test_password_from_the_environment(synthetic_directory, mariadb, monkeypatch, capsys):
    monkeypatch.setenv(PASSWORD_VARIABLE, PASSWORD)
    url = f"mariadb://ada@localhost/lab?unix_socket={mariadb}"
    assert (
        run_export(
            synthetic_directory, url, "--table", "one", "--gene", "dl", "--min-fold-change", "0"
        )
        == 0
    )
    assert (
        capsys.readouterr().out
        == "Wrote 11 predictions of joint to the table one of lab on localhost.\n"
    )

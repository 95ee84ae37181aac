"""Writing frames of predictions to a table of a SQL database, atomically."""

import os
import re
import secrets
from collections.abc import Iterable, Iterator
from itertools import chain

import pandas as pd
import pyarrow as pa
import sqlalchemy as sql
from sqlalchemy.dialects.mysql import TEXT, VARCHAR

from isowitness.common.errors import InputError

PASSWORD_VARIABLE = "ISOWITNESS_DB_PASSWORD"
MYSQL_DIALECTS = ("mysql", "mariadb")
# Managed and replicated MySQL servers refuse a table without a primary key. It also indexes `term`.
PRIMARY_KEY = ("term", "isoform", "method")
INDEXED_COLUMNS = ("gene", "symbol", "isoform")
BATCH_ROW_COUNT = 20_000


def parse_url(text: str) -> sql.URL:
    """No message repeats the text, which may hold a password."""
    format_error = InputError(
        "The database URL cannot be read. Write it as sqlite:///file.db or "
        f"mysql://user@host:3306/database, with the password in {PASSWORD_VARIABLE}."
    )
    try:
        url = sql.make_url(text)
    except sql.exc.ArgumentError, ValueError:
        raise format_error from None
    if url.get_backend_name() == "sqlite":
        if url.database in (None, "", ":memory:") or url.host or url.username:
            raise format_error
        return url
    if "@" in f"{url.host}{url.database}{url.query}":  # the rest of a password with an @
        raise format_error
    if url.drivername in MYSQL_DIALECTS:
        url = url.set(drivername=f"{url.drivername}+pymysql")
    return url.set(password=url.password or os.environ.get(PASSWORD_VARIABLE))


def describe_database(url: sql.URL) -> str:
    return f"{url.database}" + (f" on {url.host}" if url.host else "")


def write_sql(frames: Iterable[pd.DataFrame], url: sql.URL, name: str, replace: bool) -> None:
    if not re.fullmatch(r"[A-Za-z_]\w{0,62}", name, re.ASCII):
        raise InputError("--table takes up to 63 letters, digits and _, and no digit first.")
    frames = iter(frames)
    first_frame = next(frames)  # an unknown name raises here, before a SQLite file is created
    try:
        engine = sql.create_engine(url, poolclass=sql.NullPool)
        with engine.connect() as connection:
            exists = sql.inspect(connection).has_table(name)
            if exists and not replace:
                raise InputError(
                    f"{describe_database(url)} already has a table {name}. Nothing was changed. "
                    "Choose another --table, or add --force."
                )
            write = (
                _replace_by_renaming if engine.name in MYSQL_DIALECTS else _replace_in_transaction
            )
            write(connection, name, exists, chain([first_frame], frames))
    except ImportError as error:
        raise InputError(f"This database needs the Python package {error.name}.") from None
    # The driver raises TypeError for an unknown option in the URL.
    except (sql.exc.SQLAlchemyError, TypeError, UnicodeError) as error:
        reason = str(getattr(error, "orig", error))
        for secret in filter(None, [url.password, *chain(*url.normalized_query.values())]):
            reason = reason.replace(secret, "***")
        raise InputError(f"Cannot write to {describe_database(url)}: {reason}") from None


def _replace_in_transaction(
    connection: sql.Connection, name: str, exists: bool, frames: Iterator[pd.DataFrame]
) -> None:
    if connection.engine.name == "sqlite":
        connection.exec_driver_sql("BEGIN")  # its driver would start only at the first INSERT
    if exists:
        sql.Table(name, sql.MetaData()).drop(connection)
    _create_table(connection, name, frames)
    connection.commit()


def _replace_by_renaming(
    connection: sql.Connection, name: str, exists: bool, frames: Iterator[pd.DataFrame]
) -> None:
    """MySQL cannot roll back a CREATE or DROP, but it renames several tables in one step."""
    new_name, old_name = (f"isowitness_partial_{secrets.token_hex(6)}" for _ in range(2))
    try:
        _create_table(connection, new_name, frames)
        connection.commit()
        rename_existing = f"`{name}` TO {old_name}, " if exists else ""
        connection.exec_driver_sql(f"RENAME TABLE {rename_existing}{new_name} TO `{name}`")
    finally:
        connection.rollback()
        connection.exec_driver_sql(f"DROP TABLE IF EXISTS {new_name}, {old_name}")


def _create_table(connection: sql.Connection, name: str, frames: Iterator[pd.DataFrame]) -> None:
    first_frame = next(frames)
    columns = [
        sql.Column(str(label), _get_column_type(values)) for label, values in first_frame.items()
    ]
    table = sql.Table(name, sql.MetaData(), *columns, sql.PrimaryKeyConstraint(*PRIMARY_KEY))
    table.create(connection)
    for frame in chain([first_frame], frames):
        for batch in pa.Table.from_pandas(frame).to_batches(BATCH_ROW_COUNT):
            if batch.num_rows:
                connection.execute(table.insert(), batch.to_pylist())
    for column in INDEXED_COLUMNS:
        sql.Index(f"{column}_{secrets.token_hex(6)}", table.c[column]).create(connection)


def _get_column_type(values: pd.Series) -> sql.types.TypeEngine:
    if not isinstance(values.dtype, pd.CategoricalDtype):
        return sql.Boolean() if values.dtype == bool else sql.Float()
    if values.name == "reason":  # later frames have other categories, of any length
        return sql.Text().with_variant(TEXT(charset="utf8mb4"), *MYSQL_DIALECTS)
    max_length = max(map(len, values.cat.categories))
    # MySQL's default collation equates identifiers that differ only in letter case.
    case_sensitive_type = VARCHAR(max_length, charset="utf8mb4", collation="utf8mb4_bin")
    return sql.String(max_length).with_variant(case_sensitive_type, *MYSQL_DIALECTS)

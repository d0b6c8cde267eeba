"""A Postgres URL, as libpq or SQLAlchemy would have it written."""

import re
from dataclasses import dataclass

from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from winnowed.errors import ConfigError

_AUTHORITY = re.compile(r"(?P<start>[^/]*//(?:[^@]*@)?)(?P<hosts>[^/?]*)(?P<rest>.*)", re.DOTALL)
_HOST = re.compile(r"(?:\[(?P<bracketed>[^\]]+)\]|(?P<name>[^:\[\]]*))(?::(?P<port>\d*))?")
_THRESHOLD = "prepare_threshold"


@dataclass(frozen=True, slots=True)
class Address:
    url: URL
    name: str
    """With no password."""
    driver_options: dict[str, int | None]
    """Those of psycopg's own, which libpq would refuse."""


def read_url(text: str) -> Address:
    try:
        url, hosts = _parse(text)
    except (ArgumentError, ValueError):
        raise ConfigError(
            "The Postgres URL is not valid. Write postgresql://USER:PASSWORD@HOST:PORT/NAME, "
            "with special characters percent-encoded."
        ) from None
    name = url.set(drivername="postgresql", query={}).render_as_string()
    if hosts:
        start, slash, database = name.rpartition("/") if url.database else (name, "", "")
        name = f"{start}{hosts}{slash}{database}"
    if "," in ",".join(url.normalized_query.get("host", ())):
        # Or else the first host that answers is taken, even if it is a standby.
        url = url.set(query={"target_session_attrs": "primary", **url.query})
    options = {_THRESHOLD: _threshold(url)} if _THRESHOLD in url.query else {}
    url = url.set(drivername="postgresql+psycopg").difference_update_query([_THRESHOLD])
    return Address(url, name, options)


def _parse(text: str) -> tuple[URL, str]:
    """Also returns libpq's list of hosts, `a:5432,b:5432`, which SQLAlchemy takes as a query."""
    parts = _AUTHORITY.fullmatch(text)
    if not parts or "," not in parts["hosts"]:
        return make_url(text), ""
    hosts = [host for each in parts["hosts"].split(",") if (host := _HOST.fullmatch(each))]
    if len(hosts) <= parts["hosts"].count(","):
        raise ValueError("a host is malformed")
    query = {
        "host": ",".join(host["bracketed"] or host["name"] for host in hosts),
        "port": ",".join(host["port"] or "5432" for host in hosts),
    }
    return make_url(parts["start"] + parts["rest"]).update_query_dict(query), parts["hosts"]


def _threshold(url: URL) -> int | None:
    given = url.normalized_query[_THRESHOLD][-1]
    if given.lower() == "none":
        return None
    if not given.isdecimal():
        raise ConfigError(f"In the Postgres URL, {_THRESHOLD} is a whole number or None.")
    return int(given)

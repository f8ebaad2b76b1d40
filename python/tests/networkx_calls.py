"""A pytest plugin that lists, in the file `answered`, the backend's functions that returned."""

import functools
from pathlib import Path

from ferrokern import _networkx

answered = set()


def noting(function):
    @functools.wraps(function)
    def noted(*arguments, **keywords):
        result = function(*arguments, **keywords)
        answered.add(function.__name__)
        return result

    return noted


def pytest_configure():
    for name in _networkx.__all__:
        setattr(_networkx, name, noting(getattr(_networkx, name)))


def pytest_sessionfinish():
    Path("answered").write_text("\n".join(answered))

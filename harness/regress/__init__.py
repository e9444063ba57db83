"""Regression checks: what a library upgrade changed."""

from typing import TYPE_CHECKING

from topicbench.corpus.lazy import exports

if TYPE_CHECKING:
    from topicbench.regress.checking import assert_no_regression, check, record
    from topicbench.regress.upgrading import upgrade

__all__ = ["assert_no_regression", "check", "record", "upgrade"]
__getattr__ = exports(
    __name__, {**dict.fromkeys(("assert_no_regression", "check", "record"), "checking"), "upgrade": "upgrading"}
)

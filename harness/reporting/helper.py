"""A second process that draws figures. Its imports take a while, so it is started before it is needed."""

from importlib import import_module
from typing import Any


def drawing_helper(jobs: int | None) -> Any:
    """The executor, which is started on the first call; None with a single core or job."""
    from loky import cpu_count, get_reusable_executor

    if (jobs or cpu_count()) < 2:
        return None
    helper = get_reusable_executor(1, timeout=60)
    helper.submit(_import_drawing)
    return helper


def _import_drawing() -> None:
    for module in (
        "topicbench.reporting.figures",
        "matplotlib.backends.backend_agg",
        "matplotlib.backends.backend_pdf",
    ):
        import_module(module)

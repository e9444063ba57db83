"""Compare topic models on short customer feedback, and tag new feedback with the winner."""

from typing import TYPE_CHECKING

from topicbench.corpus.lazy import exports

if TYPE_CHECKING:
    from topicbench.analysis.outside_assignments import score_assignments
    from topicbench.analysis.outside_topics import score_topics
    from topicbench.analysis.seed_check import check_seeds
    from topicbench.analysis.seed_suggestions import suggest_seeds
    from topicbench.corpus.messages import InputError
    from topicbench.reporting.writing import report
    from topicbench.result import Result
    from topicbench.run.comparison import compare
    from topicbench.tagging import apply

__all__ = [
    "InputError",
    "Result",
    "apply",
    "check_seeds",
    "compare",
    "report",
    "score_assignments",
    "score_topics",
    "suggest_seeds",
]
__getattr__ = exports(
    __name__,
    {
        "InputError": "corpus.messages",
        "Result": "result",
        "apply": "tagging",
        "check_seeds": "analysis.seed_check",
        "compare": "run.comparison",
        "report": "reporting.writing",
        "score_assignments": "analysis.outside_assignments",
        "score_topics": "analysis.outside_topics",
        "suggest_seeds": "analysis.seed_suggestions",
    },
)

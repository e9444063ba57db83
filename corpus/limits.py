"""The stated limits, past which input is refused at once."""

from topicbench.corpus.messages import InputError

LIMITS = {
    "documents": 5_000_000,
    "characters in one document": 100_000,
    "distinct words": 500_000,
    "topics": 1_000,
    "distinct labels": 1_000,
    "seed words": 50_000,
    "documents × topics": 500_000_000,
    "distinct words × topics": 100_000_000,
    "settings in one grid": 1_000,
    "groups": 10_000,
}


def enforce(limit: str, count: int, place: str, mend: str) -> None:
    if count > LIMITS[limit]:
        raise InputError(f"{place}: {count:,} {limit} is past the limit of {LIMITS[limit]:,}. {mend}")

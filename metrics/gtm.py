"""Google Titles Match (Newman et al. 2010; Váradi 2020, equation 25)."""

from collections import Counter
from collections.abc import Callable, Sequence

MOST_TITLES = 100


def titles_match(words: Sequence[str], titles: Sequence[str], normaliser: Callable[[str], Sequence[str]]) -> int:
    """How many tokens of the first 100 titles equal a topic word, repeats included. A phrase counts as a whole.

    >>> titles_match(["ad", "spam"], ["ad after ad", "no spam"], str.split)
    3
    """
    terms = {tuple(word.replace("_", " ").split()) for word in words}
    sizes = {len(term) for term in terms}
    found: Counter[tuple[str, ...]] = Counter()
    for tokens in map(normaliser, titles[:MOST_TITLES]):
        for size in sizes:
            found.update(zip(*(tokens[start:] for start in range(size)), strict=False))
    return sum(found[term] for term in terms)

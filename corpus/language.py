"""Stop words, and the check that documents are in the language that they are cleaned as."""

from collections import Counter
from collections.abc import Sequence

import regex
import stopwordsiso

from topicbench.corpus.messages import InputError, notice
from topicbench.corpus.normalise import Normaliser, lemma_languages

# Function words only. The usual English lists also drop words that feedback is about: bill, call, help, system.
_ENGLISH = """
a about above across after again against all almost along already also although always am among an and another
any anybody anyone anything anyway anywhere are aren around as at be because been before being below beside
besides between both but by can cannot cant could couldn did didn didnt do does doesn doesnt doing don done dont
down during each either else enough etc even ever every everybody everyone everything few for from further get
had has have having he her here hers herself him himself his how however i if im in into is isn it its itself ive
just ll may me might mine more most much must my myself neither no nobody none nor not nothing now of off often
on once one only onto or other others otherwise our ours ourselves out over own per perhaps quite rather re really
same several shall she should since so some somebody someone something sometimes somewhere still such than that
the their theirs them themselves then there therefore these they this those though through thus to too toward
towards under unless until up upon us ve very via was wasn we were what whatever when whenever where whether which
while who whoever whom whose why will with within without wont would yet you your yours yourself
"""
_LIST_CODES = {"nb": "no", "nn": "no", "hbs": "hr"}
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]+")
_SAMPLE = 1_000
_ENOUGH_WORDS = 40
_KNOWN_SHARE = 0.7


def stop_words(language: str) -> set[str]:
    if language == "en":
        return set(_ENGLISH.split())
    return set(stopwordsiso.stopwords(_LIST_CODES.get(language, language)))


def is_noise(word: str) -> bool:
    """Numbers and lone letters, except in scripts where one character is a word."""
    return not any(map(str.isalpha, word)) or (len(word) == 1 and not _UNSPACED.match(word))


def check_language(texts: Sequence[str], normaliser: Normaliser, *, named: bool, place: str) -> None:
    """Refuse text that would be cleaned wrongly. A language that the user `named` gets only a notice."""
    sample = [text[:1000] for text in texts[:: max(1, len(texts) // _SAMPLE)]]
    words: Counter[str] = Counter()
    for chunk, count in Counter(" ".join(sample).split()).items():
        for word in normaliser.words(chunk):
            words[word] += count
    _check_spacing(words, named, place)
    language = normaliser.language
    if not stop_words(language):
        notice(f"{place}: there is no stop-word list for language {language!r}. Give one with --stop-words.")
    real = Counter({word: count for word, count in words.items() if not is_noise(word)})
    if language not in lemma_languages() or len(real) < _ENOUGH_WORDS:
        return
    known = sum(count for word, count in real.items() if normaliser.knows(word)) / real.total()
    if known >= _KNOWN_SHARE:
        return
    likely = max(sorted(stopwordsiso.langs()), key=lambda code: sum(real[word] for word in stop_words(code)))
    problem = f"{place}: the dictionary of language {language!r} knows only {known:.0%} of the words."
    if named:
        notice(problem)
    elif likely == language:
        raise InputError(f"{problem} Name their language with --language, also if it is {language}.")
    else:
        raise InputError(f"{problem} Name their language with --language; they may be {likely!r}.")


def _check_spacing(words: Counter[str], named: bool, place: str) -> None:
    runs = Counter({word: count for word, count in words.items() if _UNSPACED.match(word)})
    characters = sum(len(word) * count for word, count in runs.items())
    if characters * 2 <= sum(len(word) * count for word, count in words.items()):
        return
    han = sum(count for word, count in runs.items() if word[0] >= "\u3000") * 2 > runs.total()
    if not named or characters / runs.total() > (3.5 if han else 8):
        raise InputError(
            f"{place}: the text is in a script written without spaces (such as {next(iter(runs))[:12]!r}). "
            "Put spaces between its words with a segmenter, then give --language CODE --normalise none."
        )

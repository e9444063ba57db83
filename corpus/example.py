"""The bundled example: synthetic comments on an e-mail service, as awkward as real ones.

Topics differ greatly in size and share comments, paraphrases avoid the seed words, words are mistyped,
the common theme `recommend` has no seed set, and the seed set `finance` hardly occurs.
"""

import random
import re
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any

NAME = "synthetic-example"

# For each theme, its weight and its clauses. `{a|b}` is a choice.
_THEMES: dict[str, tuple[float, list[str]]] = {
    "usability": (22, [
        "{it is|very|really|so} {easy|simple|intuitive} to {use|navigate|set up|learn}",
        "{menus|settings|folders|buttons} are {confusing|complicated|easy to find|simple}",
        "{even my grandmother|any beginner|my father} {manages|figured it out} without {a manual|instructions}",
        "takes {too many|five|endless} {clicks|steps} to {find|reach} the {settings|folders}",
    ]),
    "ads": (16, [
        "{too many|far too many|annoying|huge} {ads|adverts|banners} {on the page|in the sidebar|everywhere|}",
        "the {advertising|advertisements} {flash|cover half the page|are annoying|distract me}",
        "stop {selling|pushing} me {shoes|insurance|sponsored offers} {on every page|in the sidebar}",
    ]),
    "spam": (12, [
        "{lots of|too much|hardly any|endless} {spam|junk} {gets through|in my inbox|every morning}",
        "the {spam|junk} filter {misses|catches|blocks} {phishing|scams|unwanted senders}",
        "{strangers|fake princes|unwanted senders} {promise me lottery prizes|flood my inbox} {daily|every morning}",
    ]),
    "speed": (9, [
        "{pages|messages|the inbox} {load|open} {slowly|fast|quickly}",
        "{so|terribly|painfully} slow {to load|to open|lately|since the update}",
        "I {wait|stare at the spinner for} {ages|minutes|forever} before it {opens|refreshes}",
    ]),
    "login": (8, [
        "{cannot|unable to} {login|sign in} {to my account|since Monday|with my password}",
        "the password {reset|recovery} {code|link} {never arrives|has expired|fails}",
        "{locked|kicked} out of my account {again|twice|for a week}",
    ]),
    "layout": (7, [
        "the new {layout|design|interface} {looks|is} {ugly|clean|modern|cluttered}",
        "{fonts|colours|icons} are {tiny|ugly|lovely} in the new {design|version|theme}",
        "bring back the {old|classic} {version|theme|look}",
    ]),
    "security": (5, [
        "my account was {hacked|breached} {last year|twice|recently}",
        "{worried|concerned|relaxed} about {privacy|security} and my personal data",
        "{somebody|a thief} {stole|leaked} my personal {data|details}",
    ]),
    "mobile": (5, [
        "the {app|mobile app} {crashes|syncs well|drains the battery} on my {phone|tablet|android}",
        "{notifications|alerts} {arrive late|never sync} on my {phone|iphone|tablet}",
    ]),
    "storage": (3, [
        "{plenty of|not enough|generous|unlimited} {storage|space} for {old messages|my archive|free}",
        "{mailbox|quota} is {full|at the limit} so I must delete old messages",
    ]),
    "attachments": (2.5, [
        "{attachments|files} {fail to|will not|easily} {upload|download|preview}",
        "cannot {attach|send} {large|big} {photos|pdf files|videos}",
    ]),
    "support": (2, [
        "{customer service|support|the helpdesk} {never replied|was helpful|ignored my ticket}",
        "no {human|real person} {answers|replies to} my {ticket|complaint}",
    ]),
    "finance": (0.1, ["I {check|follow} {stock prices|my portfolio} there"]),
    "recommend": (11, [
        "I {would|always|often|would not} recommend it to {friends|family|colleagues}",
        "{all my|most} {friends|colleagues} {already have|chose} {another provider|this provider}",
    ]),
}  # fmt: skip
_OPENERS = "{||||||Honestly |Well, |After ten years of e-mail, |To be fair |For work e-mail, |Good service but }"
_CLOSERS = "{.|.|.|!|||...| 👍|. Thanks|. Please fix it.}"
_JOINS = "{ and | but |, |. Also }"
_IDLE = ["ok", "no comment", "N/A", "👍", "", "nothing", "it is e-mail", "why do you ask"]
_LABELLED_SHARE = 1 / 3
_TYPO_RATE = 0.03


def example_codebook() -> Path:
    return Path(str(files("topicbench.seeds") / "example.csv"))


def example_documents(size: int = 3000, seed: int = 2020) -> Any:
    """A DataFrame of `id`, `text` and `labels`. A third of the rows are labelled."""
    import pandas as pd

    chance = random.Random(seed)
    rows = []
    for number in range(1, size + 1):
        text, themes = _comment(chance)
        labels = ("|".join(themes) or "(none)") if chance.random() < _LABELLED_SHARE else ""
        rows.append((str(number), text, labels))
    return pd.DataFrame(rows, columns=["id", "text", "labels"])


def _pick(options: Sequence[str], chance: random.Random) -> str:
    # Of Python's generator, only `random()` is promised to be the same in every version.
    return options[int(chance.random() * len(options))]


def _comment(chance: random.Random) -> tuple[str, list[str]]:
    if chance.random() < 0.04:
        return _pick(_IDLE, chance), []
    count = 1 + (chance.random() < 0.35) + (chance.random() < 0.1)
    themes = sorted(_THEMES, key=lambda theme: -(chance.random() ** (1 / _THEMES[theme][0])))[:count]
    template = _OPENERS + _JOINS.join(_pick(_THEMES[theme][1], chance) for theme in themes) + _CLOSERS
    text = re.sub(r"\{(.*?)\}", lambda choice: _pick(choice[1].split("|"), chance), template)
    text = re.sub(r"[a-z]{5,}", lambda word: _mistyped(word[0], chance), text)
    return text[0].upper() + text[1:], sorted(themes)


def _mistyped(word: str, chance: random.Random) -> str:
    if chance.random() >= _TYPO_RATE:
        return word
    at = 1 + int(chance.random() * (len(word) - 2))
    return word[:at] + word[at + 1] + word[at] + word[at + 2 :]

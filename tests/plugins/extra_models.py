"""Someone else's package, with models that misbehave on request."""

import os
import time
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from topicbench.adapters import Setting
from topicbench.adapters.keyword import Keyword


class Troubled(Keyword):
    settings = {"trouble": Setting("", "what goes wrong"), "unless": Setting("", "a file that cures it")}

    def fit(self, job):
        output = super().fit(job)
        trouble = "" if Path(job.settings["unless"]).is_file() else job.settings["trouble"]
        print("chatter on standard output")
        if trouble == "raise":
            raise RuntimeError("the library broke")
        if trouble == "abort":
            os.abort()
        if trouble == "hang":
            time.sleep(600)
        if trouble == "shape":
            return replace(output, word_weights=output.word_weights[1:])
        return replace(output, word_weights=output.word_weights * np.nan) if trouble == "nan" else output


class Missing(Keyword):
    packages = ("no-such-distribution",)


class Bare(Keyword):
    environment = "bare"

    def fit(self, job):
        assert not any(map(find_spec, ("pandas", "numba", "pydantic", "pytest"))), "the parent's packages are in sight"
        return super().fit(job)


class Echo:
    remote = False

    def __init__(self, argument):
        pass

    def titles(self, query):
        return [query]

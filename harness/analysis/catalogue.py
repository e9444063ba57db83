"""The scores by name: their headings, and which way is better."""

from typing import NamedTuple


class Metric(NamedTuple):
    heading: str
    direction: int = 1
    """1 if higher is better, -1 if lower is, 0 if neither."""
    decimals: int = 3


LABEL_METRICS = {
    "macro_f1": Metric("Macro-F1"),
    "micro_f1": Metric("Micro-F1"),
    "macro_ap": Metric("Macro-AP"),
    "size_error": Metric("Size error", -1),
    "onmi": Metric("Overl. NMI"),
    "nmi_s": Metric("Stoch. NMI"),
    "bcubed_precision": Metric("BCubed precision"),
    "bcubed_recall": Metric("BCubed recall"),
    "bcubed_f1": Metric("BCubed F1"),
}
COHERENCE_METRICS = {
    "npmi": Metric("NPMI"),
    "npmi_corpus": Metric("Corpus NPMI"),
    "c_npmi": Metric("c_npmi"),
    "c_uci": Metric("c_uci"),
    "c_v": Metric("c_v"),
    "u_mass": Metric("u_mass"),
    "gtm": Metric("GTM", decimals=1),
    "gtm_local": Metric("Local GTM", decimals=1),
    "coverage": Metric("Coverage", 0, 2),
}
TOP_5 = "_top5"
METRICS = {
    **LABEL_METRICS,
    **COHERENCE_METRICS,
    **{name + TOP_5: metric for name, metric in COHERENCE_METRICS.items()},
    "diversity": Metric("Diversity", decimals=2),
    "assigned": Metric("Assigned", 0, 2),
    "fit_seconds": Metric("Seconds", -1, 2),
}

"""One class per model behind one interface. See `base.Adapter`."""

from typing import TYPE_CHECKING

from topicbench.corpus.lazy import exports

if TYPE_CHECKING:
    from topicbench.adapters.base import Adapter, Job, Output, Tags
    from topicbench.adapters.settings import Setting

__all__ = ["Adapter", "Job", "Output", "Setting", "Tags"]
__getattr__ = exports(
    __name__, {"Adapter": "base", "Job": "base", "Output": "base", "Tags": "base", "Setting": "settings"}
)

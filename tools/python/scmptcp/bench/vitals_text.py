"""The samples of `vitals` as a table. It is apart because it must load where Mininet is not installed."""

from typing import Any

LEVELS = ("intents", "onosRules", "switchRules", "flows", "connections")
"""What must be exactly the same whenever the network is at rest."""

_TITLES = ("Heap, MB", "Threads", "Intents", "ONOS's rules", "Switches' rules", "Flows", "Connections")
HEADING = f"{'':<10}" + "  ".join(_TITLES)


def row(label: str, sample: dict[str, Any]) -> str:
    heap = sample["heapBytes"] and f"{sample['heapBytes'] / 1e6:.1f}"
    cells = (heap, sample["threads"], *(sample[level] for level in LEVELS))
    line = "  ".join(
        f"{'?' if cell is None else cell:>{len(title)}}" for cell, title in zip(cells, _TITLES, strict=True)
    )
    return "  ".join([f"{label:<10}{line}", *sample["errors"]])

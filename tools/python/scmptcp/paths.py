"""Where things are in the checkout."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
TOOLS = ROOT / "tools"
PYTHON = TOOLS / "python"
BUILD = ROOT / "build"

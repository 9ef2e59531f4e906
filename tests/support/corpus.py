"""The real files beside the checkout. Tests that need them skip where they are absent."""

from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[3] / "shared"
HWP = SHARED / "corpus" / "hwp" / "files"
OFFICE = SHARED / "corpus" / "office"

needs_corpus = pytest.mark.skipif(not HWP.is_dir(), reason="the corpus is not at ../shared/corpus")

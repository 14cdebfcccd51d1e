import os
import subprocess
import sys

import numpy as np
import pytest

from trimrank._core.rounding import steady_rounding


@pytest.mark.parametrize(
    ("found", "disabled"),
    [
        (["X86_V3", "X86_V4", "AVX512_ICL"], "X86_V4,AVX512_ICL"),
        (["AVX2", "AVX512F", "AVX512_SKX"], "AVX512F,AVX512_SKX"),
        (["X86_V3"], None),
        (["ASIMDHP"], None),
    ],
)
def test_only_a_processor_with_wide_vectors_is_held_back(monkeypatch, found, disabled):
    monkeypatch.setattr(np, "show_config", lambda mode: {"SIMD Extensions": {"found": found}})
    variables = steady_rounding()
    assert variables.get("NPY_DISABLE_CPU_FEATURES") == disabled
    assert ("OPENBLAS_CORETYPE" in variables) == bool(disabled)
    assert variables["OPENBLAS_NUM_THREADS"] == "1"


def test_a_job_finds_no_wide_vectors():
    show = "import numpy as n; print(n.show_config(mode='dicts')['SIMD Extensions'].get('found'))"
    command = [sys.executable, "-W", "error", "-c", show]
    found = subprocess.check_output(command, env=os.environ | steady_rounding(), text=True)
    assert "AVX512" not in found
    assert "X86_V4" not in found

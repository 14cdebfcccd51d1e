"""Environment variables under which NumPy and BLAS round alike on different machines."""

import numpy as np


def steady_rounding() -> dict[str, str]:
    """One thread, since threads sum in another order; and AVX2 on a processor that has AVX-512."""
    variables = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
    found = np.show_config(mode="dicts")["SIMD Extensions"].get("found", [])
    if wide := [name for name in found if name.startswith(("AVX512", "X86_V4"))]:
        variables |= {"OPENBLAS_CORETYPE": "Haswell", "NPY_DISABLE_CPU_FEATURES": ",".join(wide)}
    return variables

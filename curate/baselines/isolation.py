"""XGBoost runs in a process of its own, so that no other model depends on it.

On macOS it does not load without libomp, and it is reported to crash in a process that has loaded torch.
"""

from collections.abc import Callable
from typing import Any, TypeVar

from curate.schemas.errors import CurateError
from curate.text.language_files import carried

Returned = TypeVar("Returned")


def in_own_process(function: Callable[..., Returned], *arguments: Any) -> Returned:
    """joblib starts its workers without running the user's script again, as `multiprocessing` would."""
    from joblib import Parallel, cpu_count, delayed, parallel_config
    from joblib.externals.loky import BrokenProcessPool

    try:
        with parallel_config("loky", n_jobs=2, inner_max_num_threads=cpu_count(), max_nbytes=None):
            returned: Returned = Parallel()([delayed(carried(function))(*arguments)])[0]
    except BrokenProcessPool as error:
        raise CurateError(
            "XGBoost crashed. The runs of the other models are kept. Use a gboost model in its place."
        ) from error
    return returned


def require_xgboost() -> None:
    try:
        import xgboost  # noqa: F401
    except (ImportError, OSError, ValueError) as error:
        # XGBoostError, which reports a missing library, is a ValueError.
        cause = " ".join(str(error).split())[:200]
        raise CurateError(
            f"XGBoost does not load on this machine ({cause}). On macOS, run `brew install libomp`. "
            "No other model needs it, so you can also use a gboost model in its place."
        ) from error

"""Where a network runs, and in what precision."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import torch

from curate.schemas.errors import UsageError

Batch = TypeVar("Batch")
Result = TypeVar("Result")

DEVICE_VARIABLE = "CURATE_DEVICE"


def best_device() -> torch.device:
    """A CUDA GPU, else Apple's, else the CPU. The variable CURATE_DEVICE overrides the choice."""
    present = {
        "cuda": torch.cuda.is_available(),
        "mps": torch.backends.mps.is_available(),
        "cpu": True,
    }
    kinds = [kind for kind, found in present.items() if found]
    wanted = os.environ.get(DEVICE_VARIABLE, "").strip().lower() or kinds[0]
    if wanted not in kinds:
        raise UsageError(
            f"{DEVICE_VARIABLE} is {wanted!r}, but this machine has only: {', '.join(kinds)}. "
            "Name one of those. CUDA_VISIBLE_DEVICES chooses among several GPUs."
        )
    return torch.device(wanted)


def compute_dtype(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware has it. Emulated, it is slower than float32."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        # ATEN_CPU_CAPABILITY can keep torch from instructions that the processor has.
        uses_avx512 = device.type == "cpu" and torch.backends.cpu.get_cpu_capability() == "AVX512"
        native = uses_avx512 and torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if native else torch.float32


def suits_eight_bits(device: torch.device) -> bool:
    if device.type != "cpu" or torch.backends.cpu.get_cpu_capability() not in ("AVX2", "AVX512"):
        return False
    from numba.core import codegen, config

    # With NUMBA_CPU_NAME=generic, numba compiles without AVX2, and the kernel would abort the process.
    chosen = config.CPU_FEATURES  # type: ignore[attr-defined]
    return "+avx2" in (codegen.get_host_cpu_features() if chosen is None else chosen).split(",")


def one_a_core(predict: Callable[[Batch], Result], batches: Iterable[Batch]) -> Iterator[Result]:
    """Give each core whole batches, in place of a share of each operation."""
    cores = torch.get_num_threads()
    try:
        with ThreadPoolExecutor(cores, initializer=torch.set_num_threads, initargs=(1,)) as threads:
            yield from threads.map(torch.no_grad()(predict), batches)
    finally:
        torch.set_num_threads(cores)


def autocast(device: torch.device, dtype: torch.dtype) -> torch.autocast:
    """Matrix products in `dtype`, for a network whose weights are float32."""
    if dtype == torch.float32:
        return torch.autocast("cpu", enabled=False)
    return torch.autocast(device.type, dtype)

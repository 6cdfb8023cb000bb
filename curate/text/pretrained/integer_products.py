"""A matrix product of 8-bit integers for AVX2, which adds in 16 bits and still never overflows.

Libraries widen each pair of products to 32 bits. On AMD's Zen 3, oneDNN and FBGEMM so reach twice the speed
of float32, and this three times. It adds up a `GROUP` of inputs before it widens. Their sum fits, by the
Cauchy-Schwarz inequality, because both sides are rounded so that each group is a short enough vector.
"""

from itertools import product
from typing import Any

import numpy as np
from llvmlite import ir  # type: ignore[import-untyped]
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

Floats = NDArray[np.float32]

GROUP = 64
TILE_ROWS, TILE_COLUMNS = 6, 16
"""Their sums fill twelve of the sixteen registers."""
VECTORS = TILE_COLUMNS // 8
ROWS_IN_CACHE = 16 * TILE_ROWS
LARGEST_INPUT, LARGEST_WEIGHT = 127, 63
"""The instruction saturates if a pair of products does not fit in 16 bits."""
LONGEST_INPUTS, LONGEST_WEIGHTS = 262, 120
"""The Euclidean lengths of what is added together. With rounding, their product stays under 2**15."""
ZERO = 128
"""The instruction takes unsigned inputs, so this is added to each."""
TINY = 1e-30


def rounded_weights(weight: Floats) -> tuple[NDArray[np.int8], NDArray[np.int16], Floats]:
    """The levels in the order in which they are read, what each sum starts from, and each output's step."""
    padded = np.pad(weight, [(0, -len(weight) % TILE_COLUMNS), (0, -weight.shape[1] % GROUP)])
    shape = (len(padded) // TILE_COLUMNS, padded.shape[1] // GROUP)
    levels = np.empty((*shape, GROUP // 4, TILE_COLUMNS, 4), np.int8)
    starts = np.zeros((*shape, TILE_COLUMNS, 2), np.int16)
    return levels, starts, _round_weights(padded, levels, starts)


@njit(cache=True, nogil=True, fastmath=True)
def _round_weights(weight: Floats, levels: NDArray[np.int8], starts: NDArray[np.int16]) -> Floats:
    """Of each four inputs, the first two go into one 16-bit sum and the last two into another."""
    steps = np.empty(len(weight), np.float32)
    for output, row in enumerate(weight):
        panel, column = divmod(output, TILE_COLUMNS)
        lengths = np.zeros((len(row) // GROUP, 2), np.float32)
        largest = TINY
        for place, value in enumerate(row):
            lengths[place // GROUP, place // 2 % 2] += value * value
            largest = max(largest, abs(value))
        steps[output] = max(largest / LARGEST_WEIGHT, np.sqrt(lengths.max()) / LONGEST_WEIGHTS)
        for place, value in enumerate(row):
            level = np.int32(np.rint(value / steps[output]))
            levels[panel, place // GROUP, place % GROUP // 4, column, place % 4] = level
            # This takes ZERO out again. The sum may wrap around on the way, which does no harm.
            starts[panel, place // GROUP, column, place // 2 % 2] -= ZERO * level
    return steps


@njit(cache=True, nogil=True, fastmath=True)
def multiply(
    inputs: Floats,
    scales: Floats,
    weights: NDArray[np.int8],
    starts: NDArray[np.int16],
    weight_steps: Floats,
    bias: Floats,
    outputs: Floats,
) -> None:
    """Write `(inputs * scales) @ weight.T + bias`, given what `rounded_weights` made of the weight."""
    groups = weights.shape[1]
    levels = np.zeros((ROWS_IN_CACHE, groups * GROUP), np.uint8)
    scaled, steps = np.zeros(groups * GROUP, np.float32), np.empty(ROWS_IN_CACHE, np.float32)
    sums = np.empty((TILE_ROWS, TILE_COLUMNS), np.int32)
    for first in range(0, len(inputs), ROWS_IN_CACHE):
        rows = min(ROWS_IN_CACHE, len(inputs) - first)
        for row in range(rows):
            steps[row] = _round_inputs(inputs[first + row], scales, scaled, levels[row])
        for panel in range(len(weights)):
            left = panel * TILE_COLUMNS
            own_steps, own_bias = weight_steps[left:], bias[left : left + TILE_COLUMNS]
            for top in range(0, rows, TILE_ROWS):
                _tile(levels[top], weights[panel], starts[panel], sums, groups)
                for row in range(min(TILE_ROWS, rows - top)):
                    line, step = outputs[first + top + row, left:], steps[top + row]
                    for column in range(len(own_bias)):
                        total = np.float32(sums[row, column])
                        line[column] = total * step * own_steps[column] + own_bias[column]


@njit(cache=True, nogil=True, fastmath=True)
def _round_inputs(row: Floats, scales: Floats, values: Floats, levels: NDArray[np.uint8]) -> Any:
    largest, longest = np.int32(0), np.float32(0)
    for place in range(len(row)):
        values[place] = value = row[place] * scales[place]
        # Positive floats are in the order of their bits, and integers are compared eight at a time.
        largest = max(largest, np.float32(abs(value)).view(np.int32))
    for start in range(0, len(values), GROUP):
        group, squares = values[start : start + GROUP], np.float32(0)
        for place in range(len(group)):
            squares += group[place] * group[place]
        longest = max(longest, squares)
    step = max(np.int32(largest).view(np.float32) / LARGEST_INPUT, np.sqrt(longest) / LONGEST_INPUTS, TINY)
    factor = np.float32(1 / step)
    for place in range(len(values)):
        levels[place] = np.int32(values[place] * factor + np.float32(ZERO + 0.5))
    return step


def _type_tile(_: Any, levels: Any, weights: Any, starts: Any, sums: Any, groups: Any) -> Any:
    """Fill `sums` from one panel of weights and the `TILE_ROWS` rows that begin at `levels`."""
    return types.void(levels, weights, starts, sums, groups), _emit_tile


def _emit_tile(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
    index, quad = ir.IntType(64), ir.IntType(32)
    bytes_, shorts, ints = (ir.VectorType(ir.IntType(bits), 256 // bits) for bits in (8, 16, 32))
    levels, weights, starts, sums = (
        context.make_array(kind)(context, builder, array).data
        for kind, array in zip(signature.args[:4], arguments, strict=False)
    )
    groups, steps, cells = arguments[4], GROUP // 4, list(product(range(TILE_ROWS), range(VECTORS)))

    def affine(value: Any, factor: int, offset: Any) -> Any:
        return builder.add(builder.mul(value, index(factor)), offset)

    def address(array: Any, kind: Any, place: Any) -> Any:
        return builder.gep(builder.bitcast(array, kind.as_pointer()), [place])

    def load(array: Any, kind: Any, place: Any) -> Any:
        return builder.load(address(array, kind, place), align=1)

    def add_products(total: Any, instruction: str, one: Any, other: Any) -> None:
        kind = ir.FunctionType(total.allocated_type, [one.type, other.type])
        function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.x86.avx2.{instruction}")
        builder.store(builder.add(builder.load(total), builder.call(function, [one, other])), total)

    narrow = {cell: cgutils.alloca_once(builder, shorts) for cell in cells}
    wide = {cell: cgutils.alloca_once_value(builder, ints(None)) for cell in cells}
    with cgutils.for_range(builder, groups) as group:
        for row, vector in cells:
            builder.store(
                load(starts, shorts, affine(group.index, VECTORS, index(vector))), narrow[row, vector]
            )
        with cgutils.for_range(builder, index(steps)) as step:
            place = affine(group.index, steps, step.index)
            for row, vector in cells:
                four = load(levels, quad, affine(groups, row * steps, place))
                first = builder.insert_element(ints(None), four, quad(0))
                repeated = builder.shuffle_vector(first, first, ints(None))
                columns = load(weights, bytes_, affine(place, VECTORS, index(vector)))
                add_products(narrow[row, vector], "pmadd.ub.sw", builder.bitcast(repeated, bytes_), columns)
        for cell in cells:
            add_products(wide[cell], "pmadd.wd", builder.load(narrow[cell]), shorts(1))
    for place, cell in enumerate(cells):
        builder.store(builder.load(wide[cell]), address(sums, ints, index(place)), align=1)


_tile: Any = intrinsic(_type_tile)

"""The one generator and the one categorical draw.

The draw works on vectors of eight lanes and adds in a fixed order, without fused multiply-adds, so every
processor samples the same chain. `weigh` fills one `slot` (row) of a scratch array `sums` with the running sums
of the weights down each lane. `pick` then finds a lane for eight slots at once, and a column within each lane.
Arrays are C-contiguous; counts are int32 and all else is float32.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import accumulate
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from topicbench.models.compiled import inlined

LANES = 8


def padded(n_topics: int) -> int:
    """The length of a row: whole vectors, whose spare lanes have scale 0."""
    return -(-n_topics // LANES) * LANES


def fresh_key(rng: np.random.Generator) -> np.uint64:
    """The key of a new stream of `uniforms`."""
    return rng.integers(2**64, dtype=np.uint64)


@inlined
def uniforms(key: np.uint64, counter: int) -> tuple[np.float32, np.float32]:
    """Two independent numbers in [0, 1): SplitMix64 (Steele et al. 2014) at position `counter` of a stream."""
    bits = key + np.uint64(counter) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    bits ^= bits >> np.uint64(31)
    high, low = np.int32(bits >> np.uint64(40)), np.int32(bits & np.uint64(0xFFFFFF))
    return np.float32(high) * np.float32(2.0**-24), np.float32(low) * np.float32(2.0**-24)


@inlined
def pick(sums: np.ndarray, size: int, quantiles: np.ndarray, out: np.ndarray) -> None:
    """For each of the first `size` slots, the column at its quantile. Uses up `quantiles`.

    The arrays have room for whole vectors of slots. A column of weight 0 is never picked. The result is -1 on
    the rare occasion that rounding lands on no column.
    """
    for first in range(0, size, LANES):
        _find_lanes(sums, first, quantiles, out)
    for n in range(size):
        out[n] = _find_block(sums, n, out[n], quantiles[n])


_INDEX, _INT32, _REAL = cgutils.intp_t, ir.IntType(32), ir.FloatType()
_REALS, _INTEGERS = ir.VectorType(_REAL, LANES), ir.VectorType(_INT32, LANES)
_ZEROS = _REALS([0.0] * LANES)


@intrinsic
def weigh(
    _: Any,
    counts: Any,
    a: Any,
    b: Any,
    priors: Any,
    pa: Any,
    pb: Any,
    scale: Any,
    sums: Any,
    slot: Any,
    part: Any,
) -> Any:
    """Give topic k the weight `(counts[a, k] + priors[pa, k]) * (counts[b, k] + priors[pb, k]) * scale[k]`.

    `scale` and the slot may be several rows long, each a `part` with its own columns. Weigh them in order.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        counts, a, b, priors, pa, pb, scale, sums, slot, part = _unpacked(context, builder, signature, arguments)
        width = builder.extract_value(counts.shape, 1)
        sides = [
            [builder.gep(array.data, [builder.mul(row, width)]) for array, row in ((counts, row), (priors, prior))]
            for row, prior in ((a, pa), (b, pb))
        ]
        scales, out = (builder.gep(row, [builder.mul(part, width)]) for row in (scale.data, _row(builder, sums, slot)))
        running = cgutils.alloca_once_value(builder, _ZEROS)
        with builder.if_then(builder.icmp_unsigned(">", part, _INDEX(0))):
            builder.store(_load(builder, out, _INDEX(-1)), running)
        with _plain_loop(builder, builder.udiv(width, _INDEX(LANES))) as block:
            weights = _load(builder, scales, block)
            for count_row, prior_row in sides:
                count = builder.sitofp(_load(builder, count_row, block, _INTEGERS), _REALS)
                weights = builder.fmul(weights, builder.fadd(count, _load(builder, prior_row, block)))
            total = builder.fadd(builder.load(running), weights)
            builder.store(total, running)
            _store(builder, total, out, block)
        return context.get_dummy_value()

    row = types.intp
    return types.none(counts, row, row, priors, row, row, scale, sums, row, row), generate


@intrinsic
def _find_lanes(_: Any, sums: Any, first: Any, quantiles: Any, out: Any) -> Any:
    """For eight slots, put the lane of each quantile in `out`, and the weight left to spend there in its place."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        sums, first, quantiles, out = _unpacked(context, builder, signature, arguments)
        ends = [_row(builder, sums, builder.add(first, _INDEX(n + 1))) for n in range(LANES)]
        vectors = [_load(builder, end, _INDEX(-1)) for end in ends]
        for _round in range(3):  # a transpose: afterwards vector l holds lane l's total in each slot
            halves = [_INTEGERS([i // 2 + start + i % 2 * LANES for i in range(LANES)]) for start in (0, LANES // 2)]
            vectors = [builder.shuffle_vector(vectors[n], vectors[n + 4], half) for n in range(4) for half in halves]
        *through, total = accumulate(vectors, builder.fadd)
        quantiles, out = (builder.gep(array.data, [first]) for array in (quantiles, out))
        target = builder.fmul(_load(builder, quantiles, _INDEX(0)), total)
        lane, before = _INTEGERS([0] * LANES), _ZEROS
        for so_far in through:
            passed = builder.fcmp_ordered("<=", so_far, target)
            lane = builder.add(lane, builder.zext(passed, _INTEGERS))
            before = builder.select(passed, so_far, before)
        _store(builder, lane, out, _INDEX(0))
        _store(builder, builder.fsub(target, before), quantiles, _INDEX(0))
        return context.get_dummy_value()

    return types.none(sums, types.intp, quantiles, out), generate


@intrinsic
def _find_block(_: Any, sums: Any, slot: Any, lane: Any, left: Any) -> Any:
    """The column of the lane's first running sum that is past `left`, by a binary search without branches."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        sums, slot, lane, left = _unpacked(context, builder, signature, arguments)
        row, width = _row(builder, sums, slot), builder.extract_value(sums.shape, 1)
        blocks = builder.udiv(width, _INDEX(LANES))
        column, span = (cgutils.alloca_once_value(builder, start) for start in (lane, blocks))

        def passed(column: Any) -> Any:
            return builder.fcmp_ordered("<=", builder.load(builder.gep(row, [column])), left)

        with builder.if_then(builder.icmp_unsigned(">", blocks, _INDEX(1))):
            steps = builder.sub(_INDEX(_INDEX.width), builder.ctlz(builder.sub(blocks, _INDEX(1)), ir.IntType(1)(1)))
            with _plain_loop(builder, steps):
                half = builder.lshr(builder.load(span), _INDEX(1))
                middle = builder.add(builder.load(column), builder.mul(half, _INDEX(LANES)))
                chosen = builder.select(passed(builder.sub(middle, _INDEX(LANES))), middle, builder.load(column))
                chosen.set_metadata("unpredictable", builder.module.add_metadata([]))  # or LLVM makes it a branch
                builder.store(chosen, column)
                builder.store(builder.sub(builder.load(span), half), span)
        return builder.select(passed(builder.load(column)), _INDEX(-1), builder.load(column))

    return types.intp(sums, types.intp, types.intp, types.float32), generate


def _unpacked(context: Any, builder: Any, signature: Any, arguments: Any) -> list[Any]:
    return [
        context.make_array(kind)(context, builder, value) if isinstance(kind, types.Array) else value
        for kind, value in zip(signature.args, arguments, strict=True)
    ]


def _row(builder: Any, array: Any, row: Any) -> Any:
    return builder.gep(array.data, [builder.mul(row, builder.extract_value(array.shape, 1))])


def _load(builder: Any, row: Any, block: Any, kind: Any = _REALS) -> Any:
    return builder.load(builder.gep(builder.bitcast(row, kind.as_pointer()), [block]), align=4)


def _store(builder: Any, vector: Any, row: Any, block: Any) -> None:
    builder.store(vector, builder.gep(builder.bitcast(row, vector.type.as_pointer()), [block]), align=4)


@contextmanager
def _plain_loop(builder: Any, count: Any) -> Iterator[Any]:
    """A loop over `range(count)`, for count > 0, left as it is: unrolling it costs more than it saves."""
    before, body, after = builder.block, builder.append_basic_block(), builder.append_basic_block()
    builder.branch(body)
    builder.position_at_end(body)
    step = builder.phi(count.type)
    step.add_incoming(count.type(0), before)
    yield step
    following = builder.add(step, count.type(1))
    step.add_incoming(following, builder.block)
    branch = builder.cbranch(builder.icmp_unsigned("<", following, count), body, after)
    hint = builder.module.add_metadata(["llvm.loop.unroll.disable"])
    loop = builder.module.add_metadata([body.name, hint])
    loop.operands = (loop, hint)  # a loop's metadata must begin with itself
    branch.set_metadata("llvm.loop", loop)
    builder.position_at_end(after)

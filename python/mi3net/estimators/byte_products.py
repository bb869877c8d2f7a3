"""Matrix products of bytes, on the processor's integer dot-product instruction.

That instruction (``vpdpbusd``, of AVX-512 VNNI and AVX-VNNI) multiplies four unsigned bytes by four signed
ones and adds all four products to a 32-bit sum, in the time of one float32 multiplication. Compilers do not
find it in a matrix product, so the innermost loop is written here in LLVM's intermediate language.
Its sibling ``vpdpwssd`` does the same for two signed 16-bit numbers.

A *word* is the four bytes that meet in one such step. A *block* is ``ROWS`` by ``COLUMNS`` sums, which is as
many as stay in the processor's registers.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import intrinsic

from .intrinsics import address, length, load, store, unpacked

# Numba's target, not the hardware: NUMBA_CPU_NAME and NUMBA_CPU_FEATURES can narrow it. Numba keeps compiled
# code apart for each target, so the constants below may depend on it.
_FEATURES = cpu_target.target_context.codegen().magic_tuple()[2].split(",")
_WIDE = "+avx512vnni" in _FEATURES
HAS_INSTRUCTION = _WIDE or "+avxvnni" in _FEATURES

# Sums in a register, and registers across a block. AVX-512 has 32 registers and AVX-VNNI 16, of which
# the sums take 24 or 12 and the operands most of the rest.
_LANES, _VECTORS = (16, 4) if _WIDE else (8, 2)
ROWS, COLUMNS = 6, _LANES * _VECTORS

_WORD = ir.IntType(32)
_WORDS, _FLOATS = ir.VectorType(_WORD, _LANES), ir.VectorType(ir.FloatType(), _LANES)


def _add_dot_products(
    builder: ir.IRBuilder, sums: ir.Value, left: ir.Value, right: ir.Value, bits: int
) -> ir.Value:
    """To each lane of ``sums``, add the dot product of the ``bits``-bit numbers in that lane's two words."""
    if HAS_INSTRUCTION:
        signature = ir.FunctionType(_WORDS, [_WORDS] * 3)
        name = f"llvm.x86.avx512.{'vpdpbusd' if bits == 8 else 'vpdpwssd'}.{32 * _LANES}"
        return builder.call(
            cgutils.get_or_insert_function(builder.module, signature, name), [sums, left, right]
        )
    # The same in plain arithmetic. It is slower than float32, and lets any processor run the tests.
    shift_down = builder.lshr if bits == 8 else builder.ashr
    for shift in range(0, 32, bits):
        left_number, right_number = (
            shift_down(builder.shl(words, _WORDS([shift] * _LANES)), _WORDS([32 - bits] * _LANES))
            for words in (left, right)
        )
        sums = builder.add(sums, builder.mul(left_number, right_number))
    return sums


def _prefetch(builder: ir.IRBuilder, pointer: ir.Value) -> None:
    """Ask for a line of data in the first-level cache. An address past the end of an array does no harm."""
    signature = ir.FunctionType(ir.VoidType(), [pointer.type, _WORD, _WORD, _WORD])
    prefetch = builder.module.declare_intrinsic("llvm.prefetch", [pointer.type], signature)
    builder.call(prefetch, [pointer, _WORD(0), _WORD(3), _WORD(1)])


@intrinsic
def multiply_block(
    _: Any, left: Any, group: Any, right: Any, layer: Any, n_columns: Any, products: Any
) -> Any:
    """Multiply each entry of a block of float32 ``products`` by one sum of a matrix product of bytes.

    ``left[group, layer]`` is one matrix: ``ROWS`` rows of bytes from 0 to 255. ``right[layer]`` is the other,
    with bytes from 0 to 127: its row w holds word w of each column in turn. Only the first ``n_columns``
    columns are sure to be done. Both matrices may instead hold any int16, two to a word.
    """

    def generate(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> None:
        left, group, right, layer, n_columns, products = unpacked(context, builder, signature, arguments)
        number, bits = layer.type, left.kind.dtype.bitwidth
        per_word = 32 // bits

        def multiply(n_vectors: int) -> None:
            places = [(row, vector) for row in range(ROWS) for vector in range(n_vectors)]
            sums = {place: cgutils.alloca_once_value(builder, _WORDS(None)) for place in places}
            with cgutils.for_range(builder, length(right, 1)) as loop:
                first = builder.mul(loop.index, number(per_word))
                # Rows are too short for the processor to see in time that the next ones will be needed.
                ahead = builder.add(layer, number(2)), 0, builder.mul(first, number(ROWS))
                _prefetch(builder, address(left, ir.IntType(8), group, *ahead))
                vectors = [
                    load(right, _WORDS, layer, loop.index, per_word * _LANES * at) for at in range(n_vectors)
                ]
                for (row, vector), total in sums.items():
                    word = builder.insert_element(
                        _WORDS(None), load(left, _WORD, group, layer, row, first), _WORD(0)
                    )
                    in_every_lane = builder.shuffle_vector(word, word, _WORDS(None))
                    added = _add_dot_products(
                        builder, builder.load(total), in_every_lane, vectors[vector], bits
                    )
                    builder.store(added, total)
            for (row, vector), total in sums.items():
                entry, factors = (row, vector * _LANES), builder.sitofp(builder.load(total), _FLOATS)
                store(products, builder.fmul(load(products, _FLOATS, *entry), factors), *entry)

        # The sums stay in registers only if their number is fixed, so each width has a loop of its own.
        last_vector = builder.sdiv(builder.sub(n_columns, number(1)), number(_LANES))
        for vector in range(_VECTORS):
            with builder.if_then(builder.icmp_signed("==", last_vector, number(vector))):
                multiply(vector + 1)

    return types.void(left, types.intp, right, types.intp, types.intp, products), generate

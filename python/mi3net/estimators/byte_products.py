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


def _prefetch(builder: ir.IRBuilder, address: ir.Value) -> None:
    """Ask for a line of data in the first-level cache. An address past the end of an array does no harm."""
    signature = ir.FunctionType(ir.VoidType(), [address.type, _WORD, _WORD, _WORD])
    prefetch = builder.module.declare_intrinsic("llvm.prefetch", [address.type], signature)
    builder.call(prefetch, [address, _WORD(0), _WORD(3), _WORD(1)])


@intrinsic
def multiply_block(_: Any, left: Any, group: Any, right: Any, layer: Any, products: Any) -> Any:
    """Multiply each entry of a block of float32 ``products`` by one sum of a matrix product of bytes.

    In NumPy's terms, ``products *= left[group, layer] @ right[layer]``. All arrays are C-contiguous.
    ``left`` is groups by layers by ``ROWS`` by length, with bytes from 0 to 255. ``right`` is layers by
    length * ``COLUMNS``, with bytes from 0 to 127: the first word of each column, then the second, and so on.
    Both may instead hold any int16.
    """

    def generate(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> None:
        left, right, products = (
            context.make_array(signature.args[place])(context, builder, arguments[place])
            for place in (0, 2, 4)
        )
        group, layer = arguments[1], arguments[3]
        number, bits = layer.type, signature.args[0].dtype.bitwidth
        per_word = 32 // bits
        _, n_layers, _, length = cgutils.unpack_tuple(builder, left.shape)

        def address(start: ir.Value, offset: ir.Value, element: ir.Type) -> ir.Value:
            return builder.bitcast(builder.gep(start, [offset]), element.as_pointer())

        first_row = builder.mul(builder.add(builder.mul(group, n_layers), layer), number(ROWS))
        rows = [
            builder.gep(left.data, [builder.mul(builder.add(first_row, number(row)), length)])
            for row in range(ROWS)
        ]
        columns = builder.gep(right.data, [builder.mul(builder.mul(layer, length), number(COLUMNS))])
        sums = [cgutils.alloca_once_value(builder, _WORDS(None)) for _ in range(ROWS * _VECTORS)]
        with cgutils.for_range_slice(builder, number(0), length, number(per_word)) as (entry, _):
            words = builder.gep(columns, [builder.mul(entry, number(COLUMNS))])
            # The rows of a later layer are too short for the processor to see that they will be needed.
            ahead = builder.mul(builder.add(entry, builder.shl(length, number(1))), number(ROWS))
            _prefetch(builder, builder.gep(rows[0], [ahead]))
            vectors = [
                builder.load(address(words, number(per_word * _LANES * vector), _WORDS), align=1)
                for vector in range(_VECTORS)
            ]
            for row in range(ROWS):
                word = builder.insert_element(
                    _WORDS(None), builder.load(address(rows[row], entry, _WORD)), _WORD(0)
                )
                in_every_lane = builder.shuffle_vector(word, word, _WORDS(None))
                for total, vector in zip(sums[row * _VECTORS :], vectors, strict=False):
                    builder.store(
                        _add_dot_products(builder, builder.load(total), in_every_lane, vector, bits), total
                    )
        for place, total in enumerate(sums):
            entries = address(products.data, number(place * _LANES), _FLOATS)
            factors = builder.sitofp(builder.load(total), _FLOATS)
            builder.store(builder.fmul(builder.load(entries, align=4), factors), entries, align=4)

    return types.void(left, types.intp, right, types.intp, products), generate

"""Access to arrays from a Numba *intrinsic*, a function written in LLVM's intermediate language.

An intrinsic is given the types of its arguments, and returns its signature and a function that writes its
code. Nothing in that code checks bounds.
"""

from typing import Any, NamedTuple

from llvmlite import ir
from numba import types
from numba.core import cgutils


class Array(NamedTuple):
    """An array argument, while the code of an intrinsic is being written."""

    context: Any
    builder: ir.IRBuilder
    kind: types.Array
    fields: Any


def unpacked(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> list[Any]:
    """The arguments of an intrinsic, with each array as an ``Array``."""
    return [
        Array(context, builder, kind, context.make_array(kind)(context, builder, value))
        if isinstance(kind, types.Array)
        else value
        for kind, value in zip(signature.args, arguments, strict=True)
    ]


def address(array: Array, element: ir.Type, *index: ir.Value | int) -> ir.Value:
    """A pointer to an ``element``, such as a vector, that starts at one entry of the array."""
    places = [cgutils.intp_t(place) if isinstance(place, int) else place for place in index]
    return array.builder.bitcast(cgutils.get_item_pointer(*array, places), element.as_pointer())


def load(array: Array, element: ir.Type, *index: ir.Value | int) -> ir.Value:
    return array.builder.load(address(array, element, *index), align=1)


def store(array: Array, value: ir.Value, *index: ir.Value | int) -> None:
    array.builder.store(value, address(array, value.type, *index), align=1)


def length(array: Array, axis: int) -> ir.Value:
    return array.builder.extract_value(array.fields.shape, axis)

"""What vectorised loops need: aligned arrays, and powers and logarithms that make no call to the C library.

A floating-point number is a mantissa times a whole power of 2. So a short polynomial covers one octave, and
integer arithmetic on the exponent's bits does the rest.
"""

import math

import numpy as np

from .jit import jit_fast

_LN2 = math.log(2)
# Taylor coefficients of 2**x. On [-1/2, 1/2] they are good to 1e-7.
_POWER = tuple(np.float32(_LN2**k / math.factorial(k)) for k in range(7))
# A shorter polynomial, fitted to that range with an error of 4e-6, for results that are rounded to bytes.
_POWER_ROUGH = tuple(map(np.float32, (1, 0.6931247, 0.24023811, 0.05589932, 0.00959261)))
# A number of this size has no bits left for a fraction. Adding it rounds, with the result in the low bits.
_ROUNDER = np.float32(1.5 * 2**23)
_ROUNDER_BITS = _ROUNDER.view(np.int32)
# Powers stop falling here, far below the rounding of a kernel sum, which is at least 1. A product of three is
# then never a denormal number, which some processors are very slow with.
_LAST_EXPONENT = np.float32(40)
# log((1 + s) / (1 - s)) / s as a series in s**2, from the highest term down.
_LOG_32 = tuple(np.float32(2 / k) for k in (9, 7, 5, 3, 1))
_ROOT_HALF_BITS = np.float32(math.sqrt(0.5)).view(np.int32)
_CACHE_LINE = 64


def aligned_zeros(shape: tuple[int, ...], dtype: type) -> np.ndarray:
    """An array that starts on a cache line. A vector that straddles two lines takes twice as long to load."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.zeros(size + _CACHE_LINE, dtype=np.uint8)
    start = -memory.ctypes.data % _CACHE_LINE
    return memory[start : start + size].view(dtype).reshape(shape)


@jit_fast
def half_power_32(exponent: np.float32, rough: bool) -> np.float32:
    """2**-exponent, as 2**fraction * 2**whole. The exponent must not be negative."""
    exponent = min(exponent, _LAST_EXPONENT)
    bits = np.float32(_ROUNDER - exponent).view(np.int32)
    x = -(exponent + np.float32(np.int32(bits - _ROUNDER_BITS)))
    if rough:
        c = _POWER_ROUGH
        series = c[0] + x * (c[1] + x * (c[2] + x * (c[3] + x * c[4])))
    else:
        d = _POWER
        series = d[0] + x * (d[1] + x * (d[2] + x * (d[3] + x * (d[4] + x * (d[5] + x * d[6])))))
    return np.int32(np.float32(series).view(np.int32) + np.int32(bits << 23)).view(np.float32)


@jit_fast
def log_32(value: np.float32) -> np.float32:
    """The natural logarithm of a positive number. Zero gives a finite value.

    The value is m * 2**e with m between the roots of 1/2 and 2, and m is (1 + s) / (1 - s) for a small s.
    """
    bits = np.float32(value).view(np.int32)
    exponent = np.int32(np.int32(bits - _ROOT_HALF_BITS) >> 23)
    mantissa = np.int32(bits - (exponent << 23)).view(np.float32)
    ratio = (mantissa - np.float32(1)) / (mantissa + np.float32(1))
    c, square = _LOG_32, ratio * ratio
    series = (((c[0] * square + c[1]) * square + c[2]) * square + c[3]) * square + c[4]
    return series * ratio + np.float32(exponent) * np.float32(_LN2)

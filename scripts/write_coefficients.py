"""Fits the kernels' polynomials. It needs mpmath 1.4, which nothing else here does."""

import textwrap
from pathlib import Path

import mpmath as mp

mp.mp.dps = 100
KERNELS = Path(__file__).resolve().parent.parent / "kernels"
HEADER = (
    "Written by scripts/write_coefficients.py. A constant is a pair whose sum has twice the "
    "digits. A tail is a Chebyshev fit to what a function's first terms leave, highest power "
    "first. `turns` is the bits of 1 / 2 pi, after as many zeros as the type has bits of fraction."
)
# Each type's digits, bits, largest exponent and suffix.
TYPES = {"float": (24, 32, 127, "f"), "double": (53, 64, 1023, "")}

CONSTANTS = {
    "one": 1,
    "two_thirds": mp.mpf(2) / 3,
    "pi": mp.pi,
    "ln2": mp.ln2,
    "ln10": mp.ln10,
    "log2e": 1 / mp.ln2,
    "log10e": 1 / mp.ln10,
    "log10_2": mp.log10(2),
    "stirling": (mp.log(2 * mp.pi) - 1) / 2,
}


def of_square(function):
    return lambda z: function(mp.sqrt(z + mp.mpf(10) ** -25))  # where it is not 0 / 0


def erfcx_part(t):
    x = 3 * (1 + t) / (1 - t)
    return (mp.exp(x * x) * mp.erfc(x) * (x + 0.5) - 0.5) * (x + 3) / x


def stirling_part(inverse):
    z = 1 / inverse
    return z * (mp.loggamma(z) - (z - 0.5) * (mp.log(z) - 1) - CONSTANTS["stirling"])


# What each polynomial stands for, its interval, and its terms for float and for double.
POLYNOMIALS = {
    "exp": (lambda r: (mp.expm1(r) - r) / r**2, (-0.347, 0.3471), 6, 11),
    "log": (of_square(lambda s: (2 * mp.atanh(s) - 2 * s) / s**3), (0, 0.0295), 3, 7),
    "pow": (
        of_square(lambda s: (2 * (mp.atanh(s) - s) / s**3 - 2 * mp.mpf(1) / 3) / s**2),
        (0, 0.0295),
        3,
        8,
    ),
    "sin": (of_square(lambda r: (mp.sin(r) - r) / r**3), (0, 1), 4, 7),
    "cos": (of_square(lambda r: (mp.cos(r) - 1 + r**2 / 2) / r**4), (0, 1), 4, 7),
    "asin": (of_square(lambda s: (mp.asin(s) - s) / s**3), (0, 0.25), 6, 13),
    "atan": (of_square(lambda t: (mp.atan(t) - t) / t**3), (0, 1), 9, 21),
    "erf": (of_square(lambda x: mp.erf(x) / x - 1), (0, 1), 7, 13),
    "erfcx": (erfcx_part, (-0.999999999, 0.999999), 12, 26),
    "stirling": (of_square(stirling_part), (0, 1 / 64), 0, 7),
    "lgamma1": (lambda t: mp.loggamma(1 + t) / t, (-0.125, 0.1251), 0, 14),
    "lgamma2": (lambda t: mp.loggamma(2 + t) / t, (-0.125, 0.1251), 0, 11),
}


def literal(value, kind):
    """The nearest number of that type, and its spelling."""
    digits, _, _, suffix = TYPES[kind]
    with mp.workprec(digits):
        rounded = +mp.mpf(value)
    fraction, exponent = float(rounded).hex().split("p")
    return rounded, f"{fraction.rstrip('0').rstrip('.')}p{int(exponent)}{suffix}"


def tables(kind):
    _, bits, largest, _ = TYPES[kind]
    for name, value in CONSTANTS.items():
        high, spelling = literal(value, kind)
        yield kind, name, [spelling, literal(value - high, kind)[1]]
    for name, (function, interval, *terms) in POLYNOMIALS.items():
        if count := terms[kind == "double"]:
            fit = mp.chebyfit(function, interval, count, asc=True)
            yield kind, f"{name}_tail", [literal(each, kind)[1] for each in reversed(fit)]
    count = largest // bits + 4
    with mp.workprec(bits * (count + 1)):
        turns = int(mp.ldexp(1 / (2 * mp.pi), bits * count - (TYPES[kind][0] - 1)))
    words = [turns >> bits * n & (2**bits - 1) for n in reversed(range(count))]
    yield "uint" if bits == 32 else "ulong", "turns", [f"{word:#x}" for word in words]


def cpu_math_lines():
    lines = textwrap.wrap(HEADER, 100, initial_indent="// ", subsequent_indent="// ")
    for kind in TYPES:
        lines += ["", "#if CLARRAY_FP64"] if kind == "double" else [""]
        for element, name, values in tables(kind):
            table = (
                f"static __constant {element} clarray_{kind}_{name}[] = {{{', '.join(values)}}};"
            )
            lines += textwrap.wrap(table, 100, subsequent_indent="    ", break_on_hyphens=False)
    return [*lines, "#endif"]


def erfinv_ratio(w):
    """erfinv(y) / y, where w = -log(1 - y^2)."""
    y = mp.sqrt(-mp.expm1(-w))
    log_complement = -w - mp.log1p(y)
    return mp.findroot(lambda x: mp.log(mp.erfc(x)) - log_complement, mp.sqrt(w)) / y


def erfinv_lines():
    fits = {
        "near": ("w - 2.5, for w up to 5", lambda t: erfinv_ratio(t + 2.5), 2.5, 11),
        "far": (
            "1 / sqrt(w) - 0.25, beyond that and divided by sqrt(w)",
            lambda t: erfinv_ratio((t + 0.25) ** -2) * (t + 0.25),
            0.214,
            13,
        ),
    }
    lines = [
        "// Written by scripts/write_coefficients.py. Chebyshev fits to erfinv(y) / y, as good as",
        "// a float, where w = -log(1 - y^2).",
    ]
    for name, (variable, function, reach, count) in fits.items():
        fit = mp.chebyfit(function, (-reach, reach), count, asc=True)
        first, *rest = [literal(each, "float")[1] for each in reversed(fit)]
        lines += ["", f"// t = {variable}.", "CLARRAY_INLINE_ON_CPU"]
        lines += [f"float CLARRAY_OF(user_erfinv_{name})(float t) {{", f"  float sum = {first};"]
        lines += [*(f"  sum = sum * t + {each};" for each in rest), "  return sum;", "}"]
    return lines


def main():
    (KERNELS / "cpu_math/coefficients.cl").write_text("\n".join([*cpu_math_lines(), ""]))
    (KERNELS / "dialect/erfinv_fit.cl").write_text("\n".join([*erfinv_lines(), ""]))


if __name__ == "__main__":
    main()

"""Random C++ functions that have one meaning, for test_user_kernel_against_cpp.py.

The generator knows only whether an expression is an integer or a float, and leaves its exact type
to the compilers. That is enough to keep clear of what C++ leaves undefined, but for signed
overflow, which both sides wrap.
"""

import random

INTEGERS = ["bool", "signed char", "unsigned char", "short", "unsigned short", "int", "unsigned"]
INTEGERS += ["long long", "unsigned long long"]
TESTS = ["<", "<=", "==", "!=", ">", "&&", "||"]
FLOATS = ["float", "double"]
INTEGER_LITERALS = [
    "0",
    "1",
    "3",
    "-7",
    "'a'",
    "true",
    "255u",
    "0x7fff",
    "0xfffffff0",
    "5ll",
    "kTwo",
]
INTEGER_LITERALS += ["2147483648", "0x8000000000000000", "017", "sizeof(Mixed)"]
FLOAT_LITERALS = ["0.1f", "0.1", "2.5f", "-3.", "1e3f", "0x1.8p1", "16777217.0"]

DECLARATIONS = """
enum Small { kOne = 1, kTwo };
template <class U> U tame(U v) { return v > 0 && v < 100 ? v : U(1); }
template <class U> U same(U v) { return v; }
template <class U, class V> auto blend(const U& u, V v) -> decltype(u + v) { return u - v; }
template <int N, class U> U times(U v) { return v * N; }
template <class U> void bump(U& target, U by = 1) { target = target + by; }
template <class U> U& either(bool first, U& a, U& b) { return first ? a : b; }
int rank(int) { return 1; }
int rank(unsigned) { return 2; }
int rank(long long) { return 3; }
int rank(long) { return 3; }
int rank(unsigned long long) { return 4; }
int rank(unsigned long) { return 4; }
int rank(float) { return 5; }
int rank(double) { return 6; }
int rank(bool) { return 7; }
int rank(unsigned char) { return 8; }
struct Mixed { signed char c; double d; short s[3]; struct { float f; unsigned u; } inner; };
template <class U> struct Pair {
  U a, b;
  Pair(U both = 2) : a(both), b(a + 1) {}
  template <class V> Pair(const Pair<V>& other) : a(tame(other.b)), b(tame(other.a)) {}
  Pair& operator+=(const Pair& other) { a = a + other.b; b = b - other.a; return *this; }
  U& operator[](int k) { return k & 1 ? b : a; }
  auto spread() const { return a - b; }
};
template <class U> Pair<U> operator+(Pair<U> a, const Pair<U>& b) { return a += b; }
template <class U> void put(long long* whole, double* real, U v) {
  whole[1] = rank(v) * 100 + sizeof(v);
  if (U(0.5) == 0) whole[0] = v; else *real = v;
}
"""

# Each function takes these. `memory` is a struct of its own in an array.
PARAMETERS = "long long* whole, double* real, const long long* bits, Mixed* memory"


class Program:
    """One function. With `waits`, its statements include barriers."""

    def __init__(self, seed, waits=False):
        self.random = random.Random(seed)
        self.waits = waits
        self.places = {False: [], True: []}  # by whether they are floats
        self.pairs = []
        self.names = 0

    def name(self):
        self.names += 1
        return f"v{self.names}"

    def type(self, is_float):
        return self.random.choice(FLOATS if is_float else INTEGERS)

    def any(self, depth):
        return self.value(self.random.random() < 0.4, depth)

    def source(self, is_float, depth):
        """A value that converts to any type of that kind."""
        if is_float:
            return self.any(depth)
        return (
            self.value(False, depth) if self.random.random() < 0.7 else f"tame({self.any(depth)})"
        )

    def value(self, is_float, depth):
        choose = self.random.choice
        if depth <= 0:
            literals = FLOAT_LITERALS if is_float else INTEGER_LITERALS
            return (
                choose(self.places[is_float])
                if self.random.random() < 0.8
                else f"(+{choose(literals)})"
            )

        def own():
            return self.value(is_float, depth - self.random.randint(1, 2))

        def other():
            return self.any(depth - 1) if is_float else own()

        def anything():
            return self.any(depth - 2)

        kind = self.type(is_float)
        forms = [
            lambda: f"({own()} {choose('+-*')} {other()})",
            lambda: f"({other()} {choose('+-*')} {own()})",
            lambda: f"({choose('+-')}{own()})",
            lambda: f"({anything()} ? {own()} : {other()})",
            lambda: f"(({kind}){self.source(is_float, depth - 1)})",
            lambda: f"static_cast<{kind}>({self.source(is_float, depth - 1)})",
            lambda: f"same<{kind}>({self.source(is_float, depth - 1)})",
            lambda: f"blend({other()}, {own()})",
            lambda: f"times<{choose([-2, 3])}>({own()})",
            lambda: f"(Pair<{kind}>({self.source(is_float, 0)}) += {choose(self.pairs)}).spread()",
        ]
        if is_float:
            forms += [
                lambda: f"({choose(['fabs', 'floor', 'rint'])}((double){own()}) / tame({other()}))"
            ]
        else:
            forms += [
                lambda: f"({own()} {choose('&|^')} {own()})",
                lambda: f"({own()} {choose('/%')} (({own()} & 127) + 1))",
                lambda: f"({own()} {choose('/%')} -(({own()} & 15) + 2))",
                lambda: f"({own()} {choose(['<<', '>>'])} ({own()} & 31))",
                lambda: f"({anything()} {choose(TESTS)} {anything()})",
                lambda: f"({choose('~!')}{own()})",
                lambda: f"{choose(['rank', 'sizeof'])}({anything()})",
            ]
        return choose(forms)()

    def declaration(self):
        is_float = self.random.random() < 0.4
        kind, name = self.type(is_float), self.name()
        value = self.source(is_float, 2)
        index = f"[{self.value(False, 0)} & 1]"
        text, place = self.random.choice(
            [
                (f"{kind} {name} = {value};", name),
                (f"auto {name} = {self.value(is_float, 2)};", name),
                (f"auto& {name} = {self.random.choice(self.places[is_float])};", name),
                (f"auto* {name} = &{self.random.choice(self.places[is_float])};", f"(*{name})"),
                (f"{kind} {name}[2] = {{({kind}){value}}};", name + index),
                (f"Pair<{kind}> {name} = {self.random.choice(self.pairs)};", name + index),
            ]
        )
        self.places[is_float].append(place)
        if text.startswith("Pair"):
            self.pairs.append(name)
        return text

    def block(self, depth, in_loop):
        places, pairs = {k: list(v) for k, v in self.places.items()}, list(self.pairs)
        text = " ".join(self.statement(depth, in_loop) for _ in range(self.random.randint(1, 3)))
        self.places, self.pairs = places, pairs
        return f"{{ {text} }}"

    def statement(self, depth, in_loop=False):
        choose = self.random.choice
        is_float = self.random.random() < 0.4
        place = choose(self.places[is_float])
        pair = choose(self.pairs)
        operators = "+-*" if is_float else "+-*&|^"
        forms = [
            self.declaration,
            lambda: f"{place} = {self.source(is_float, 3)};",
            lambda: f"{place} {choose(operators)}= {self.value(is_float, 2)};",
            lambda: f"bump({place});",
            lambda: f"either({self.any(1)}, {pair}.a, {pair}[1]) = tame({self.any(1)});",
            lambda: f"{pair} = {pair} + decltype({pair})({choose(self.pairs)});",
            lambda: choose(
                ["mixed = *memory;", "*memory = mixed;", "memory->inner = mixed.inner;"]
            ),
        ]
        if in_loop:
            forms += [lambda: f"if ({self.value(False, 1)} & 2) {choose(['break', 'continue'])};"]
        if self.waits:
            forms += [lambda: "__syncthreads();"] * 3
            forms += [
                lambda: (
                    f"if (!({self.value(False, 1)} & 6)) return put(whole, real, {self.any(1)});"
                )
            ]
        if depth > 0:
            k = self.name()
            turns = f"int({self.value(False, 0)} & 3)"
            forms += [
                lambda: (
                    f"if ({self.value(False, 1)} & 1) {self.block(depth - 1, in_loop)} "
                    f"else {self.block(depth - 1, in_loop)}"
                ),
                lambda: f"for (int {k} = {turns}; {k} > 0; --{k}) {self.block(depth - 1, True)}",
                lambda: (
                    f"{{ int {k} = {turns}; do {self.block(depth - 1, True)} while ({k}-- > 0); }}"
                ),
            ] * (1 + self.waits)
            if not self.waits:
                forms += [
                    lambda: (
                        f"switch ({turns}) {{ case 0: {self.block(0, in_loop)} "
                        f"case 2: {self.block(0, in_loop)} break; "
                        f"default: {self.block(0, in_loop)} }}"
                    )
                ]
        return choose(forms)()

    def function(self, name, statements):
        """It stores one value, and the rank and size of its type."""
        lines = ["Mixed mixed = {1, 2.5, {3}};", "Pair<int> pair(bits[0]);"]
        self.pairs = ["pair"]
        for n, kind in enumerate(INTEGERS + FLOATS):
            is_float = kind in FLOATS
            self.places[is_float].append(self.name())
            value = f"bits[{n}] % 4000 / 16.5" if is_float else f"bits[{n}]"
            lines.append(f"{kind} {self.places[is_float][-1]} = {value};")
        if statements:
            for owner in ("mixed.", "memory->"):
                self.places[False] += [owner + field for field in ("c", "s[2]", "inner.u")]
                self.places[True] += [owner + field for field in ("d", "inner.f")]
        lines += [self.statement(2) for _ in range(statements)]
        if statements:  # so that every change shows
            lines += [f"whole[2] = whole[2] * 31 + {place};" for place in self.places[False]]
            lines += [f"real[1] = real[1] / 2 + {place};" for place in self.places[True]]
        lines.append(f"put(whole, real, {self.any(5)});")
        return f"void {name}({PARAMETERS}) {{\n  " + "\n  ".join(lines) + "\n}\n"

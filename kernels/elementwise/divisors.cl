// Greatest common divisors and least common multiples of integers' sizes. They wrap on overflow.

U LOCAL(size)(T a) { return a < 0 ? 0 - (U)a : (U)a; }

U LOCAL(gcd)(T a, T b) {
  U divisor = LOCAL(size)(a);
  for (U rest = LOCAL(size)(b); rest != 0;) {
    const U next = divisor % rest;
    divisor = rest;
    rest = next;
  }
  return divisor;
}

U LOCAL(lcm)(T a, T b) { return LOCAL(size)(a) / max(LOCAL(gcd)(a, b), (U)1) * LOCAL(size)(b); }

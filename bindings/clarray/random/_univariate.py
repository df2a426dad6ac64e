"""The distributions that RandomState and Generator have in common."""

from typing import Any, ClassVar

import numpy
from numpy.typing import DTypeLike

from clarray._core import ndarray
from clarray._routines.conversion import asarray
from clarray.random import _multivariate
from clarray.random._arguments import Size, bound, is_typed_bound, lengths, parameter


class Distributions:
    """Parameters broadcast against each other, and to `size` if there is one."""

    _state: Any  # the compiled module's RandomState

    # Those that wait for the device, so that a bad element of an array raises at once.
    _WAITING: ClassVar[frozenset[str]] = frozenset()

    def _draw(self, name: str, parameters: tuple[Any, ...], size: Size, dtype: DTypeLike) -> Any:
        return self._state.sample(name, parameters, size, dtype, name in self._WAITING)

    def _integers(self, low: Any, high: Any, size: Size, dtype: DTypeLike, endpoint: bool) -> Any:
        if high is None:
            low, high = 0, low
        low = asarray(low) if is_typed_bound(low) else bound(low)
        if is_typed_bound(high):
            return self._state.integers(low, asarray(high), size, dtype, endpoint)
        return self._state.integers(low, bound(high, not endpoint), size, dtype, True)

    def bytes(self, length: int) -> bytes:
        """Random bytes, which are read from the device."""
        if length < 0:
            raise ValueError(f"bytes: the length cannot be negative, but is {length}")
        words = self._integers(2**64, None, -(-length // 8), numpy.uint64, False)
        return bytes(words.tobytes()[:length])

    def uniform(
        self, low: Any = 0.0, high: Any = 1.0, size: Size = None, dtype: DTypeLike = float
    ) -> Any:
        """Numbers spread evenly from `low` to `high`."""
        return self._state.uniform(parameter(low), parameter(high), size, dtype)

    def normal(
        self, loc: Any = 0.0, scale: Any = 1.0, size: Size = None, dtype: DTypeLike = float
    ) -> Any:
        """Gaussian numbers, with a mean of `loc` and a standard deviation of `scale`."""
        return self._state.normal(parameter(loc), parameter(scale), size, dtype)

    def dirichlet(self, alpha: Any, size: Size = None, dtype: DTypeLike = float) -> Any:
        """Samples that add up to one along the last axis of `alpha`."""
        if not isinstance(alpha, ndarray) and not numpy.all(numpy.greater(alpha, 0)):
            raise ValueError(f"dirichlet: alpha must be positive, not {alpha}")
        return self._state.dirichlet(asarray(alpha), lengths(size), dtype)

    def multinomial(self, n: Any, pvals: Any, size: Size = None) -> Any:
        """How often each outcome along the last axis of `pvals` occurs in `n` trials.

        The last has the chance that is left.
        """
        return _multivariate.multinomial(self._state, n, pvals, size)

    def beta(self, a: Any, b: Any, size: Size = None, dtype: DTypeLike = float) -> Any:
        """Numbers from 0 to 1, with a density in proportion to `x**(a - 1) * (1 - x)**(b - 1)`."""
        return self._draw("beta", (a, b), size, dtype)

    def binomial(self, n: Any, p: Any, size: Size = None, dtype: DTypeLike = int) -> Any:
        """The successes in `n` trials that each succeed with probability `p`."""
        return self._draw("binomial", (n, p), size, dtype)

    def chisquare(self, df: Any, size: Size = None, dtype: DTypeLike = float) -> Any:
        """Sums of the squares of `df` standard normal numbers."""
        return self._draw("chisquare", (df,), size, dtype)

    def exponential(self, scale: Any = 1.0, size: Size = None, dtype: DTypeLike = float) -> Any:
        """Waiting times with a mean of `scale`."""
        return self._draw("exponential", (scale,), size, dtype)

    def f(self, dfnum: Any, dfden: Any, size: Size = None, dtype: DTypeLike = float) -> Any:
        """Fisher's ratios of two chi-square numbers, each divided by its degrees of freedom."""
        return self._draw("f", (dfnum, dfden), size, dtype)

    def gamma(
        self, shape: Any, scale: Any = 1.0, size: Size = None, dtype: DTypeLike = float
    ) -> Any:
        """Positive numbers with a density in proportion to `x**(shape - 1) * exp(-x / scale)`."""
        return self._draw("gamma", (shape, scale), size, dtype)

    def geometric(self, p: Any, size: Size = None, dtype: DTypeLike = int) -> Any:
        """The trials up to the first success, if each succeeds with probability `p`."""
        return self._draw("geometric", (p,), size, dtype)

    def gumbel(
        self, loc: Any = 0.0, scale: Any = 1.0, size: Size = None, dtype: DTypeLike = float
    ) -> Any:
        """Gumbel's extreme values, with their mode at `loc`."""
        return self._draw("gumbel", (loc, scale), size, dtype)

    def hypergeometric(
        self, ngood: Any, nbad: Any, nsample: Any, size: Size = None, dtype: DTypeLike = int
    ) -> Any:
        """The good items among `nsample` that are drawn without replacement."""
        return self._draw("hypergeometric", (ngood, nbad, nsample), size, dtype)

    def laplace(
        self, loc: Any = 0.0, scale: Any = 1.0, size: Size = None, dtype: DTypeLike = float
    ) -> Any:
        """Numbers whose density falls exponentially on both sides of `loc`."""
        return self._draw("laplace", (loc, scale), size, dtype)

    def logistic(
        self, loc: Any = 0.0, scale: Any = 1.0, size: Size = None, dtype: DTypeLike = float
    ) -> Any:
        """Numbers whose cumulative distribution is a logistic curve around `loc`."""
        return self._draw("logistic", (loc, scale), size, dtype)

    def lognormal(
        self, mean: Any = 0.0, sigma: Any = 1.0, size: Size = None, dtype: DTypeLike = float
    ) -> Any:
        """Numbers whose logarithms are normal, with this mean and standard deviation."""
        return self._draw("lognormal", (mean, sigma), size, dtype)

    def logseries(self, p: Any, size: Size = None, dtype: DTypeLike = int) -> Any:
        """Counts from 1, where `k` has a probability in proportion to `p**k / k`."""
        return self._draw("logseries", (p,), size, dtype)

    def negative_binomial(self, n: Any, p: Any, size: Size = None, dtype: DTypeLike = int) -> Any:
        """The failures before `n` successes, if each trial succeeds with probability `p`."""
        return self._draw("negative_binomial", (n, p), size, dtype)

    def noncentral_chisquare(
        self, df: Any, nonc: Any, size: Size = None, dtype: DTypeLike = float
    ) -> Any:
        """Sums of the squares of `df` unit normal numbers, whose squared means add up to `nonc`."""
        return self._draw("noncentral_chisquare", (df, nonc), size, dtype)

    def noncentral_f(
        self, dfnum: Any, dfden: Any, nonc: Any, size: Size = None, dtype: DTypeLike = float
    ) -> Any:
        """As `f`, with a noncentral chi-square number above the line."""
        return self._draw("noncentral_f", (dfnum, dfden, nonc), size, dtype)

    def pareto(self, a: Any, size: Size = None, dtype: DTypeLike = float) -> Any:
        """Lomax's numbers: Pareto's of shape `a`, less one."""
        return self._draw("pareto", (a,), size, dtype)

    def poisson(self, lam: Any = 1.0, size: Size = None, dtype: DTypeLike = int) -> Any:
        """Counts of independent events, with a mean of `lam`."""
        return self._draw("poisson", (lam,), size, dtype)

    def power(self, a: Any, size: Size = None, dtype: DTypeLike = float) -> Any:
        """Numbers from 0 to 1, with a density of `a * x**(a - 1)`."""
        return self._draw("power", (a,), size, dtype)

    def rayleigh(self, scale: Any = 1.0, size: Size = None, dtype: DTypeLike = float) -> Any:
        """The lengths of pairs of normal numbers with a standard deviation of `scale`."""
        return self._draw("rayleigh", (scale,), size, dtype)

    def standard_cauchy(self, size: Size = None, dtype: DTypeLike = float) -> Any:
        """Cauchy's numbers, with their median at 0 and their quartiles at -1 and 1."""
        return self._draw("standard_cauchy", (), size, dtype)

    def standard_exponential(self, size: Size = None, dtype: DTypeLike = float) -> Any:
        """Waiting times with a mean of 1."""
        return self._draw("standard_exponential", (), size, dtype)

    def standard_gamma(self, shape: Any, size: Size = None, dtype: DTypeLike = float) -> Any:
        """As `gamma`, with a scale of 1."""
        return self._draw("standard_gamma", (shape,), size, dtype)

    def standard_t(self, df: Any, size: Size = None, dtype: DTypeLike = float) -> Any:
        """Student's numbers, with `df` degrees of freedom."""
        return self._draw("standard_t", (df,), size, dtype)

    def triangular(
        self, left: Any, mode: Any, right: Any, size: Size = None, dtype: DTypeLike = float
    ) -> Any:
        """Numbers whose density rises in a line from `left` to `mode`, and falls to `right`."""
        return self._draw("triangular", (left, mode, right), size, dtype)

    def vonmises(self, mu: Any, kappa: Any, size: Size = None, dtype: DTypeLike = float) -> Any:
        """Angles from -pi to pi, which gather around `mu` as `kappa` grows."""
        return self._draw("vonmises", (mu, kappa), size, dtype)

    def wald(self, mean: Any, scale: Any, size: Size = None, dtype: DTypeLike = float) -> Any:
        """Inverse Gaussian numbers, with a variance of `mean**3 / scale`."""
        return self._draw("wald", (mean, scale), size, dtype)

    def weibull(self, a: Any, size: Size = None, dtype: DTypeLike = float) -> Any:
        """Standard exponential numbers to the power `1 / a`."""
        return self._draw("weibull", (a,), size, dtype)

    def zipf(self, a: Any, size: Size = None, dtype: DTypeLike = int) -> Any:
        """Counts from 1, where `k` has a probability in proportion to `k**-a`."""
        return self._draw("zipf", (a,), size, dtype)

"""Random numbers, made on the device by Philox4x32-10.

A seed gives the same bits on every run. They are not the numbers that NumPy or CuPy would give.
"""

from numpy.random import SeedSequence as SeedSequence

from clarray.random._bits import BitGenerator as BitGenerator
from clarray.random._bits import Philox4x3210 as Philox4x3210
from clarray.random._legacy import RandomState as RandomState
from clarray.random._legacy import get_random_state as get_random_state
from clarray.random._legacy import on_shared_state as _shared
from clarray.random._legacy import reset_states as reset_states
from clarray.random._legacy import set_random_state as set_random_state
from clarray.random._rng import Generator as Generator
from clarray.random._rng import default_rng as default_rng

beta = _shared(RandomState.beta)
binomial = _shared(RandomState.binomial)
bytes = _shared(RandomState.bytes)
chisquare = _shared(RandomState.chisquare)
choice = _shared(RandomState.choice)
dirichlet = _shared(RandomState.dirichlet)
exponential = _shared(RandomState.exponential)
f = _shared(RandomState.f)
gamma = _shared(RandomState.gamma)
geometric = _shared(RandomState.geometric)
get_state = _shared(RandomState.get_state)
gumbel = _shared(RandomState.gumbel)
hypergeometric = _shared(RandomState.hypergeometric)
laplace = _shared(RandomState.laplace)
logistic = _shared(RandomState.logistic)
lognormal = _shared(RandomState.lognormal)
logseries = _shared(RandomState.logseries)
multinomial = _shared(RandomState.multinomial)
multivariate_normal = _shared(RandomState.multivariate_normal)
negative_binomial = _shared(RandomState.negative_binomial)
noncentral_chisquare = _shared(RandomState.noncentral_chisquare)
noncentral_f = _shared(RandomState.noncentral_f)
normal = _shared(RandomState.normal)
pareto = _shared(RandomState.pareto)
permutation = _shared(RandomState.permutation)
poisson = _shared(RandomState.poisson)
power = _shared(RandomState.power)
rand = _shared(RandomState.rand)
randint = _shared(RandomState.randint)
randn = _shared(RandomState.randn)
random_integers = _shared(RandomState.random_integers)
random_sample = _shared(RandomState.random_sample)
rayleigh = _shared(RandomState.rayleigh)
seed = _shared(RandomState.seed)
set_state = _shared(RandomState.set_state)
shuffle = _shared(RandomState.shuffle)
standard_cauchy = _shared(RandomState.standard_cauchy)
standard_exponential = _shared(RandomState.standard_exponential)
standard_gamma = _shared(RandomState.standard_gamma)
standard_normal = _shared(RandomState.standard_normal)
standard_t = _shared(RandomState.standard_t)
triangular = _shared(RandomState.triangular)
uniform = _shared(RandomState.uniform)
vonmises = _shared(RandomState.vonmises)
wald = _shared(RandomState.wald)
weibull = _shared(RandomState.weibull)
zipf = _shared(RandomState.zipf)
random = ranf = sample = random_sample

# Pickles name these classes, so they must use their public names.
RandomState.__module__ = Generator.__module__ = Philox4x3210.__module__ = __name__

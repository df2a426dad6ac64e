"""Special functions, as ufuncs with SciPy's values."""

from clarray import _core

psi = digamma = _core.ufuncs["digamma"]
erf = _core.ufuncs["erf"]
erfc = _core.ufuncs["erfc"]
erfcinv = _core.ufuncs["erfcinv"]
erfcx = _core.ufuncs["erfcx"]
erfinv = _core.ufuncs["erfinv"]
expit = _core.ufuncs["expit"]
gamma = _core.ufuncs["gamma"]
gammaln = _core.ufuncs["gammaln"]
log_ndtr = _core.ufuncs["log_ndtr"]
logit = _core.ufuncs["logit"]
ndtr = _core.ufuncs["ndtr"]
ndtri = _core.ufuncs["ndtri"]
polygamma = _core.ufuncs["polygamma"]
zeta = _core.ufuncs["zeta"]

"""Every suite, in the order of a full run."""

from clarray._bench.suites import (
    algebra,
    bandwidth,
    chainer,
    convolutions,
    expressions,
    layers,
    primitives,
    products,
    raw_kernels,
    routines,
    spectra,
    sweep,
    tiny,
    transfers,
)

SUITES = {
    suite.name: suite
    for suite in (
        bandwidth.SUITE,
        expressions.SUITE,
        tiny.SUITE,
        transfers.SUITE,
        primitives.SUITE,
        routines.SUITE,
        spectra.SUITE,
        products.SUITE,
        products.EXTRAS,
        algebra.SUITE,
        convolutions.SUITE,
        convolutions.EXTRAS,
        layers.SUITE,
        raw_kernels.SUITE,
        chainer.SUITE,
        sweep.SUITE,
    )
}

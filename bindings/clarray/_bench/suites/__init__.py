"""Every suite, in the order of a full run."""

from clarray._bench.suites import (
    bandwidth,
    chainer,
    convolutions,
    expressions,
    layers,
    products,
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
        products.SUITE,
        products.EXTRAS,
        convolutions.SUITE,
        convolutions.EXTRAS,
        layers.SUITE,
        chainer.SUITE,
    )
}

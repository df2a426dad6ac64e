"""Every suite, in the order of a full run."""

from clarray._bench.suites import bandwidth, chainer, expressions, products, tiny, transfers

SUITES = {
    module.SUITE.name: module.SUITE
    for module in (bandwidth, expressions, tiny, transfers, products, chainer)
}

"""Support for stock Chainer 7.8.1. Importing this package does not import Chainer."""

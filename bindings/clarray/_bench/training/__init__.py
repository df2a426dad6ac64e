"""Training steps. Each network is described once, and built by a kit for Chainer or PyTorch."""

# Every target first installs what it needs. Run `make help` for the list.

# The Python that .venv is made from.
PYTHON ?= python3
# Passed on by `make train` to the example, by `make test` to pytest, and by `make bench`.
ARGS ?=
# More options for CMake, as in CMAKE_ARGS=-DCLARRAY_OPENCL_LIBRARY=/opt/vendor/lib
CMAKE_ARGS ?=
# The parts of `make test-drivers` to run. `slow` is the tests that are marked so in tests/python.
PARTS ?= profiles rusticl intel oclgrind sanitizers slow
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)

BUILD := build/release
VENV := .venv
VENV_PYTHON := $(VENV)/bin/python
INSTALL := scripts/install_packages.sh "$(PYTHON)"
CONFIGURE := cmake -S . -B $(BUILD) -G Ninja --log-level=WARNING \
	-DCLARRAY_PYTHON=ON -DPython_EXECUTABLE="$$PWD/$(VENV_PYTHON)" $(CMAKE_ARGS)
COMPILE := cmake --build $(BUILD) --parallel $(JOBS)

.PHONY: help build train test test-builds test-drivers bench lint format clean
.PHONY: build-tools lint-tools configure-all build-all
.NOTPARALLEL:

help:
	@echo "make build         build the Python module, for use from $(VENV_PYTHON)"
	@echo "make train         train on Fashion-MNIST; options go in ARGS, as in ARGS='--model cnn'"
	@echo "make test          run the C++ and Python tests"
	@echo "make test-builds   build with a vendor's libOpenCL, with libc++, for Arm and for Windows"
	@echo "make test-drivers  test on other drivers and under sanitizers; PARTS=rusticl picks one part"
	@echo "make bench         run the C++ and Python benchmarks; writes build/bench.json and .png"
	@echo "make lint          check formatting, lint and types"
	@echo "make format        format the C++ and Python code"
	@echo "make clean         remove what was built, and $(VENV)"

build: build-tools $(VENV)/build.installed
	$(CONFIGURE)
	$(COMPILE) --target _core

train: build $(VENV)/chainer.installed
	@$(INSTALL) driver data
	$(VENV_PYTHON) -m clarray run examples/train_fashion_mnist.py $(ARGS)

test: build-all $(VENV)/test.installed
	cd $(BUILD) && ctest --parallel $(JOBS) --output-on-failure --no-tests=error
	$(VENV_PYTHON) -m pytest -n 2 $(ARGS)

test-builds: build-tools $(VENV)/build.installed $(VENV)/builds.installed
	@$(INSTALL) test builds driver
	CMAKE_BUILD_PARALLEL_LEVEL=$(JOBS) $(VENV_PYTHON) -m pytest --verbose tests/builds $(ARGS)

DRIVER_TESTS = $(patsubst %,tests/drivers/test_%.py,$(filter-out slow,$(PARTS))) \
	$(if $(filter slow,$(PARTS)),tests/python)

test-drivers: build-all $(VENV)/test.installed
	@$(INSTALL) pocl $(filter rusticl intel,$(PARTS))
	CMAKE_BUILD_PARALLEL_LEVEL=$(JOBS) CLARRAY_BUILD=$(BUILD) \
		$(VENV_PYTHON) -m pytest --verbose --capture=no -m slow $(DRIVER_TESTS) $(ARGS)

bench: build-all $(VENV)/bench.installed
	$(BUILD)/benchmarks/arrays_benchmark
	$(VENV_PYTHON) -m clarray bench all --json build/bench.json --chart build/bench.png $(ARGS)

lint: lint-tools configure-all
	scripts/clang_tools.sh check-format
	$(VENV_PYTHON) -m ruff format --check
	$(VENV_PYTHON) -m ruff check
	$(VENV_PYTHON) -m mypy
	scripts/clang_tools.sh tidy $(BUILD) $(JOBS)

format: lint-tools
	scripts/clang_tools.sh format
	$(VENV_PYTHON) -m ruff check --select I --fix
	$(VENV_PYTHON) -m ruff format

clean:
	rm -rf $(BUILD) build/portability build/sanitizers build/intel-opencl $(VENV)
	rm -f bindings/clarray/_core*.so

build-tools:
	@$(INSTALL) build

lint-tools: $(VENV)/lint.installed
	@$(INSTALL) lint

# One build folder serves every target, so the library is compiled once.
configure-all: build-tools $(VENV)/build.installed
	@$(INSTALL) test
	$(CONFIGURE) -DCLARRAY_TESTS=ON -DCLARRAY_BENCHMARKS=ON

build-all: build $(VENV)/chainer.installed configure-all
	@$(INSTALL) driver
	$(COMPILE)

# The .pth file lets the environment import clarray from the checkout. pip 25.1 added --group.
$(VENV)/created: | build-tools
	"$(PYTHON)" -m venv $(VENV)
	$(VENV_PYTHON) -m pip install --quiet "pip>=25.1"
	echo "$$PWD/bindings" > "$$(echo $(VENV)/lib/python*/site-packages)/clarray.pth"
	@touch $@

$(VENV)/chainer.installed: bindings/clarray/_cli/install.py $(VENV)/created | build
	PIP_QUIET=1 $(VENV_PYTHON) -m clarray install chainer
	@touch $@

$(VENV)/%.installed: pyproject.toml $(VENV)/created
	$(VENV_PYTHON) -m pip install --quiet --group $*
	@touch $@

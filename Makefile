# Every target first installs what it needs. Run `make help` for the list.

# The Python that .venv is made from.
PYTHON ?= python3
# Passed on by `make train` to the example, by `make test` to pytest, and by `make bench`.
ARGS ?=
# More options for CMake, as in CMAKE_ARGS=-DCLARRAY_OPENCL_LIBRARY=/opt/vendor/lib
CMAKE_ARGS ?=
# The parts of `make test-drivers` to run. `slow` is the tests that are marked so in tests/python.
PARTS ?= profiles rusticl intel oclgrind sanitizers slow
# How long `make fuzz` runs, and its first seed.
SECONDS ?= 1800
SEED ?= 1
# A checkout of Chainer's repository at v7.8.1, for `make test-chainer`.
CHAINER ?=
# CuPy 14.2's unpacked source distribution, for `make test-cupy`.
CUPY ?=
# A checkout of data-apis/array-api-tests with its submodule, for `make test-array-api`.
API_TESTS ?=
# Where `make dist` puts the sdist and the wheel.
DIST ?= dist
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)

BUILD := build/release
VENV := .venv
VENV_PYTHON := $(VENV)/bin/python
INSTALL := scripts/install_packages.sh "$(PYTHON)"
CONFIGURE := cmake -S . -B $(BUILD) -G Ninja --log-level=WARNING \
	-DCLARRAY_PYTHON=ON -DPython_EXECUTABLE="$$PWD/$(VENV_PYTHON)" $(CMAKE_ARGS)
COMPILE := cmake --build $(BUILD) --parallel $(JOBS)
FOREIGN_PYTEST = PYTHONPATH="$$PWD/tests/foreign_suites" $(VENV_PYTHON) -m clarray run -m pytest \
	-n $(JOBS) --tb=short -q -rN
CUPY_FOLDERS := binary core creation fft indexing io linalg logic manipulation math padding random \
	sorting statistics

.PHONY: help build train test test-chainer test-cupy test-array-api test-builds test-drivers
.PHONY: dist fuzz bench lint format describe clean
.PHONY: build-tools lint-tools configure-all build-all
.NOTPARALLEL:

help:
	@echo "make build           build the Python module, for use from $(VENV_PYTHON)"
	@echo "make train           train on Fashion-MNIST; options go in ARGS, as in ARGS='--model cnn'"
	@echo "make test            run the C++ and Python tests"
	@echo "make test-chainer    run Chainer's own GPU tests, from the checkout that CHAINER names"
	@echo "make test-cupy       run CuPy's own tests, from the source that CUPY names"
	@echo "make test-array-api  run the Array API's tests, from the checkout that API_TESTS names"
	@echo "make test-builds     try the packages, a vendor's libOpenCL, libc++, Arm and Windows"
	@echo "make test-drivers    test on other drivers and under sanitizers; PARTS=rusticl picks one"
	@echo "make fuzz            fuzz the kernel translator under ASan and UBSan, for SECONDS=1800"
	@echo "make bench           run the C++ and Python benchmarks; writes build/bench.json and .png"
	@echo "make dist            on Linux, make the sdist, and a wheel that needs only a driver"
	@echo "make lint            check formatting, lint and types"
	@echo "make format          format the C++ and Python code"
	@echo "make describe        write the type stubs and docs/coverage.md from the built module"
	@echo "make clean           remove what was built, and $(VENV)"

build: build-tools $(VENV)/build.installed
	$(CONFIGURE)
	$(COMPILE) --target _core

train: build $(VENV)/chainer.installed
	@$(INSTALL) driver data
	$(VENV_PYTHON) -m clarray run examples/train_fashion_mnist.py $(ARGS)

test: build-all $(VENV)/test.installed
	@$(INSTALL) mpi
	cd $(BUILD) && ctest --parallel $(JOBS) --output-on-failure --no-tests=error
	$(VENV_PYTHON) -m pytest -n 2 $(ARGS)

test-chainer: build $(VENV)/chainer.installed $(VENV)/chainer-suite.installed
	$(if $(CHAINER),,$(error name a checkout of Chainer 7.8.1, as in CHAINER=../chainer))
	@$(INSTALL) driver
	$(FOREIGN_PYTEST) -p chainer_plugin -o addopts= -o filterwarnings= -W ignore $(ARGS) \
		"$(CHAINER)/tests/chainer_tests"

test-cupy: build $(VENV)/cupy-suite.installed
	$(if $(CUPY),,$(error name CuPy 14.2's source, as in CUPY=../cupy-14.2.0))
	@$(INSTALL) driver
	$(FOREIGN_PYTEST) -p cupy_plugin --disable-warnings --continue-on-collection-errors $(ARGS) \
		$(CUPY_FOLDERS:%="$(CUPY)/tests/cupy_tests/%_tests")

test-array-api: build $(VENV)/api-suite.installed
	$(if $(API_TESTS),,$(error name a checkout of array-api-tests, as in API_TESTS=../array-api-tests))
	@$(INSTALL) driver
	ARRAY_API_TESTS_MODULE=clarray PYTHONPATH="$$PWD/tests/foreign_suites:$(API_TESTS)" \
		$(VENV_PYTHON) -m pytest -p array_api_plugin -n $(JOBS) --tb=short -q -rN --disable-warnings \
		--disable-deadline --derandomize $(ARGS) "$(API_TESTS)/array_api_tests"

test-builds: build-tools $(VENV)/build.installed $(VENV)/builds.installed
	@$(INSTALL) test builds driver data
	CMAKE_BUILD_PARALLEL_LEVEL=$(JOBS) $(VENV_PYTHON) -m pytest --verbose tests/builds $(ARGS)

DRIVER_TESTS = $(patsubst %,tests/drivers/test_%.py,$(filter-out slow,$(PARTS))) \
	$(if $(filter slow,$(PARTS)),tests/python)

test-drivers: build-all $(VENV)/test.installed
	@$(INSTALL) pocl mpi $(filter rusticl intel,$(PARTS))
	CMAKE_BUILD_PARALLEL_LEVEL=$(JOBS) CLARRAY_BUILD=$(BUILD) \
		$(VENV_PYTHON) -m pytest --verbose --capture=no -m slow $(DRIVER_TESTS) $(ARGS)

fuzz: build-tools
	cmake -S . -B build/fuzz -G Ninja --log-level=WARNING -DCLARRAY_FUZZER=ON $(CMAKE_ARGS)
	cmake --build build/fuzz --parallel $(JOBS) --target fuzzer
	build/fuzz/fuzzer $(SEED) $(SECONDS)

bench: build-all $(VENV)/bench.installed
	$(BUILD)/benchmarks/arrays_benchmark
	$(VENV_PYTHON) -m clarray bench all --json build/bench.json --chart build/bench.png $(ARGS)

dist: build-tools $(VENV)/dist.installed
	rm -rf build/unrepaired
	$(VENV_PYTHON) -m build --outdir build/unrepaired
	PATH="$$PWD/$(VENV)/bin:$$PATH" auditwheel repair -w "$(DIST)" build/unrepaired/*.whl
	cp build/unrepaired/*.tar.gz "$(DIST)"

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

describe: build $(VENV)/lint.installed
	$(VENV_PYTHON) scripts/write_stubs.py
	$(VENV_PYTHON) scripts/write_coverage.py
	$(VENV_PYTHON) -m ruff check --quiet --fix bindings/clarray/_stubs
	$(VENV_PYTHON) -m ruff format --quiet bindings/clarray/_stubs

clean:
	rm -rf $(BUILD) $(VENV) $(addprefix build/,fuzz portability sanitizers intel-opencl unrepaired)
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

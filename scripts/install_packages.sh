#!/usr/bin/env bash
# Installs the system packages that are missing, with apt or Homebrew.
#
# Usage: install_packages.sh PYTHON GROUP...
#   build    the compiler, CMake, Python and the libraries that clarray links
#   driver   PoCL, an OpenCL driver for the CPU, unless some driver already offers a device
#   data     Fashion-MNIST
#   test     what the tests and benchmarks need
#   mpi      Open MPI, unless there is some MPI already
#   builds   the other compilers, emulator and OpenCL library that `make test-builds` tries
#   pocl     PoCL, whatever other drivers there are
#   rusticl  Mesa's OpenCL driver, which lists no CPU device unless it is asked to
#   intel    Intel's OpenCL runtime for CPUs, from conda-forge, in build/intel-opencl
#   lint     clang-format and clang-tidy
set -euo pipefail

python=$1
shift

fail() {
  echo "$*" >&2
  exit 1
}

has_command() { command -v "$1" >/dev/null; }

python_is_recent() { "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; }

require_recent_python() {
  has_command "$python" || fail "There is no $python. Name a Python 3.11 or later: make PYTHON=..."
  python_is_recent || fail "clarray needs Python 3.11 or later, but $python is" \
    "$("$python" --version 2>&1). Install a later one and name it, as in: make PYTHON=python3.12"
}

# Debian and Ubuntu

apt_is_installed() { [[ $(dpkg-query -W -f '${db:Status-Abbrev}\n' "$1" 2>/dev/null) == *ii* ]]; }

apt_add() {
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -q)
  if ((EUID != 0)); then
    has_command sudo || fail "There is no sudo. As root, run: apt-get install $*"
    apt=(sudo "${apt[@]}")
  fi
  # One unreachable source fails the update, though the others may have all that is needed.
  "${apt[@]}" update || true
  "${apt[@]}" install -y --no-install-recommends "$@"
}

apt_build() {
  [[ $python != python3 ]] || has_command python3 || ensure python3
  require_recent_python
  local packages=(ocl-icd-opencl-dev opencl-clhpp-headers libclblast-dev libfmt-dev libeigen3-dev
    nlohmann-json3-dev libvkfft-dev clinfo ca-certificates)
  has_command "${CXX:-c++}" || packages+=(g++)
  has_command cmake || packages+=(cmake)
  has_command ninja || packages+=(ninja-build)

  # A Python that did not come from apt has these two parts already.
  local version headers
  version=$("$python" -c 'import sysconfig; print(sysconfig.get_python_version())')
  headers=$("$python" -c 'import sysconfig; print(sysconfig.get_config_var("INCLUDEPY"))')
  "$python" -c 'import ensurepip' 2>/dev/null || packages+=("python$version-venv")
  [[ -f $headers/Python.h ]] || packages+=("python$version-dev")
  ensure "${packages[@]}"
}

apt_driver() { [[ $(clinfo --list 2>/dev/null) == *"Device #"* ]] || ensure pocl-opencl-icd; }
apt_data() { ensure dataset-fashion-mnist; }
apt_test() { ensure libgtest-dev libgmock-dev libbenchmark-dev librandom123-dev oclgrind; }
apt_mpi() { has_command mpiexec || ensure openmpi-bin; }
apt_pocl() { ensure pocl-opencl-icd; }
apt_rusticl() { ensure mesa-opencl-icd; }

# Debian has no package of it. In its own folder it cannot become the default device.
apt_intel() {
  local folder
  folder=$(cd "$(dirname "$0")/.." && pwd)/build/intel-opencl
  [[ ! -d $folder/etc/OpenCL/vendors ]] || return 0
  has_command micromamba || fail "Intel's runtime is installed with micromamba, and there is none." \
    "Install it (https://mamba.readthedocs.io), or leave intel out of PARTS."
  micromamba create --quiet --yes --prefix "$folder" --override-channels --channel conda-forge \
    intel-opencl-rt
}

apt_builds() {
  ensure clang libc++-dev libc++abi-dev googletest g++-mingw-w64-x86-64-posix \
    g++-aarch64-linux-gnu qemu-user mmdebstrap debian-archive-keyring oclgrind patchelf
}

# Versions of clang-format disagree on small things, so take the project's where there is a choice.
apt_lint() {
  if apt-cache show clang-format-14 >/dev/null 2>&1; then
    ensure clang-format-14 clang-tidy
  else
    ensure clang-format clang-tidy
  fi
}

# macOS

brew_is_installed() { brew list --versions "$1" >/dev/null; }
brew_add() { brew install "$@"; }

brew_build() {
  xcode-select --print-path >/dev/null || fail "There is no compiler. Run: xcode-select --install"
  if [[ $python == python3 ]] && ! python_is_recent; then
    ensure python3
    hash -r
  fi
  require_recent_python
  ensure cmake ninja opencl-headers opencl-clhpp-headers clblast fmt nlohmann-json eigen
}

brew_driver() { :; } # macOS comes with one.
brew_data() { :; }   # The example downloads it.
brew_test() { ensure googletest google-benchmark; }
brew_mpi() { has_command mpiexec || ensure open-mpi; }
brew_builds() { fail "make test-builds needs Debian."; }
brew_pocl() { fail "make test-drivers needs Debian."; }
brew_rusticl() { brew_pocl; }
brew_intel() { brew_pocl; }
brew_lint() { ensure llvm; }

# Installs those of the given packages that are missing.
ensure() {
  local package missing=()
  for package in "$@"; do
    "${manager}_is_installed" "$package" || missing+=("$package")
  done
  if ((${#missing[@]} > 0)); then
    echo "Installing ${missing[*]}"
    "${manager}_add" "${missing[@]}"
  fi
}

if [[ $(uname) == Darwin ]]; then
  has_command brew || fail "Install Homebrew first: https://brew.sh"
  manager=brew
elif has_command apt-get; then
  manager=apt
else
  echo "Without apt or Homebrew, the system packages for '$*' are left to you." >&2
  require_recent_python
  exit 0
fi

for group in "$@"; do
  "${manager}_$group"
done

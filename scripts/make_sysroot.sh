#!/usr/bin/env bash
# Unpacks Debian's packages of what clarray links, for another processor, into a new folder.
# The system's own packages are not touched.
#
# Usage: make_sysroot.sh FOLDER ARCHITECTURE RELEASE [PACKAGE...]
#   as in: make_sysroot.sh build/sysroot arm64 bookworm
set -euo pipefail

folder=$1 architecture=$2 release=$3
shift 3
if [[ -e $folder ]]; then
  echo "$folder exists already. Remove it, or name a new folder." >&2
  exit 1
fi

packages=(libc6-dev libpython3-dev ocl-icd-opencl-dev opencl-clhpp-headers libclblast-dev libfmt-dev
  nlohmann-json3-dev libvkfft-dev libeigen3-dev "$@")
mkdir -p "$(dirname "$folder")"
draft=$(mktemp -d "$folder.XXXXXX")
trap 'rm -rf "$draft"' EXIT
mmdebstrap --quiet --variant=extract --mode=chrootless --architectures="$architecture" \
  --include="${packages[*]}" "$release" "$draft"

# An absolute link would lead out of the folder, to the system's own files.
find "$draft/usr/lib" -type l -lname '/*' | while read -r link; do
  ln -sfnr "$draft$(readlink "$link")" "$link"
done
chmod 755 "$draft"
mv "$draft" "$folder"

#!/usr/bin/env bash
# Runs scripts/check_kernels.py as aarch64 under QEMU, on a CPU with dot products and on one without.
# Needs Debian or Ubuntu with: apt-get install qemu-user-static debian-archive-keyring
# Usage: scripts/check_aarch64.sh [FOLDER]. The folder keeps the downloads, about 700 MB unpacked.
set -euo pipefail
cd "$(dirname "$0")/.."
root=$(realpath -m "${1:-${TMPDIR:-/tmp}/knn-aarch64}")

if [ ! -e "$root/ready" ]; then
  # Debian's Python for arm64 is unpacked into the folder. Nothing is installed on the host.
  mkdir -p "$root"/apt/{lists,archives}/partial
  touch "$root/apt/status"
  echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]" \
    "http://deb.debian.org/debian bookworm main" >"$root/apt/sources.list"
  apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64
    -o Dir::State="$root/apt" -o Dir::State::status="$root/apt/status" -o Dir::Cache="$root/apt"
    -o Dir::Etc::SourceList="$root/apt/sources.list" -o Dir::Etc::SourceParts=/dev/null)
  "${apt[@]}" update
  "${apt[@]}" install --download-only --no-install-recommends -y python3.11 libstdc++6
  for package in "$root"/apt/archives/*.deb; do dpkg-deb --extract "$package" "$root"; done
  python3 -m pip install -q --target "$root/site" --only-binary :all: --no-compile \
    --python-version 3.11 --platform manylinux_2_28_aarch64 --platform manylinux2014_aarch64 \
    numba scikit-learn
  touch "$root/ready"
fi

# Under emulation LLVM would read the host's /proc/cpuinfo, so each CPU is named to Numba.
check() {
  echo "== $1"
  PYTHONPATH="$PWD:$root/site" NUMBA_CPU_NAME=$1 NUMBA_CPU_FEATURES=$2 \
    qemu-aarch64-static -cpu "$1" -L "$root" "$root/usr/bin/python3.11" scripts/check_kernels.py
}
check neoverse-n1 +neon,+dotprod
check cortex-a72 +neon

# shellcheck shell=bash
# Installs what .ci/run needs and the machine lacks, and puts it on PATH.

tools=$PWD/target/ci
mkdir -p "$tools"

debian_packages=(
    build-essential cmake gfortran git golang-go libopenmpi-dev openmpi-bin pkgconf python3-venv
    shellcheck valgrind
)
states=$(dpkg-query -W -f '${db:Status-Status}\n' "${debian_packages[@]}" 2>&1 || true)
if grep -qvx installed <<<"$states"; then
    as_root=()
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq --no-install-recommends "${debian_packages[@]}" >/dev/null
fi

# Named outright, so that the install checks use it outside the checkout too.
RUSTUP_TOOLCHAIN=$(sed -n 's/^channel = "\(.*\)"/\1/p' rust-toolchain.toml)
export RUSTUP_TOOLCHAIN
rustc --version || rustup toolchain install --profile minimal "$RUSTUP_TOOLCHAIN"
rustup component add clippy rustfmt rust-src llvm-tools llvm-bitcode-linker

if [[ ! -x $tools/cuda/bin/ptxas ]]; then
    micromamba create --quiet --yes --prefix "$tools/cuda" --channel conda-forge \
        cuda-version=13.0 cuda-nvcc-tools cuda-driver-dev_linux-64 cuda-cudart-static_linux-64
fi
# Only ptxas goes on PATH: nothing else may come to rely on a toolkit.
mkdir -p "$tools/bin"
ln -sf "$tools/cuda/bin/ptxas" "$tools/bin"
export NVIDIA_STUB=$tools/cuda/targets/x86_64-linux/lib/stubs/libcuda.so

[[ -d $tools/python ]] || python3 -m venv "$tools/python"
"$tools/python/bin/pip" install --quiet --requirement .ci/requirements.txt

export PATH=$tools/bin:$tools/python/bin:$PATH

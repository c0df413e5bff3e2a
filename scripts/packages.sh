# shellcheck shell=bash
# The Debian 12 packages that the project needs, and how to get them.

build_packages=(
    cmake g++ ninja-build pkgconf
    libasmjit-dev libboost-dev libcli11-dev libcsv-dev libdw-dev libelf-dev libfmt-dev
    librandom123-dev libsqlite3-dev libsqlitecpp-dev libtomlplusplus-dev libxxhash-dev nlohmann-json3-dev
    gcc-riscv64-linux-gnu libc6-dev-riscv64-cross libstb-dev bubblewrap
    libjs-vega zlib1g-dev
)

test_packages=(
    libgmock-dev libgtest-dev librapidcheck-dev python3 qemu-user
    gdb-multiarch python3-pandas
    gcc-riscv64-unknown-elf picolibc-riscv64-unknown-elf qemu-system-misc
    black clang-format-19 clang-tidy-19 flake8 mypy shellcheck
    chromium chromium-driver python3-selenium eslint node-css-tree node-js-beautify node-typescript
)

install_missing() {
    local package missing=() as_root=()
    for package in "$@"; do
        if [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>&1) != installed* ]]; then
            missing+=("$package")
        fi
    done
    if ((${#missing[@]} == 0)); then
        return
    fi
    if ((EUID != 0)); then
        as_root=(sudo)
    fi
    echo "Installing ${missing[*]}" >&2
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq --no-install-recommends "${missing[@]}"
}

install_build_packages() {
    install_missing "${build_packages[@]}"
}

install_test_packages() {
    install_missing "${build_packages[@]}" "${test_packages[@]}"
}

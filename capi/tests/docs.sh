#!/usr/bin/env bash
# Each language's page opens with a program, the commands that build and run it, and their output.
# This runs those against an installed PREFIX, and prints any difference.
set -euo pipefail
PREFIX=$(realpath "${1:?usage: docs.sh PREFIX}")
export PREFIX
docs=$(realpath "$(dirname "$0")/../../docs")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# block PAGE N: the Nth fenced block.
block() {
    awk -v wanted="$2" '/^```/ { fences++; next } fences == 2 * wanted - 1' "$docs/$1.md"
}

for page in c:c cpp:cpp fortran:f90 go:go; do
    language=${page%:*}
    mkdir "$work/$language"
    cd "$work/$language"
    block "$language" 1 >"main.${page#*:}"
    block "$language" 2 | bash -e >output 2>log || { cat log; exit 1; }
    block "$language" 3 | diff - output
done

#!/usr/bin/env bash
# Each language's page opens with a program, the commands that build and run it, and their output.
# It has another program under "Networks". This runs both against an installed PREFIX, and prints
# any difference.
set -euo pipefail
PREFIX=$(realpath "${1:?usage: docs.sh PREFIX}")
export PREFIX
docs=$(realpath "$(dirname "$0")/../../docs")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# block PAGE HEADING N: the Nth fenced block from that heading on.
block() {
    sed -n "/^$2/,\$p" "$docs/$1.md" | awk -v wanted="$3" '/^```/ { fences++; next } fences == 2 * wanted - 1'
}

# check LANGUAGE EXTENSION HEADING N: the first block under the heading prints the Nth.
check() {
    cd "$(mktemp -d -p "$work")"
    block "$1" "$3" 1 >"main.$2"
    block "$1" '# ' 2 | bash -e >output 2>log || { cat log; exit 1; }
    block "$1" "$3" "$4" | diff - output
}

for page in c:c cpp:cpp fortran:f90 go:go; do
    check "${page%:*}" "${page#*:}" '# ' 3
    check "${page%:*}" "${page#*:}" '## Networks' 2
done

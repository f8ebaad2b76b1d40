# shellcheck shell=bash
# Checks of several MPI ranks. Source it after checks.sh.

# check_skim SIDE: on a grid of streets, any number of ranks writes the same file, which is right.
check_skim() {
    local ranks
    # Going east takes 1 minute, west 2, and north or south 4.
    awk -v side="$1" 'BEGIN {
        print "from,to,travel_time"
        for (stop = 0; stop < side * side; stop++) {
            if (stop % side) print stop - 1 "," stop ",1\n" stop "," stop - 1 ",2"
            if (stop >= side) print stop - side "," stop ",4"
        }
    }' >grid.csv
    # An earlier run may have left a longer draft.
    truncate --size 1G skim-2.npy.part
    for ranks in 1 2 3; do
        expect "skim on $ranks rank(s)" '' \
            sh -c "mpirun --oversubscribe -np $ranks ./skim grid.csv skim-$ranks.npy >stops.txt"
    done
    expect 'the skims are equal' '' sh -c 'cmp skim-1.npy skim-2.npy && cmp skim-1.npy skim-3.npy'
    expect 'the skim is right' '' python3 -c "
import numpy as np
north, east = np.divmod(np.loadtxt('stops.txt'), $1)
up, across = north - north[:, None], east - east[:, None]
assert len(north) == $1**2
assert np.array_equal(np.load('skim-3.npy'), 4 * abs(up) + np.maximum(across, -2 * across))"
}

check_skim_errors() {
    printf 'from,to,travel_time\nHarbour,Market,4\n' >two.csv
    expect 'skim, more ranks than stops' $'Harbour\nMarket' mpirun --oversubscribe -np 3 ./skim two.csv two.npy
    cp two.npy before.npy
    echo 'Market,Zoo,soon' >>two.csv
    exits_with=1 expect 'skim, a bad link' '*two.csv:3: "soon"*' mpirun --oversubscribe -np 2 ./skim two.csv two.npy
    expect 'skim, the old file stays' '' cmp two.npy before.npy
    exits_with=1 expect 'skim, no such folder' '*cannot write none/*' mpirun --oversubscribe -np 2 ./skim links.csv none/a.npy
    exits_with=2 expect 'skim, files swapped' 'usage: skim LINKS.csv OUT.npy*' ./skim two.npy links.csv
}

check_choice_of_gpu() {
    local three='mpirun --oversubscribe -np 3 ./rank_context | sort' threads=$(($(nproc --all) / 3))
    ((threads > 1)) && threads='*' || threads=1
    FERROKERN_BACKEND=auto expect 'ranks take the GPUs in turn' \
        "rank 0: GPU 0, $threads *rank 1: GPU 1, *rank 2: GPU 0, *" sh -c "$three"
    FERROKERN_BACKEND=auto FERROKERN_DEVICE=1 FERROKERN_THREADS=5 expect 'unless variables say otherwise' \
        'rank 0: GPU 1, 5 *rank 1: GPU 1, 5 *rank 2: GPU 1, 5 *' sh -c "$three"
}

// Shares a node's GPUs and processors among the MPI ranks that run on it.
#pragma once

#include <ferrokern.hpp>

#include <mpi.h>

// Every rank of `ranks` must call it. FERROKERN_DEVICE and FERROKERN_THREADS hold if they are set.
ferrokern::Context context_for_rank(MPI_Comm ranks);

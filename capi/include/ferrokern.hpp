// ferrokern for C++17: shortest paths, the min-plus product, means and sums, on an NVIDIA GPU or on
// the CPU.
//
// ferrokern.h states what each operation does. Here an array is a View or anything that view()
// takes, sizes are checked, handles free themselves, and every failure throws ferrokern::Error.
#ifndef FERROKERN_HPP
#define FERROKERN_HPP

#include "ferrokern/device.hpp"
#include "ferrokern/network.hpp"

#endif

// Builds the table of routines for the path that the including file names.
#pragma once

#include "simd/columns.h"
#include "simd/functions.h"
#include "simd/registry.h"

namespace selfselect::simd::SELFSELECT_PATH {

// NOLINTNEXTLINE(misc-definitions-in-headers): each path has its own.
extern const Routines kRoutines = {SELFSELECT_PATH_NAME,
                                   gather,
                                   combine,
                                   multiply,
                                   cross,
                                   apply,
                                   Kernels::kKernels,
                                   sizeof Kernels::kKernels / sizeof(Kernel)};

}  // namespace selfselect::simd::SELFSELECT_PATH

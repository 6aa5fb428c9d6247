// The routines on 128-bit vectors, which every supported processor has.
#include "simd/prelude.h"

#define SELFSELECT_PATH baseline
#define SELFSELECT_PATH_NAME "baseline"
#define SELFSELECT_LANES 2
#include "simd/table.h"

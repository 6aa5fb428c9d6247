// The routines on 256-bit vectors.
#include "simd/prelude.h"

#ifdef SELFSELECT_HAS_AVX_PATHS
SELFSELECT_BEGIN_TARGET("avx2,fma")
#define SELFSELECT_PATH avx2
#define SELFSELECT_PATH_NAME "avx2"
#define SELFSELECT_LANES 4
#include "simd/table.h"
SELFSELECT_END_TARGET
#endif

// The routines on 512-bit vectors.
#include "simd/prelude.h"

#ifdef SELFSELECT_HAS_AVX_PATHS
SELFSELECT_BEGIN_TARGET("avx512f,avx512dq,avx2,fma")
#define SELFSELECT_PATH avx512
#define SELFSELECT_PATH_NAME "avx512"
#define SELFSELECT_LANES 8
#include "simd/table.h"
SELFSELECT_END_TARGET
#endif

// What the vectorised source needs from outside. It comes before the target
// is switched, so that no shared inline function is compiled for AVX.
#pragma once

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

#include "simd/routines.h"

// exp() and its kin round by adding a large constant, which the x87's wider
// registers undo.
#if FLT_EVAL_METHOD == 2 || FLT_EVAL_METHOD < 0
#error "selfselect needs SSE2 arithmetic: add -msse2 -mfpmath=sse to CXX17FLAGS"
#endif

#define SELFSELECT_PRAGMA(text) _Pragma(#text)

#ifdef __clang__
#define SELFSELECT_BEGIN_TARGET(features)                                   \
  SELFSELECT_PRAGMA(clang attribute push(__attribute__((target(features))), \
                                         apply_to = function))
#define SELFSELECT_END_TARGET SELFSELECT_PRAGMA(clang attribute pop)
#define SELFSELECT_UNROLL SELFSELECT_PRAGMA(unroll)
#else
#define SELFSELECT_BEGIN_TARGET(features) \
  SELFSELECT_PRAGMA(GCC push_options) SELFSELECT_PRAGMA(GCC target(features))
#define SELFSELECT_END_TARGET SELFSELECT_PRAGMA(GCC pop_options)
#define SELFSELECT_UNROLL SELFSELECT_PRAGMA(GCC unroll 16)
#endif

#define SELFSELECT_INLINE inline __attribute__((always_inline))

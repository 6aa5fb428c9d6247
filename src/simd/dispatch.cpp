#include "simd/routines.h"

namespace selfselect::simd {

namespace baseline {
extern const Routines kRoutines;
}
namespace avx2 {
extern const Routines kRoutines;
}
namespace avx512 {
extern const Routines kRoutines;
}

std::vector<const Routines*> available_routines() {
  std::vector<const Routines*> tables;
#ifdef SELFSELECT_HAS_AVX_PATHS
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq")) {
    tables.push_back(&avx512::kRoutines);
  }
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    tables.push_back(&avx2::kRoutines);
  }
#endif
  tables.push_back(&baseline::kRoutines);
  return tables;
}

}  // namespace selfselect::simd

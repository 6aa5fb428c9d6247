#include <stdexcept>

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

const Kernel& Routines::kernel(Part part, const std::string& called) const {
  for (std::size_t k = 0; k < kernel_count; ++k) {
    const Kernel& own = kernels[k];
    if (own.name != nullptr && own.part == part && called == own.name) {
      return own;
    }
  }
  throw std::invalid_argument("No kernel is named " + called + ".");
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

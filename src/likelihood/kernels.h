// The list of row kernels.
#pragma once

#include "likelihood/kernel_choice.h"
#include "likelihood/kernel_selected.h"

namespace selfselect::simd::SELFSELECT_PATH {

inline double evaluate(Kernel kernel, KernelTile& tile, int size) {
  switch (kernel) {
    case Kernel::kProbit:
      return evaluate_tile<Choice<log_normal_cdf>>(tile, size);
    case Kernel::kSelectedNormal:
      return evaluate_tile<SelectedNormal>(tile, size);
  }
  return NAN;
}

}  // namespace selfselect::simd::SELFSELECT_PATH

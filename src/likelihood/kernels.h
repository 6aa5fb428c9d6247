// The list of row kernels.
#pragma once

#include "likelihood/kernel_choice.h"
#include "likelihood/kernel_limited.h"
#include "likelihood/kernel_selected.h"
#include "likelihood/kernel_selected_interval.h"

namespace selfselect::simd::SELFSELECT_PATH {

inline double evaluate(Kernel kernel, KernelTile& tile, int size) {
  switch (kernel) {
    case Kernel::kProbit:
      return evaluate_tile<Choice<log_normal_cdf>>(tile, size);
    case Kernel::kLogit:
      return evaluate_tile<Choice<log_logistic_cdf>>(tile, size);
    case Kernel::kNormal:
      return evaluate_tile<Normal>(tile, size);
    case Kernel::kCensored:
      return evaluate_tile<Censored>(tile, size);
    case Kernel::kInterval:
      return evaluate_tile<Interval>(tile, size);
    case Kernel::kTruncated:
      return evaluate_tile<Truncated>(tile, size);
    case Kernel::kSelectedInterval:
      return evaluate_tile<SelectedInterval>(tile, size);
    case Kernel::kSelectedBinary:
      return evaluate_tile<SelectedBinary>(tile, size);
    case Kernel::kSelectedNormal:
      return evaluate_tile<SelectedNormal>(tile, size);
  }
  return NAN;
}

}  // namespace selfselect::simd::SELFSELECT_PATH

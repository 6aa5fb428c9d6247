// The distribution of a continuous outcome's own error.
#pragma once

#include <string>
#include <vector>

#include "numerics/link.h"

namespace selfselect {

struct Distribution {
  struct Shape {
    const char* term;
    Link link;
    double start;  // As an index.
  };

  std::string kernel = "normal";  // The margin's name in simd/margins/.
  bool is_logged = false;         // Whether that describes the outcome's log.
  std::vector<Shape> shapes = {};

  // As `family =` spells it.
  static Distribution named(const std::string& family);
  bool is_normal() const { return kernel == "normal"; }
};

}  // namespace selfselect

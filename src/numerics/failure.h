// Thrown when the data admit no estimate. R words the message for each kind.
#pragma once

#include <stdexcept>

namespace selfselect {

struct Failure {
  const char* kind;
  int equation = 0;  // Its place in the model, from 0.
};

// States what the code that follows relies on. A breach is a bug, which must
// reach R as an error and not as a crash.
inline void require(bool holds, const char* invariant) {
  if (!holds) throw std::logic_error(invariant);
}

}  // namespace selfselect

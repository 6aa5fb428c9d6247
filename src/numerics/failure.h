// Thrown when the data admit no estimate. R words the message for each kind.
#pragma once

namespace selfselect {

struct Failure {
  const char* kind;
  int equation = 0;  // Its place in the model, from 0.
};

}  // namespace selfselect

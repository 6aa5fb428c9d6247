// Thrown when the data admit no estimate. R words the message for each kind.
#pragma once

namespace selfselect {

struct Failure {
  const char* kind;
  int equation = 0;  // Counts the outcome equations from 1; 0 is the choice.
};

}  // namespace selfselect

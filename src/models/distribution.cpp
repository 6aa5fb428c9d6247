#include "models/distribution.h"

namespace selfselect {

Distribution Distribution::named(const std::string& family) {
  using Name = Link::Name;
  if (family == "normal") return {};
  if (family == "lognormal") return {"normal", true};
  if (family == "t")
    return {family, false, {{"df", Link(Name::kInverseSquare), 0.35}}};
  if (family == "skewed" || family == "log_skewed") {
    return {"skewed",
            family != "skewed",
            {{"skew", Link(), 0}, {"tails", Link(Name::kLog), 0}}};
  }
  return {family, true};
}

}  // namespace selfselect

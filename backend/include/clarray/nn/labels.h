// Class labels that are checked on the device.
#pragma once

#include <optional>

#include "clarray/array.h"

namespace clarray::nn {

// A copy of signed integer labels that is safe to index with. One that is neither in [0, classes)
// nor `ignored` raises IndexError at the next host read, and becomes `ignored`, or else zero.
Array checked_labels(const Array& labels, int64_t classes, std::optional<int64_t> ignored = {});

}  // namespace clarray::nn

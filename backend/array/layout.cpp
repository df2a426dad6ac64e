#include "array/layout.h"

#include "array/shape.h"

namespace clarray {

void Layout::select(const Dims& axes) {
  shape = permuted(shape, axes);
  for (Dims& steps : strides) steps = permuted(steps, axes);
}

void Layout::merge_axes() {
  int count = 0;
  for (int axis = 0; axis < shape.size(); ++axis) {
    const int64_t length = shape[axis];
    if (length == 1) continue;
    const bool joins =
        count > 0 && std::all_of(strides.begin(), strides.end(), [&](const Dims& steps) {
          return steps[count - 1] == steps[axis] * length;
        });
    if (joins) {
      shape[count - 1] *= length;
    } else {
      shape[count++] = length;
    }
    for (Dims& steps : strides) steps[count - 1] = steps[axis];
  }
  shape = count > 0 ? shape.slice(0, count) : Dims{1};
  for (Dims& steps : strides) steps = count > 0 ? steps.slice(0, count) : Dims{1};
}

}  // namespace clarray

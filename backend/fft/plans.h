// VkFFT's plans: when it has one, whether to trust it, and which to keep.
#pragma once

#include <optional>

#include "fft/vkfft.h"

namespace clarray::fft {

// VkFFT has been wrong, with no error, for certain lengths on certain devices. So each plan is
// tried at its full size, on multiples of one signal, whose spectrum our own passes find.
bool passes_trial(const std::shared_ptr<VkFftPlan>& plan, const Problem& problem, int device);

// The transform of `array`, whose elements in C order are the problem's. None if VkFFT cannot be
// used for it on that device.
std::optional<Array> transform_on_vkfft(const Problem& problem, const Array& array);

}  // namespace clarray::fft

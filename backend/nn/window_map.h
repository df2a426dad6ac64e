// Runs a function of a sliding window for each of its outputs or inputs: kernels/nn/window_map.cl.
#pragma once

#include <functional>
#include <optional>

#include "nn/window.h"
#include "ops/builtin.h"

namespace clarray::nn {

// Whether the result has an element for each of the window's outputs, or gathers for each input.
enum class Side : uint8_t { kOutputs, kInputs };

class WindowMap {
 public:
  // A file in kernels/ that defines LOCAL(element). Equal names mean equal files and macros.
  struct Element {
    std::string_view name, file;
    std::function<ops::Macros(bool in_lanes)> macros;
  };

  // `source` and `other` are C-contiguous and not empty. The arithmetic is in `other`'s dtype,
  // widened. `result` ends in the window's axes, along which `bias` has length one.
  struct Arrays {
    const Array &source, &other;
    std::optional<Operand> bias;
    const Array& result;
  };

  // `steps` is as for WindowLoops. An element visits its taps in each of `channels`.
  WindowMap(const Window& window, Side side, double steps, int device, int64_t channels = 1);

  // Whether the device would end an element's loops early.
  bool is_cut_short() const;

  // Whether a CPU takes whole rows in vectors, provided that the three arrays have one dtype and
  // are contiguous. The results are the same, but nothing fuses with it.
  bool has_lanes() const { return has_lanes_; }

  // The share of the steps that is left if a vector's count as one.
  double share_of_steps() const;

  // The source, macros and raw parameters with which a body can use kernels/nn/window_reads.cl.
  ops::Recipe start_recipe(const Array& source, const Array& other, bool in_lanes) const;

  const WindowLoops& loops() const { return loops_; }

  // `geometry` is that of `loops()`, with any numbers of the element's own.
  void submit(std::string_view op, const Element& element, const Arrays& arrays,
              engine::Geometry geometry) const;

 private:
  const Window& window_;
  Side side_;
  WindowLoops loops_;
  bool has_lanes_;
  int64_t terms_at_risk_ = 0;  // of an element, if the device cuts long loops
};

}  // namespace clarray::nn

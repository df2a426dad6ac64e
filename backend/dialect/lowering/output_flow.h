// Finds the outputs that a kernel surely assigns before it reads them or ends, since those need
// not be loaded. Each output is one bit. The analysis follows the code in order, and errs toward
// loading: what a loop or a `switch` assigns is forgotten after it.
#pragma once

#include <cstddef>
#include <cstdint>

namespace clarray::dialect {

class OutputFlow {
 public:
  using Outputs = uint64_t;

  // Outputs past the 64th have no bit, and are always loaded.
  static Outputs bit(size_t output) { return output < 64 ? Outputs{1} << output : 0; }

  void read(Outputs outputs) { loaded_ |= outputs & ~assigned; }
  void write(Outputs outputs) { assigned |= outputs; }
  // No path goes on from here, so it adds nothing where paths meet.
  void jump() { assigned = kAll; }
  void end_element() {
    read(kAll);
    jump();
  }
  bool needs_load(Outputs output) const { return output == 0 || (loaded_ & output) != 0; }

  Outputs assigned = 0;  // on every path to this point

 private:
  static constexpr Outputs kAll = ~Outputs{0};
  Outputs loaded_ = 0;
};

}  // namespace clarray::dialect

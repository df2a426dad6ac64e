// Random numbers from NumPy's distributions.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "clarray/array.h"

namespace clarray {

namespace engine {
struct Counter;
}

// One of NumPy's distributions. backend/ops/distributions.cpp lists them.
struct Distribution {
  enum Method : uint8_t { kDirect, kRejection, kDiscrete };

  struct Parameter {
    std::string_view name;
    std::optional<double> usual;  // its value if none is given
    bool is_whole = false;
  };

  std::string_view name;
  Method method;
  std::vector<Parameter> parameters;
  std::string_view refusal_code;
  bool (*refuses)(double, double, double);
  std::string_view code;
};

const std::vector<Distribution>& distributions();
const Distribution& find_distribution(std::string_view name);

// Random numbers, made on the current device by Philox4x32-10. A seed and a sequence of calls give
// the same bits on every run. They are not NumPy's or CuPy's numbers.
class RandomState {
 public:
  // With no seed, one comes from the operating system.
  explicit RandomState(std::optional<uint64_t> seed = std::nullopt);
  RandomState(const RandomState&) = delete;
  RandomState& operator=(const RandomState&) = delete;

  void seed(std::optional<uint64_t> seed);

  // Philox's key, and the number of its blocks used so far. They are the whole state.
  uint64_t key() const;
  uint64_t counter() const;
  void set_counter(uint64_t counter);

  // Moves the counter on, and gives the key and the counter as it was. As the seed and draw of
  // `nn::dropout`, they give fresh masks in each replay of a captured function too.
  std::pair<uint64_t, uint64_t> advance(uint64_t count);

  // The dtype is float32 or float64. With no shape, the parameters' broadcast shape is used.
  Array random(const Dims& shape, Dtype dtype);  // in [0, 1)
  Array standard_normal(const Dims& shape, Dtype dtype);
  Array uniform(const Operand& low, const Operand& high, const std::optional<Dims>& shape,
                Dtype dtype);
  Array normal(const Operand& mean, const Operand& deviation, const std::optional<Dims>& shape,
               Dtype dtype);

  // Writes what `random`, or `standard_normal`, would give.
  void fill(const Array& out, bool normal);

  // From `low` to `high`, which is included if `endpoint` is true. Bad bounds throw ValueError:
  // at once if they are scalars and `endpoint` is true, and otherwise at the next host read.
  Array integers(const Operand& low, const Operand& high, const std::optional<Dims>& shape,
                 Dtype dtype, bool endpoint = true);

  // As in sample(find_distribution("gamma"), {2.5, scales}, shape, dtype). A bad scalar throws
  // ValueError at once, and a bad element of an array at the next host read.
  Array sample(const Distribution& distribution, std::vector<Operand> parameters,
               const std::optional<Dims>& shape, Dtype dtype);

  // Of `shape` followed by the shape of `alpha`, along whose last axis each sample adds up to one.
  Array dirichlet(const Array& alpha, const Dims& shape, Dtype dtype);

  // 0, 1, ..., count - 1 in a random order, and the same of an array's first axis.
  Array permutation(int64_t count);
  Array permutation(const Array& array);

  // Such an order for each row along the last axis.
  Array permutations(const Dims& shape, int device = current_device());

  // Numbers below `count`. Probabilities are checked, which waits for the device.
  Array choice(int64_t count, const Dims& shape, bool replace = true,
               const std::optional<Array>& probabilities = std::nullopt);

 private:
  Array draw_distinct(int64_t count, const Dims& shape, int device, int64_t orders = 1);
  Array draw_floats(bool normal, const Dims& shape, Dtype dtype, int device = current_device());
  void draw_between(const Scalar& low, const Scalar& high, const Array& result);
  void draw_blocks(bool normal, const Array& blocks);

  std::shared_ptr<engine::Counter> counter_;
};

}  // namespace clarray

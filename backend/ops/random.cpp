#include "clarray/random.h"

#include <cmath>
#include <random>

#include "clarray/ufunc.h"
#include "ops/builtin.h"
#include "runtime/fail.h"
#include "runtime/kernel_files.h"

namespace clarray {
namespace {

using ops::Passing;

constexpr int kBlockBytes = 16;

const engine::BodyPtr& random_body(Dtype dtype, bool normal) {
  return ops::builtin_body(ops::typed_name(normal ? "normal" : "uniform", dtype), [&] {
    const bool integers = !is_float(dtype);
    const bool is_double = dtype == Dtype::kFloat64;
    dialect::Body body;
    body.source.append(runtime::kernel_file("philox.cl")).append(runtime::kernel_file("random.cl"));
    body.parameters.assign(integers ? 4 : 2, {Dtype::kUInt64, Passing::kInput});
    body.parameters.push_back({dtype, integers ? Passing::kOutput : Passing::kRawOutput});
    body.uses_index = true;
    return ops::Recipe{dtype,
                       body,
                       {{"INTEGERS", ops::flag(integers)},
                        {"NORMAL", ops::flag(normal)},
                        {"IS_DOUBLE", ops::flag(is_double)},
                        {"VECTOR2", is_double ? "double2" : "float2"}}};
  });
}

Dims sample_shape(std::string_view op, const Operand& a, const Operand& b,
                  const std::optional<Dims>& shape) {
  const Dims natural = broadcast_shape(op, {a, b});
  if (shape && !broadcasts_to(natural, *shape)) {
    fail<ValueError>("{}: parameters of shape {} do not broadcast to size {}", op,
                     to_string(natural), to_string(*shape));
  }
  return shape.value_or(natural);
}

Array rescale(const Array& samples, const Operand& scale, const Operand& shift) {
  const UfuncOptions in_place{samples, samples.dtype()};
  multiply.apply({samples, scale}, in_place);
  return add.apply({samples, shift}, in_place);
}

}  // namespace

void RandomState::seed(std::optional<uint64_t> seed) {
  if (!seed) {
    std::random_device source;
    seed = std::uniform_int_distribution<uint64_t>()(source);
  }
  key_ = *seed;
  counter_ = 0;
}

Array RandomState::draw_floats(bool normal, const Dims& shape, Dtype dtype) {
  if (dtype != Dtype::kFloat32 && dtype != Dtype::kFloat64) {
    fail<TypeError>("random: the dtype must be float32 or float64, not {}", name_of(dtype));
  }
  const int64_t per_block = kBlockBytes / itemsize(dtype);
  const int64_t blocks = (checked_size(shape, dtype) + per_block - 1) / per_block;
  const Array padded({blocks * per_block}, dtype);
  engine::submit(
      "random",
      {random_body(dtype, normal), {blocks}, {key_.load(), counter_.fetch_add(blocks), padded}});
  return padded.view(shape, contiguous_strides(shape), 0);
}

Array RandomState::random(const Dims& shape, Dtype dtype) {
  return draw_floats(false, shape, dtype);
}

Array RandomState::standard_normal(const Dims& shape, Dtype dtype) {
  return draw_floats(true, shape, dtype);
}

Array RandomState::uniform(const Operand& low, const Operand& high,
                           const std::optional<Dims>& shape, Dtype dtype) {
  const Dims lengths = sample_shape("uniform", low, high, shape);
  if (low.scalar() == nullptr || high.scalar() == nullptr) {
    const Array samples = random(lengths, dtype);
    return rescale(samples, subtract.apply({high, low}, {std::nullopt, dtype}), low);
  }
  const Scalar span = high.scalar()->to_double() - low.scalar()->to_double();
  if (is_float(dtype) && !std::isfinite(span.to(dtype).to_double())) {
    fail<OverflowError>("uniform: the range from {} to {} is not finite in {}",
                        to_string(*low.scalar()), to_string(*high.scalar()), name_of(dtype));
  }
  return rescale(random(lengths, dtype), span, low);
}

Array RandomState::normal(const Operand& mean, const Operand& deviation,
                          const std::optional<Dims>& shape, Dtype dtype) {
  if (deviation.scalar() != nullptr && deviation.scalar()->to_double() < 0) {
    fail<ValueError>("normal: the scale, {}, is negative", to_string(*deviation.scalar()));
  }
  return rescale(standard_normal(sample_shape("normal", mean, deviation, shape), dtype), deviation,
                 mean);
}

Array RandomState::integers(const Scalar& low, const Scalar& high, const Dims& shape, Dtype dtype) {
  if (is_float(dtype)) fail<TypeError>("integers: the dtype cannot be {}", name_of(dtype));
  Array result(shape, dtype);
  if (result.size() == 0) return result;
  const auto fits = [&](const Scalar& bound) {
    return dtype == Dtype::kBool ? bound.low_bits() <= 1 : bound.fits(dtype);
  };
  const uint64_t sign = kind_of(dtype) == Kind::kSigned ? uint64_t{1} << 63 : 0;
  if (!fits(low) || !fits(high) || (low.low_bits() ^ sign) > (high.low_bits() ^ sign)) {
    fail<ValueError>(
        "integers: the range from {} to {} inclusive is empty, or out of bounds for {}",
        to_string(low), to_string(high), name_of(dtype));
  }
  engine::submit("random", {random_body(Dtype::kUInt64, false),
                            shape,
                            {key_.load(), counter_.fetch_add(result.size()), low.low_bits(),
                             high.low_bits() - low.low_bits() + 1, result}});
  return result;
}

}  // namespace clarray

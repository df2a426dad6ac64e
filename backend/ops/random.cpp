#include "clarray/random.h"

#include <cmath>
#include <random>

#include "clarray/manipulation.h"
#include "clarray/ufunc.h"
#include "engine/capture/recording.h"
#include "ops/builtin.h"
#include "ops/distributions.h"
#include "runtime/arithmetic.h"
#include "runtime/fail.h"
#include "runtime/kernel_files.h"

namespace clarray {
namespace {

using ops::Passing;

constexpr int kBlockBytes = 16;

// In kernels/random.cl.
enum BoundFlags : uint8_t { kLowIsSigned = 1, kHighIsSigned = 2, kHighIsExcluded = 4 };

// With `checks`, it takes bounds that the host has not seen.
const engine::BodyPtr& random_body(Dtype dtype, bool normal, bool checks = false) {
  const std::string_view name = checks ? "bounded" : normal ? "normal" : "uniform";
  return ops::builtin_body(ops::typed_name(name, dtype), [&] {
    const bool integers = !is_float(dtype);
    const bool is_double = dtype == Dtype::kFloat64;
    dialect::Body body;
    body.source.append(runtime::kernel_file("philox.cl")).append(runtime::kernel_file("random.cl"));
    body.parameters.assign(checks ? 7 : integers ? 4 : 2, {Dtype::kUInt64, Passing::kInput});
    body.parameters.push_back({dtype, integers ? Passing::kOutput : Passing::kRawOutput});
    body.uses_index = true;
    body.may_fault = checks;
    body.random_key = 0;
    return ops::Recipe{dtype,
                       body,
                       {{"INTEGERS", ops::flag(integers)},
                        {"CHECKS", ops::flag(checks)},
                        {"NORMAL", ops::flag(normal)},
                        {"IS_DOUBLE", ops::flag(is_double)}}};
  });
}

Array rescale(const Array& samples, const Operand& scale, const Operand& shift) {
  const UfuncOptions in_place{samples, samples.dtype()};
  multiply.apply({samples, scale}, in_place);
  return add.apply({samples, shift}, in_place);
}

void check_float(Dtype dtype) {
  if (dtype == Dtype::kFloat32 || dtype == Dtype::kFloat64) return;
  fail<TypeError>("random: the dtype must be float32 or float64, not {}", name_of(dtype));
}

// A bound as the kernel takes it: whole, in 64 bits, and with a flag if those have a sign.
std::pair<Operand, bool> whole_bound(const Operand& bound, Dtype dtype) {
  if (const Array* array = bound.array()) {
    const Array whole = is_float(array->dtype()) ? astype(*array, Dtype::kInt64) : *array;
    return {whole, kind_of(whole.dtype()) == Kind::kSigned};
  }
  const Scalar& scalar = *bound.scalar();
  if (!scalar.fits(Dtype::kInt64) && !scalar.fits(Dtype::kUInt64)) {
    fail<ValueError>("integers: {} is out of bounds for {}", to_string(scalar), name_of(dtype));
  }
  return {scalar.low_bits(), scalar.to_double() < 0};
}

}  // namespace

Dims ops::sample_shape(std::string_view op, const std::vector<Operand>& parameters,
                       const std::optional<Dims>& shape) {
  for (const Operand& parameter : parameters) {
    if (is_complex(parameter.dtype())) fail<TypeError>("{}: the parameters cannot be complex", op);
  }
  const Dims natural = broadcast_shape(op, parameters);
  if (shape && !broadcasts_to(natural, *shape)) {
    fail<ValueError>("{}: parameters of shape {} do not broadcast to size {}", op,
                     to_string(natural), to_string(*shape));
  }
  return shape.value_or(natural);
}

RandomState::RandomState(std::optional<uint64_t> seed)
    : counter_(std::make_shared<engine::Counter>()) {
  this->seed(seed);
}

uint64_t RandomState::key() const { return counter_->key; }
uint64_t RandomState::counter() const { return counter_->next; }

void RandomState::set_counter(uint64_t counter) {
  engine::note_unrepeatable("makes or seeds a random generator");
  counter_->next = counter;
}

std::pair<uint64_t, uint64_t> RandomState::advance(uint64_t count) {
  return engine::take_recorded(counter_, count);
}

void RandomState::seed(std::optional<uint64_t> seed) {
  if (!seed) {
    std::random_device source;
    seed = std::uniform_int_distribution<uint64_t>()(source);
  }
  counter_->key = *seed;
  set_counter(0);
}

// The array is packed, and starts and ends on whole blocks.
void RandomState::draw_blocks(bool normal, const Array& blocks) {
  const int64_t count = blocks.nbytes() / kBlockBytes;
  const auto [key, counter] = advance(count);
  engine::submit("random", {random_body(blocks.dtype(), normal), {count}, {key, counter, blocks}});
}

void RandomState::fill(const Array& out, bool normal) {
  check_float(out.dtype());
  const bool is_whole_blocks =
      out.nbytes() % kBlockBytes == 0 && out.offset() * itemsize(out.dtype()) % kBlockBytes == 0;
  if (out.is_c_contiguous() && is_whole_blocks) return draw_blocks(normal, ravel(out));
  engine::copy("random", out, draw_floats(normal, out.shape(), out.dtype(), out.device()));
}

Array RandomState::draw_floats(bool normal, const Dims& shape, Dtype dtype, int device) {
  check_float(dtype);
  const int64_t per_block = kBlockBytes / itemsize(dtype);
  const int64_t blocks = ceil_divide(checked_size(shape, dtype), per_block);
  const Array padded({blocks * per_block}, dtype, device);
  draw_blocks(normal, padded);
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
  const Dims lengths = ops::sample_shape("uniform", {low, high}, shape);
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
  return rescale(standard_normal(ops::sample_shape("normal", {mean, deviation}, shape), dtype),
                 deviation, mean);
}

Array RandomState::integers(const Operand& low, const Operand& high,
                            const std::optional<Dims>& shape, Dtype dtype, bool endpoint) {
  if (is_inexact(dtype)) fail<TypeError>("integers: the dtype cannot be {}", name_of(dtype));
  Array result(ops::sample_shape("integers", {low, high}, shape), dtype, device_of({low, high}));
  if (result.size() == 0) return result;
  if (low.scalar() != nullptr && high.scalar() != nullptr && endpoint) {
    draw_between(*low.scalar(), *high.scalar(), result);
    return result;
  }
  const auto [first, is_low_signed] = whole_bound(low, dtype);
  const auto [last, is_high_signed] = whole_bound(high, dtype);
  const int flags = (is_low_signed ? kLowIsSigned : 0) | (is_high_signed ? kHighIsSigned : 0) |
                    (endpoint ? 0 : kHighIsExcluded);
  const bool has_sign = kind_of(dtype) == Kind::kSigned;
  const int digits = dtype == Dtype::kBool ? 1 : 8 * itemsize(dtype) - (has_sign ? 1 : 0);
  const uint64_t most = UINT64_MAX >> (64 - digits);
  const auto [key, counter] = advance(result.size());
  engine::submit("random",
                 {random_body(Dtype::kUInt64, false, true),
                  result.shape(),
                  {key, counter, first, last, flags, has_sign ? ~most : 0, most, result}});
  return result;
}

void RandomState::draw_between(const Scalar& low, const Scalar& high, const Array& result) {
  const Dtype dtype = result.dtype();
  const auto fits = [&](const Scalar& bound) {
    return dtype == Dtype::kBool ? bound.low_bits() <= 1 : bound.fits(dtype);
  };
  const uint64_t sign = kind_of(dtype) == Kind::kSigned ? uint64_t{1} << 63 : 0;
  if (!fits(low) || !fits(high) || (low.low_bits() ^ sign) > (high.low_bits() ^ sign)) {
    fail<ValueError>(
        "integers: the range from {} to {} inclusive is empty, or out of bounds for {}",
        to_string(low), to_string(high), name_of(dtype));
  }
  const auto [key, counter] = advance(result.size());
  engine::submit("random",
                 {random_body(Dtype::kUInt64, false),
                  result.shape(),
                  {key, counter, low.low_bits(), high.low_bits() - low.low_bits() + 1, result}});
}

}  // namespace clarray

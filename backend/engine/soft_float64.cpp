#include "engine/soft_float64.h"

#include <fmt/core.h>

#include <cstring>

#include "dialect/spelling.h"
#include "runtime/kernel_files.h"

namespace clarray::engine {
namespace {

// Expressions of `x`, on kernels/float64_bits.cl. Integers saturate and wrap as dialect::cast's do.
std::string_view from_float64(Dtype to) {
  if (to == Dtype::kBool) return "x << 1 != 0";
  if (to == Dtype::kFloat16) return "clarray_float_to_half(LOCAL(to_float)(x, true))";
  if (to == Dtype::kFloat32) return "LOCAL(to_float)(x, false)";
  if (to == Dtype::kUInt64) return "LOCAL(to_ulong)(x)";
  if (to == Dtype::kInt64 || to == Dtype::kUInt32) return "LOCAL(to_long)(x)";
  return "convert_int_sat(LOCAL(to_long)(x))";
}

std::string_view to_float64(Dtype from) {
  if (is_float(from)) return "LOCAL(from_float)(x)";
  if (kind_of(from) == Kind::kSigned) return "LOCAL(from_parts)(x < 0, abs((long)x), 0)";
  return "LOCAL(from_parts)(false, x, 0)";
}

BodyPtr make_body(Dtype other, bool from_bits) {
  const Dtype input = from_bits ? Dtype::kUInt64 : other;
  const Dtype output = from_bits ? other : Dtype::kUInt64;
  const std::string name = fmt::format("float64_{}_{}", from_bits ? "to" : "from", name_of(other));
  const std::string source = fmt::format(
      "#define LOCAL(x) {0}_##x\n{1}\n"
      "void {0}({2} x, {3}* y, const clarray_site* site) {{ *y = ({3})({4}); }}\n#undef LOCAL\n",
      name, runtime::kernel_file("float64_bits.cl"), dialect::value_type(input),
      dialect::value_type(output), from_bits ? from_float64(other) : to_float64(other));
  return std::make_shared<dialect::Body>(dialect::Body{
      name, source, {{input, dialect::Passing::kInput}, {output, dialect::Passing::kOutput}}});
}

}  // namespace

const BodyPtr& soft_cast_body(Dtype from, Dtype to) {
  static const auto kBodies = [] {
    std::array<std::pair<BodyPtr, BodyPtr>, kDtypes.size()> bodies;
    for (const DtypeInfo& info : kDtypes) {
      if (is_complex(info.dtype)) continue;
      bodies[ordinal(info.dtype)] = {make_body(info.dtype, true), make_body(info.dtype, false)};
    }
    return bodies;
  }();
  return from == Dtype::kFloat64 ? kBodies[ordinal(to)].first : kBodies[ordinal(from)].second;
}

Scalar float64_bits(const Scalar& value) {
  const double number = value.to_double();
  uint64_t bits = 0;
  std::memcpy(&bits, &number, sizeof(bits));
  return bits;
}

}  // namespace clarray::engine

#include <fmt/core.h>

#include "clarray/views.h"
#include "dialect/spelling.h"
#include "engine/command.h"
#include "engine/soft_float64.h"

namespace clarray::engine {
namespace {

const BodyPtr& copy_body(Dtype dtype) {
  static const auto kBodies = [] {
    std::array<BodyPtr, kDtypes.size()> bodies;
    for (const DtypeInfo& info : kDtypes) {
      const std::string name = fmt::format("copy_{}", info.name);
      bodies[ordinal(info.dtype)] = std::make_shared<dialect::Body>(dialect::Body{
          name,
          fmt::format("void {0}({1} x, {1}* y, const clarray_site* site) {{ *y = x; }}\n", name,
                      dialect::value_type(info.dtype)),
          {{info.dtype, dialect::Passing::kInput}, {info.dtype, dialect::Passing::kOutput}}});
    }
    return bodies;
  }();
  return kBodies[ordinal(dtype)];
}

void submit_copy(std::string_view op, const Array& destination, const Operand& source) {
  // A store rounds a float32 to float16 by itself.
  const bool narrows = source.dtype() == Dtype::kFloat32 && destination.dtype() == Dtype::kFloat16;
  submit(op, KernelCommand{copy_body(narrows ? Dtype::kFloat32 : destination.dtype()),
                           destination.shape(),
                           {source, destination}});
}

Array as_bits(const Array& array) { return reinterpret(array, bits_dtype(array.dtype())); }

}  // namespace

void copy(std::string_view op, const Array& destination, const Operand& source) {
  const Array* array = source.array();
  if (array != nullptr && array->dtype() == destination.dtype()) {
    // NaN payloads and denormals survive, and dtypes of one size share a kernel.
    return submit_copy(op, as_bits(destination), as_bits(*array));
  }
  const bool to_float64 = destination.dtype() == Dtype::kFloat64;
  const bool from_float64 = array != nullptr && array->dtype() == Dtype::kFloat64;
  if (!(to_float64 || from_float64) || devices()[destination.device()].fp64) {
    return submit_copy(op, destination, source);
  }
  if (array == nullptr)
    return submit_copy(op, as_bits(destination), float64_bits(*source.scalar()));
  submit(op, KernelCommand{soft_cast_body(array->dtype(), destination.dtype()),
                           destination.shape(),
                           {from_float64 ? as_bits(*array) : *array,
                            to_float64 ? as_bits(destination) : destination}});
}

Array copy_as(const Array& source, Dtype dtype) {
  Array result(source.shape(), dtype, source.device());
  copy("copy", result, source);
  return result;
}

Array contiguous(const Array& array) {
  return array.is_c_contiguous() ? array : copy_as(array, array.dtype());
}

}  // namespace clarray::engine

#include <fmt/core.h>

#include "clarray/views.h"
#include "dialect/spelling.h"
#include "engine/command.h"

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
  submit(op,
         KernelCommand{copy_body(destination.dtype()), destination.shape(), {source, destination}});
}

}  // namespace

void copy(std::string_view op, const Array& destination, const Operand& source) {
  const Array* array = source.array();
  if (array == nullptr || array->dtype() != destination.dtype()) {
    submit_copy(op, destination, source);
    return;
  }
  // Move the bits: NaN payloads and denormals survive, and dtypes of one size share a kernel.
  const Dtype bits = bits_dtype(array->dtype());
  submit_copy(op, reinterpret(destination, bits), reinterpret(*array, bits));
}

Array copy_as(const Array& source, Dtype dtype) {
  Array result(source.shape(), dtype, source.device());
  copy("copy", result, source);
  return result;
}

}  // namespace clarray::engine

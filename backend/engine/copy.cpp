#include <fmt/core.h>

#include "array/parts.h"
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
      dialect::Body body{
          name,
          fmt::format("void {0}({1} x, {1}* y, const clarray_site* site) {{ *y = x; }}\n", name,
                      dialect::value_type(info.dtype)),
          {{info.dtype, dialect::Passing::kInput}, {info.dtype, dialect::Passing::kOutput}}};
      body.takes_complex = true;
      bodies[ordinal(info.dtype)] = std::make_shared<dialect::Body>(std::move(body));
    }
    return bodies;
  }();
  return kBodies[ordinal(dtype)];
}

void submit_copy(std::string_view op, const Array& destination, const Operand& source) {
  // A store rounds a float32 to float16 by itself, and only a store may drop an imaginary part.
  const bool narrows =
      (source.dtype() == Dtype::kFloat32 && destination.dtype() == Dtype::kFloat16) ||
      (is_complex(source.dtype()) && !is_complex(destination.dtype()));
  submit(op, KernelCommand{copy_body(narrows ? source.dtype() : destination.dtype()),
                           destination.shape(),
                           {source, destination}});
}

Operand part_or_zero(const Operand& source, Part part) {
  if (const Scalar* scalar = source.scalar()) {
    return part == Part::kReal ? scalar->to_double() : scalar->imag();
  }
  if (is_complex(source.dtype())) return part_of(*source.array(), part);
  return part == Part::kReal ? source : 0;
}

// A complex copy with float64 on either side, for a device that has no such type.
void copy_by_parts(std::string_view op, const Array& destination, const Operand& source) {
  const Array* array = source.array();
  if (array != nullptr && may_overlap(*array, destination)) {
    return copy_by_parts(op, destination, copy_as(*array, array->dtype()));
  }
  if (is_complex(destination.dtype())) {
    for (const Part part : {Part::kReal, Part::kImaginary}) {
      copy(op, part_of(destination, part), part_or_zero(source, part));
    }
  } else if (destination.dtype() != Dtype::kBool) {
    copy(op, destination, part_or_zero(source, Part::kReal));
  } else {
    // Rounding the parts could turn one to zero, so each is first made 0 or 1.
    const Array truths(array->shape(), Dtype::kComplex64, array->device());
    for (const Part part : {Part::kReal, Part::kImaginary}) {
      copy(op, part_of(truths, part), copy_as(part_of(*array, part), Dtype::kBool));
    }
    copy(op, destination, truths);
  }
}

}  // namespace

void copy(std::string_view op, const Array& destination, const Operand& source) {
  const Array* array = source.array();
  if (is_complex(std::max(source.dtype(), destination.dtype()))) {
    if (array == nullptr && source.dtype() != destination.dtype()) {
      return copy(op, destination, source.scalar()->to(destination.dtype()));
    }
    const auto is_wide = [](Dtype dtype) { return real_dtype(dtype) == Dtype::kFloat64; };
    if ((is_wide(source.dtype()) || is_wide(destination.dtype())) &&
        !devices()[destination.device()].fp64) {
      return copy_by_parts(op, destination, source);
    }
  }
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

Array contiguous(const Array& array) { return contiguous_as(array, array.dtype()); }

Array contiguous_as(const Array& array, Dtype dtype) {
  return array.is_c_contiguous() ? as_dtype(array, dtype) : copy_as(array, dtype);
}

Array as_dtype(const Array& array, Dtype dtype) {
  return array.dtype() == dtype ? array : copy_as(array, dtype);
}

}  // namespace clarray::engine

// New arrays, and copies to and from the host.
#include <fmt/core.h>
#include <pybind11/numpy.h>

#include "clarray/clarray.h"
#include "convert.h"

namespace clarray::python {
namespace {

using py::literals::operator""_a;

py::array to_host(const Array& array, Order order) {
  if (resolve_order(array, order) == Order::kFortran) {
    return to_host(transpose(array), Order::kC).attr("T");
  }
  py::array host(py::dtype(from_dtype(array.dtype())),
                 std::vector<py::ssize_t>(array.shape().begin(), array.shape().end()));
  download(array, host.mutable_data());
  return host;
}

// The capsule, as the base of the result and so of its views, keeps the mapping.
py::array map_array(const Array& array) {
  using Mapping = std::shared_ptr<std::byte>;
  auto mapping = std::make_unique<Mapping>(map_to_host(array));
  const py::capsule owner(mapping.get(), [](void* held) { delete static_cast<Mapping*>(held); });
  const std::byte* data = mapping.release()->get();
  py::array host(py::dtype(from_dtype(array.dtype())), array.shape(), byte_strides(array), data,
                 owner);
  if (!array.is_writeable()) host.attr("flags").attr("writeable") = false;
  return host;
}

// Each piece is a NumPy array that `visit` must not keep.
void relay_pieces(const Array& array, bool reads, bool writes, const py::function& visit,
                  size_t piece_size) {
  const py::dtype dtype(from_dtype(array.dtype()));
  const HostAccess access = !writes ? HostAccess::kRead
                            : reads ? HostAccess::kReadWrite
                                    : HostAccess::kWrite;
  const auto lend = [&](std::byte* data, size_t /*start*/, size_t bytes) {
    const auto size = static_cast<py::ssize_t>(bytes) / dtype.itemsize();
    visit(py::array(dtype, size, data, py::tuple()));  // with no base, it would copy
  };
  relay(array, access, lend, piece_size * dtype.itemsize());
}

void set_from_host(const Array& array, const py::array& host) {
  const Dims shape = to_dims(host.attr("shape"));
  if (to_dtype(host.dtype()) != array.dtype()) {
    throw TypeError(fmt::format("set: a {} array cannot be set from {}", name_of(array.dtype()),
                                name_of(to_dtype(host.dtype()))));
  }
  if (shape != array.shape()) {
    throw ValueError(fmt::format("set: an array of shape {} cannot be set from shape {}",
                                 to_string(array.shape()), to_string(shape)));
  }
  upload_host_array(array, host);
}

ArrayObject view_bytes(Held array, const Dims& shape, Dtype dtype, Dims strides, int64_t offset) {
  const int size = itemsize(dtype);
  const auto is_whole = [&](int64_t bytes) { return bytes % size == 0; };
  if (!is_whole(offset) || !std::all_of(strides.begin(), strides.end(), is_whole)) {
    throw ValueError(fmt::format("strides {} and offset {} must be multiples of the item size, {}",
                                 to_string(strides), offset, size));
  }
  for (int64_t& stride : strides) stride /= size;
  return array.derive(array->view(shape, strides, offset / size, dtype));
}

}  // namespace

void bind_creation(py::module_& module) {
  module.def("to_dtype", [](Dtype dtype) { return dtype; });
  module.def("default_float_of", [](const Array& a) { return default_float(a.device()); });
  module.def("empty", [](const Dims& shape, py::handle dtype, Order order) {
    return empty(shape, to_native_dtype(dtype), order);
  });
  module.def("empty_like",
             [](Held a, py::handle dtype, Order order, const std::optional<Dims>& shape) {
               return a.derive(empty_like(*a, to_native_dtype(dtype), order, shape));
             });
  module.def("eye", [](Integer rows, Integer columns, Integer k, Dtype dtype) {
    return eye(rows, columns, k, dtype);
  });
  module.def("arange", arange);
  module.def("linspace", [](const Scalar& start, const Scalar& stop, Integer count, bool endpoint,
                            Dtype dtype) {
    return linspace(start.to_double(), stop.to_double(), count, endpoint, dtype);
  });
  module.def("view_bytes", view_bytes);
  def_method(
      "fill",
      [](const Array& array, py::handle value) {
        const Operand operand = to_assigned(value, array);
        if (operand.array() != nullptr && operand.array()->ndim() > 0) {
          throw ValueError("fill: the value must be a scalar, not of shape " +
                           to_string(operand.array()->shape()));
        }
        copyto(array, operand, Casting::kUnsafe);
      },
      "value"_a, "Sets every element to a number, or to the value of a 0-d array.");

  module.def("unwrap", unwrap);
  module.def("from_data", [](py::handle object, std::optional<Dtype> dtype) {
    return from_data(object, dtype, current_device());
  });
  module.def("to_host", to_host, "a"_a, "order"_a = "C");
  module.def("map_to_host", map_array, "a"_a,
             "The array's own memory as a NumPy array, with no copy if the device shares the "
             "host's.\n\nThe device cannot use that memory until the result and its views are "
             "deleted.");
  module.def("set_from_host", set_from_host);
  module.def("relay", relay_pieces, "a"_a, "reads"_a, "writes"_a, "visit"_a, "piece_size"_a);
  module.attr("most_piece_bytes") = kMostPieceBytes;
}

}  // namespace clarray::python

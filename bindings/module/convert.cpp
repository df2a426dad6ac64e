#include "convert.h"

#include <fmt/core.h>
#include <pybind11/numpy.h>

#include "clarray/error.h"
#include "clarray/manipulation.h"
#include "clarray/promotion.h"
#include "clarray/transfer.h"
#include "complex_parts.h"

namespace clarray::python {
namespace {

// Objects that are looked up once, and never released.
struct Numpy {
  Numpy() {
    const py::module_ numpy = py::module_::import("numpy");
    generic = py::object(numpy.attr("generic")).release();
    asarray = py::object(numpy.attr("asarray")).release();
    count_nonzero = py::object(numpy.attr("count_nonzero")).release();
    for (const DtypeInfo& info : kDtypes) {
      py::dtype dtype{std::string(info.name)};
      scalar_types[ordinal(info.dtype)] = py::object(dtype.attr("type")).release();
      dtypes[ordinal(info.dtype)] = dtype.release();
    }
  }

  py::handle generic, asarray, count_nonzero;
  std::array<py::handle, kDtypes.size()> dtypes, scalar_types;
};

const Numpy& numpy() {
  static const Numpy kNumpy;
  return kNumpy;
}

std::string type_name(py::handle object) { return Py_TYPE(object.ptr())->tp_name; }

std::string text_of(py::handle object) { return py::repr(object); }

bool is_list(py::handle object) {
  return PyList_Check(object.ptr()) || PyTuple_Check(object.ptr());
}

bool is_host_sequence(py::handle object) {
  return is_list(object) || PyRange_Check(object.ptr()) || py::isinstance<py::array>(object);
}

bool is_bool(py::handle object) {
  return PyBool_Check(object.ptr()) ||
         py::type::handle_of(object).is(numpy().scalar_types[ordinal(Dtype::kBool)]);
}

// Whether `object`, or anything in its nested lists, passes the test. A list may hold itself.
template <typename Test>
bool holds(py::handle object, Test test, int depth = kMaxNdim) {
  if (!is_list(object)) return test(object);
  PyObject** const items = PySequence_Fast_ITEMS(object.ptr());
  return depth > 0 && std::any_of(items, items + PySequence_Fast_GET_SIZE(object.ptr()),
                                  [&](PyObject* item) { return holds(item, test, depth - 1); });
}

bool is_wrapper(py::handle object) {
  static PyObject* const kName = PyUnicode_InternFromString("__cupy_get_ndarray__");
  PyObject* const raw = object.ptr();
  if (PyFloat_Check(raw) || PyLong_Check(raw) || Py_TYPE(raw) == ndarray_type) return false;
  return PyObject_HasAttr(raw, kName) != 0;
}

bool holds_device_array(py::handle object) {
  return holds(object,
               [](py::handle item) { return as_ndarray(item) != nullptr || is_wrapper(item); });
}

bool holds_only_python_numbers(py::handle object) {
  return !holds(object, [](py::handle item) {
    return !PyFloat_CheckExact(item.ptr()) && !PyLong_Check(item.ptr()) &&
           !PyComplex_CheckExact(item.ptr());
  });
}

[[noreturn]] void refuse(py::handle object) {
  throw TypeError(fmt::format(
      "expected a clarray.ndarray, not {}; move host data to the device with clarray.asarray",
      type_name(object)));
}

// With no `on_overflow`, a huge integer is clamped.
int64_t to_integer(py::handle object, PyObject* on_overflow) {
  const Py_ssize_t value = PyNumber_AsSsize_t(object.ptr(), on_overflow);
  if (value == -1 && PyErr_Occurred() != nullptr) throw py::error_already_set();
  return value;
}

Scalar from_python_int(py::handle object) {
  int overflow = 0;
  const int64_t value = PyLong_AsLongLongAndOverflow(object.ptr(), &overflow);
  if (overflow == 0) return value;
  const uint64_t large = PyLong_AsUnsignedLongLong(object.ptr());
  if (PyErr_Occurred() == nullptr) return large;
  PyErr_Clear();
  return Scalar::huge_integer(py::float_(py::reinterpret_borrow<py::object>(object)));
}

std::optional<Scalar> try_scalar(py::handle object) {
  PyObject* const raw = object.ptr();
  if (PyBool_Check(raw)) return raw == Py_True;
  if (PyLong_Check(raw)) return from_python_int(object);
  if (!PyFloat_CheckExact(raw) && py::isinstance(object, numpy().generic)) {
    const Dtype dtype = to_dtype(py::type::handle_of(object));
    // `item` is several times slower, since it makes an array first.
    const auto number = py::reinterpret_borrow<py::object>(object);
    if (is_float(dtype)) return Scalar(static_cast<double>(py::float_(number))).to(dtype);
    if (is_integer(dtype)) return from_python_int(py::int_(number)).to(dtype);
    return try_scalar(number.attr("item")())->to(dtype);
  }
  if (PyFloat_Check(raw)) return PyFloat_AS_DOUBLE(raw);
  if (PyComplex_Check(raw)) {
    return Scalar::complex(PyComplex_RealAsDouble(raw), PyComplex_ImagAsDouble(raw));
  }
  return std::nullopt;
}

// A length or an axis. A bool here is most likely an argument in the wrong place.
int64_t to_dim(py::handle object) {
  if (is_bool(object)) throw TypeError(fmt::format("expected an integer, not {}", text_of(object)));
  return to_integer(object, PyExc_ValueError);
}

template <typename Value, size_t kCount>
Value look_up(py::handle object, std::string_view what,
              const std::pair<std::string_view, Value> (&choices)[kCount]) {
  if (!py::isinstance<py::str>(object)) {
    throw TypeError(fmt::format("{}, not {}", what, text_of(object)));
  }
  const std::string text = py::str(object);
  for (const auto& [name, value] : choices) {
    if (name == text) return value;
  }
  throw ValueError(fmt::format("{}, not {}", what, text_of(object)));
}

Slice to_slice(py::handle object) {
  const auto* slice = reinterpret_cast<PySliceObject*>(object.ptr());
  const auto part = [](py::handle value) {
    return value.is_none() ? std::nullopt : std::optional(to_integer(value, nullptr));
  };
  return {part(slice->start), part(slice->stop), part(slice->step).value_or(1)};
}

Index to_index(py::handle object, int device) {
  PyObject* const raw = object.ptr();
  if (PySlice_Check(raw)) return to_slice(object);
  if (raw == Py_None) return NewAxis{};
  if (raw == Py_Ellipsis) return Ellipsis{};
  if (PyLong_CheckExact(raw)) return to_integer(object, PyExc_IndexError);
  if (as_ndarray(object) != nullptr || is_host_sequence(object) || is_bool(object) ||
      is_wrapper(object)) {
    return to_index_array(object, device);
  }
  if (PyIndex_Check(raw) != 0) return to_integer(object, PyExc_IndexError);
  throw IndexError(fmt::format(
      "only integers, slices, ..., None, integer arrays and masks are valid indices, not {}",
      text_of(object)));
}

Array stack_items(py::handle list, std::optional<Dtype> dtype, int device, int depth) {
  if (depth == 0) throw ValueError(fmt::format("lists are nested more than {} deep", kMaxNdim));
  std::vector<Array> parts;
  for (const py::handle item : list) {
    parts.push_back(is_list(item) && holds_device_array(item)
                        ? stack_items(item, dtype, device, depth - 1)
                        : from_data(item, dtype, device));
  }
  return stack(parts);
}

}  // namespace

void load_numpy() { numpy(); }

py::object unwrap(py::handle object) {
  if (!is_wrapper(object)) return py::reinterpret_borrow<py::object>(object);
  return to_held(object.attr("__cupy_get_ndarray__")()).object();
}

Held to_held(py::handle object) {
  NdarrayObject* ndarray = as_ndarray(object);
  if (ndarray == nullptr) refuse(object);
  return Held(ndarray);
}

Out::Out(py::handle object) {
  if (PyTuple_Check(object.ptr())) {
    if (py::len(object) != 1) {
      throw ValueError(fmt::format("`out` must hold one array, not {}", py::len(object)));
    }
    object = PyTuple_GET_ITEM(object.ptr(), 0);
  }
  if (!object.is_none()) held_ = to_held(object);
}

Dtype to_dtype(py::handle object) {
  for (const DtypeInfo& info : kDtypes) {
    const size_t n = ordinal(info.dtype);
    if (object.is(numpy().dtypes[n]) || object.is(numpy().scalar_types[n])) return info.dtype;
  }
  if (object.is_none() || object.ptr() == reinterpret_cast<PyObject*>(&PyFloat_Type)) {
    return default_float();
  }
  if (object.ptr() == reinterpret_cast<PyObject*>(&PyComplex_Type)) {
    return complex_holding(default_float());
  }
  const py::dtype dtype = py::dtype::from_args(py::reinterpret_borrow<py::object>(object));
  const size_t kind = std::string_view("buifc").find(dtype.kind());  // in the order of Kind
  if (kind != std::string_view::npos) {
    if (const auto found = find_dtype(static_cast<Kind>(kind), dtype.itemsize())) return *found;
  }
  throw TypeError(fmt::format(
      "clarray has no {}: it takes bool, integers, float16 to float64, complex64 and complex128",
      text_of(dtype)));
}

Dtype to_native_dtype(py::handle object) {
  const bool may_be_swapped = py::isinstance<py::str>(object) || py::isinstance<py::dtype>(object);
  if (may_be_swapped) {
    const py::dtype dtype = py::dtype::from_args(py::reinterpret_borrow<py::object>(object));
    if (dtype.byteorder() == (PY_LITTLE_ENDIAN ? '>' : '<')) {
      throw ValueError(
          fmt::format("device arrays have the native byte-order, and not that of {}; see byteswap",
                      text_of(dtype)));
    }
  }
  return to_dtype(object);
}

py::object from_dtype(Dtype dtype) {
  return py::reinterpret_borrow<py::object>(numpy().dtypes[ordinal(dtype)]);
}

bool has_length(py::handle object) {
  if (PyLong_Check(object.ptr())) return false;
  if (PyObject_Length(object.ptr()) >= 0) return true;
  PyErr_Clear();
  return false;
}

Dims to_dims(py::handle object) {
  if (object.is_none()) throw TypeError("expected integers, not None. Use () for a 0-d shape");
  if (!has_length(object)) return {to_dim(object)};
  Dims dims;
  for (const py::handle item : object) dims.push_back(to_dim(item));
  return dims;
}

Integer to_one_integer(py::handle object) { return {to_dim(object)}; }

py::tuple from_dims(const Dims& dims) {
  py::tuple tuple(dims.size());
  for (int i = 0; i < dims.size(); ++i) {
    PyTuple_SET_ITEM(tuple.ptr(), i, py::int_(dims[i]).release().ptr());
  }
  return tuple;
}

Dims byte_strides(const Array& array) {
  Dims strides = array.strides();
  for (int64_t& stride : strides) stride *= itemsize(array.dtype());
  return strides;
}

Order to_order(py::handle object) {
  constexpr std::pair<std::string_view, Order> kOrders[] = {
      {"C", Order::kC}, {"F", Order::kFortran}, {"A", Order::kAny}, {"K", Order::kKeep},
      {"c", Order::kC}, {"f", Order::kFortran}, {"a", Order::kAny}, {"k", Order::kKeep}};
  if (object.is_none()) return Order::kC;
  return look_up(object, "order must be 'C', 'F', 'A' or 'K'", kOrders);
}

Casting to_casting(py::handle object) {
  constexpr std::pair<std::string_view, Casting> kRules[] = {{"same_kind", Casting::kSameKind},
                                                             {"unsafe", Casting::kUnsafe},
                                                             {"safe", Casting::kSafe},
                                                             {"equiv", Casting::kNo},
                                                             {"no", Casting::kNo}};
  return look_up(object, "casting must be 'no', 'equiv', 'safe', 'same_kind' or 'unsafe'", kRules);
}

Scalar to_scalar(py::handle object) {
  if (const std::optional<Scalar> scalar = try_scalar(object);
      scalar && !is_complex(scalar->dtype()))
    return *scalar;
  if (as_ndarray(object) != nullptr || py::isinstance<py::array>(object)) {
    return to_scalar(object.attr("item")());
  }
  throw TypeError(fmt::format("expected a real number, not {}", type_name(object)));
}

std::optional<Operand> try_operand(py::handle object) {
  if (const NdarrayObject* ndarray = as_ndarray(object)) return ndarray->array;
  if (const std::optional<Scalar> scalar = try_scalar(object)) return *scalar;
  if (is_host_sequence(object)) refuse(object);
  if (is_wrapper(object)) return to_array(unwrap(object));
  return std::nullopt;
}

Operand to_operand(py::handle object) {
  std::optional<Operand> operand = try_operand(object);
  if (!operand)
    throw TypeError(fmt::format("expected an array or a number, not {}", type_name(object)));
  return std::move(*operand);
}

Array from_data(py::handle object, std::optional<Dtype> dtype, int device) {
  if (const NdarrayObject* ndarray = as_ndarray(object)) {
    const Array& array = ndarray->array;
    const Array here = array.device() == device ? array : to_device(array, device);
    if (dtype) warn_if_discarding(here.dtype(), *dtype);
    return dtype && *dtype != here.dtype() ? astype(here, *dtype) : here;
  }
  if (is_wrapper(object)) return from_data(unwrap(object), dtype, device);
  if (holds_device_array(object)) return stack_items(object, dtype, device, kMaxNdim);
  const py::array host = numpy().asarray(object, dtype);
  Dtype stored = to_dtype(host.dtype());
  if (!dtype && real_dtype(stored) == Dtype::kFloat64 && holds_only_python_numbers(object)) {
    stored = is_complex(stored) ? complex_holding(default_float(device)) : default_float(device);
  }
  Array array(to_dims(host.attr("shape")), stored, device);
  upload_host_array(array, host);
  return array;
}

void upload_host_array(const Array& destination, py::handle host) {
  const py::array packed = numpy().asarray(host, destination.dtype(), "C");  // and native-endian
  upload(destination, packed.data());
}

Operand to_assigned(py::handle object, const Array& destination) {
  if (is_host_sequence(object)) return from_data(object, destination.dtype(), destination.device());
  Operand value = to_operand(object);
  if (!value.is_weak()) warn_if_discarding(value.dtype(), destination.dtype());
  return value;
}

IndexArray to_index_array(py::handle object, int device) {
  if (const NdarrayObject* ndarray = as_ndarray(object)) return {ndarray->array};
  if (holds_device_array(object)) return {from_data(object, std::nullopt, device)};
  py::array host = numpy().asarray(object);
  if (host.size() == 0 && !py::isinstance<py::array>(object)) host = numpy().asarray(host, "int64");
  const char kind = host.dtype().kind();
  if (std::string_view("buif").find(kind) == std::string_view::npos) {
    throw IndexError(
        fmt::format("arrays used as indices must hold bools or 64-bit integers, not {}",
                    text_of(host.dtype())));
  }
  IndexArray index{from_data(host, std::nullopt, device)};
  if (is_integer(index.indices.dtype()) && host.size() > 0) {
    index.range = {to_integer(host.attr("min")(), PyExc_IndexError),
                   to_integer(host.attr("max")(), PyExc_IndexError)};
  }
  if (kind == 'b') index.count = numpy().count_nonzero(host).cast<int64_t>();
  return index;
}

std::vector<Index> to_indices(py::handle key, int device) {
  if (!PyTuple_Check(key.ptr())) return {to_index(key, device)};
  std::vector<Index> indices;
  indices.reserve(PyTuple_GET_SIZE(key.ptr()));
  for (const py::handle item : py::reinterpret_borrow<py::tuple>(key)) {
    indices.push_back(to_index(item, device));
  }
  return indices;
}

}  // namespace clarray::python

// Conversions between Python objects and clarray's types. Those that fail say what to do instead.
#pragma once

#include <pybind11/stl.h>

#include <optional>

#include "clarray/creation.h"
#include "clarray/indexing.h"
#include "ndarray.h"

namespace clarray::python {

// An integer argument. pybind11's own conversion would truncate a NumPy float or an array.
struct Integer {
  operator int64_t() const { return value; }  // NOLINT(google-explicit-constructor)

  int64_t value;
};

// Call this as the module loads. It lets go of the GIL, so racing first uses could deadlock.
void load_numpy();

// The array that an object gives through CuPy's `__cupy_get_ndarray__`, or else the object itself.
py::object unwrap(py::handle object);

Held to_held(py::handle object);
Integer to_one_integer(py::handle object);
Dtype to_dtype(py::handle object);         // `float` and None are the device's default float
Dtype to_native_dtype(py::handle object);  // for where the order of the bytes would show
py::object from_dtype(Dtype dtype);
Dims to_dims(py::handle object);     // an integer or a sequence of them
bool has_length(py::handle object);  // not so for a number or a 0-d array
py::tuple from_dims(const Dims& dims);
Dims byte_strides(const Array& array);  // as NumPy counts them
Order to_order(py::handle object);
Casting to_casting(py::handle object);
Scalar to_scalar(py::handle object);
Operand to_operand(py::handle object);

// Empty for a foreign type, so that its own operator can be tried. Host arrays are refused.
std::optional<Operand> try_operand(py::handle object);

// An index array from the device, or from a list or NumPy array, which goes to `device`.
IndexArray to_index_array(py::handle object, int device);
std::vector<Index> to_indices(py::handle key, int device);

// Anything that NumPy can make an array of, on `device`. Lists may hold device arrays too.
Array from_data(py::handle object, std::optional<Dtype> dtype, int device);

// Copies a NumPy array of the same shape.
void upload_host_array(const Array& destination, py::handle host);

// The right-hand side of an assignment to `destination`, which may also be host data.
Operand to_assigned(py::handle object, const Array& destination);

// An `out` argument: None or an array. The caller gets its own object back.
class Out {
 public:
  Out() = default;
  explicit Out(py::handle object);

  std::optional<Array> array() const { return held_ ? std::optional(**held_) : std::nullopt; }
  ArrayObject result(Array array) const { return held_ ? held_->object() : wrap(std::move(array)); }

 private:
  std::optional<Held> held_;
};

inline Array to_array(py::handle object) { return *to_held(object); }
inline Out to_out(py::handle object) { return Out(object); }

// No function has overloads, so a conversion may throw its own message.
template <typename T, T (*kConvert)(py::handle)>
class Caster {
 public:
  template <typename U>
  using cast_op_type = py::detail::movable_cast_op_type<U>;  // NOLINT: pybind11's name

  bool load(py::handle source, bool /*convert*/) {
    value_.emplace(kConvert(source));
    return true;
  }
  operator T&() { return *value_; }                 // NOLINT(google-explicit-constructor)
  operator T&&() && { return std::move(*value_); }  // NOLINT(google-explicit-constructor)

 private:
  std::optional<T> value_;
};

}  // namespace clarray::python

namespace pybind11::detail {

// `annotation` is the type's name in signatures, and so in the stubs.
#define CLARRAY_CASTER(Type, annotation, from_python, ...)                                 \
  template <>                                                                              \
  struct type_caster<Type> : clarray::python::Caster<Type, clarray::python::from_python> { \
    static constexpr auto name = annotation; /* NOLINT: pybind11's name */                 \
    __VA_ARGS__                                                                            \
  }
#define CLARRAY_TO_PYTHON(Type, convert)                               \
  static handle cast(const Type& value, return_value_policy, handle) { \
    return clarray::python::convert(value).release();                  \
  }

CLARRAY_CASTER(clarray::Array, const_name("ndarray"), to_array,
               CLARRAY_TO_PYTHON(clarray::Array, wrap));
CLARRAY_CASTER(clarray::Dtype, io_name("DTypeLike", "Dtype"), to_dtype,
               CLARRAY_TO_PYTHON(clarray::Dtype, from_dtype));
CLARRAY_CASTER(clarray::Dims, io_name("Shape", "tuple[int, ...]"), to_dims,
               CLARRAY_TO_PYTHON(clarray::Dims, from_dims));
CLARRAY_CASTER(clarray::Order, const_name("str | None"), to_order, );
CLARRAY_CASTER(clarray::Casting, const_name("str"), to_casting, );
CLARRAY_CASTER(clarray::Scalar, const_name("Number"), to_scalar, );
CLARRAY_CASTER(clarray::Operand, const_name("Operand"), to_operand, );
CLARRAY_CASTER(clarray::python::Integer, const_name("SupportsIndex"), to_one_integer, );
CLARRAY_CASTER(clarray::python::Held, const_name("ndarray"), to_held, );
CLARRAY_CASTER(clarray::python::Out, const_name("ndarray | None"), to_out, );

template <>
struct handle_type_name<clarray::python::ArrayObject> {
  static constexpr auto name = const_name("ndarray");  // NOLINT: pybind11's name
};

#undef CLARRAY_CASTER
#undef CLARRAY_TO_PYTHON

}  // namespace pybind11::detail

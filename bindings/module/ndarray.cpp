// Operators, indexing and attributes are type slots, set through the C API. Other files, and the
// Python package, add the methods.
#include "ndarray.h"

#include <structmember.h>

#include <new>

#include "clarray/clarray.h"
#include "convert.h"
#include "slots.h"

namespace clarray::python {

PyTypeObject* ndarray_type = nullptr;

namespace {

ArrayObject adopt(NdarrayObject* object, Array array) {
  if (object == nullptr) throw py::error_already_set();
  new (&object->array) Array(std::move(array));
  object->base = nullptr;
  object->weak_references = nullptr;
  return py::reinterpret_steal<ArrayObject>(&object->ob_base);
}

}  // namespace

ArrayObject wrap(Array array) {
  return adopt(PyObject_New(NdarrayObject, ndarray_type), std::move(array));
}

ArrayObject wrap_as(PyTypeObject* type, Array array, py::handle model) {
  const NdarrayObject* source = as_ndarray(model);
  const bool is_view = source != nullptr && array.shares_allocation(source->array);
  ArrayObject result =
      type == ndarray_type
          ? wrap(std::move(array))
          : adopt(reinterpret_cast<NdarrayObject*>(type->tp_alloc(type, 0)), std::move(array));
  if (is_view) {
    as_ndarray(result)->base = Py_NewRef(source->base != nullptr ? source->base : model.ptr());
  }
  if (type != ndarray_type) {
    const py::object finalize = result.attr("__array_finalize__");
    if (!finalize.is_none()) finalize(model);
  }
  return result;
}

namespace {

Held held(PyObject* self) { return Held(reinterpret_cast<NdarrayObject*>(self)); }

void deallocate(PyObject* self) {
  auto* object = reinterpret_cast<NdarrayObject*>(self);
  if (object->weak_references != nullptr) PyObject_ClearWeakRefs(self);
  object->array.~Array();
  Py_XDECREF(object->base);
  PyTypeObject* type = Py_TYPE(self);
  type->tp_free(self);
  Py_DECREF(type);
}

// Only the instances of subclasses are collected. One may keep a view of itself as an attribute.
int traverse(PyObject* self, visitproc visit, void* arg) {
  Py_VISIT(reinterpret_cast<NdarrayObject*>(self)->base);
  Py_VISIT(Py_TYPE(self));
  return 0;
}

// An operator's result takes the class of the first operand that has one of its own.
ArrayObject wrap_result(PyObject* left, PyObject* right, Array result) {
  return wrap_like(is_of_subclass(left) ? left : right, std::move(result));
}

// Runs `function(a, b)`, unless either is of a foreign type.
template <typename Function>
PyObject* with_operands(PyObject* left, PyObject* right, Function function) {
  return guarded([&]() -> py::object {
    const std::optional<Operand> a = try_operand(left);
    const std::optional<Operand> b = try_operand(right);
    return a && b ? py::object(function(*a, *b)) : not_implemented();
  });
}

template <const Ufunc& kUfunc>
PyObject* unary(PyObject* self) {
  return guarded([&] { return wrap_like(self, kUfunc(*held(self))); });
}

template <const Ufunc& kUfunc>
PyObject* binary(PyObject* left, PyObject* right) {
  return with_operands(left, right, [&](const Operand& a, const Operand& b) {
    return wrap_result(left, right, kUfunc(a, b));
  });
}

template <const Ufunc& kUfunc>
PyObject* in_place(PyObject* self, PyObject* other) {
  return with_operands(self, other, [&](const Operand& a, const Operand& b) {
    kUfunc.apply({a, b}, {*a.array()});
    return held(self).object();
  });
}

template <binaryfunc kPower>
PyObject* without_modulus(PyObject* base, PyObject* exponent, PyObject* modulus) {
  return modulus == Py_None ? kPower(base, exponent) : not_implemented().release().ptr();
}

PyObject* divide_with_remainder(PyObject* left, PyObject* right) {
  return with_operands(left, right, [&](const Operand& a, const Operand& b) {
    const auto [quotient, rest] = divmod.apply_pair({a, b});
    return py::make_tuple(wrap_result(left, right, quotient), wrap_result(left, right, rest));
  });
}

template <bool kInPlace>
PyObject* multiply_matrices(PyObject* left, PyObject* right) {
  return with_operands(left, right, [&](const Operand& a, const Operand& b) {
    if (!kInPlace) return wrap_result(left, right, matmul(a, b, std::nullopt));
    matmul(a, b, *a.array());
    return held(left).object();
  });
}

// Whether `object` is equal only to itself, as None is.
bool compares_by_identity(PyObject* object) {
  const py::handle base(reinterpret_cast<PyObject*>(&PyBaseObject_Type));
  const auto inherits = [&](const char* name) {
    return py::type::handle_of(object).attr(name).is(base.attr(name));
  };
  return object == Py_None || (inherits("__eq__") && inherits("__ne__"));
}

PyObject* compare(PyObject* left, PyObject* right, int relation) {
  // In the order of Py_LT to Py_GE.
  constexpr binaryfunc kRelations[] = {binary<less>,    binary<less_equal>,
                                       binary<equal>,   binary<not_equal>,
                                       binary<greater>, binary<greater_equal>};
  PyObject* result = kRelations[relation](left, right);
  if (result != Py_NotImplemented || (relation != Py_EQ && relation != Py_NE)) return result;
  Py_DECREF(result);
  return guarded([&]() -> py::object {
    if (!compares_by_identity(right)) return not_implemented();
    const Array answers(held(left)->shape(), Dtype::kBool, held(left)->device());
    copyto(answers, relation == Py_NE);
    return wrap_like(left, answers);
  });
}

Py_ssize_t length(PyObject* self) {
  if (held(self)->ndim() > 0) return static_cast<Py_ssize_t>(held(self)->shape()[0]);
  PyErr_SetString(PyExc_TypeError, "len() of unsized object");
  return -1;
}

PyObject* subscript(PyObject* self, PyObject* key) {
  return guarded([&] {
    const Held array = held(self);
    return array.derive(get_item(*array, to_indices(key, array->device())));
  });
}

int assign_subscript(PyObject* self, PyObject* key, PyObject* value) {
  return guarded_status([&] {
    if (value == nullptr) throw ValueError("cannot delete array elements");
    const Array array = *held(self);
    set_item(array, to_indices(key, array.device()), to_assigned(value, array));
  });
}

int set_shape(PyObject* self, PyObject* value, void* /*closure*/) {
  return guarded_status([&] {
    if (value == nullptr) throw py::attribute_error("cannot delete an array's shape");
    const Array reshaped = reshape(*held(self), to_dims(value));
    if (!reshaped.shares_allocation(*held(self))) {
      throw py::attribute_error("an incompatible shape cannot be set without a copy; use reshape");
    }
    as_ndarray(self)->array = reshaped;
  });
}

Array transpose_matrices(const Array& array) {
  if (array.ndim() >= 2) return swapaxes(array, -1, -2);
  throw ValueError("a matrix transpose with ndim < 2 is undefined, and the shape is " +
                   to_string(array.shape()));
}

py::object base_of(PyObject* self) {
  PyObject* base = as_ndarray(self)->base;
  return py::reinterpret_borrow<py::object>(base != nullptr ? base : Py_None);
}

// `value` is an expression in the array `a` and its object `self`.
#define ATTRIBUTE(name, value, setter, doc)           \
  {                                                   \
    name,                                             \
        [](PyObject* self, void*) {                   \
          [[maybe_unused]] const Held a = held(self); \
          return guarded([&] { return (value); });    \
        },                                            \
        setter, doc, nullptr                          \
  }
PyGetSetDef attributes[] = {
    ATTRIBUTE("shape", from_dims(a->shape()), set_shape,
              "The length of each axis. Setting it reshapes the array in place."),
    ATTRIBUTE("dtype", from_dtype(a->dtype()), nullptr,
              "The type of the elements, as a NumPy dtype."),
    ATTRIBUTE("ndim", py::int_(a->ndim()), nullptr, "The number of axes."),
    ATTRIBUTE("size", py::int_(a->size()), nullptr, "The number of elements."),
    ATTRIBUTE("itemsize", py::int_(itemsize(a->dtype())), nullptr, "The bytes of one element."),
    ATTRIBUTE("nbytes", py::int_(a->nbytes()), nullptr, "The bytes of all the elements."),
    ATTRIBUTE("strides", from_dims(byte_strides(*a)), nullptr,
              "The step along each axis, in bytes."),
    ATTRIBUTE("device", device_object(a->device()), nullptr, "The device that holds the elements."),
    ATTRIBUTE("base", base_of(self), nullptr, "The array that this is a view of, or None."),
    ATTRIBUTE("T", a.derive(transpose(*a)), nullptr, "A view with the axes reversed."),
    ATTRIBUTE("mT", a.derive(transpose_matrices(*a)), nullptr,
              "A view with the last two axes swapped."),
    ATTRIBUTE("_c_contiguous", py::bool_(a->is_c_contiguous()), nullptr, nullptr),
    ATTRIBUTE("_f_contiguous", py::bool_(a->is_f_contiguous()), nullptr, nullptr),
    ATTRIBUTE("_writeable", py::bool_(a->is_writeable()), nullptr, nullptr),
    ATTRIBUTE("_address", py::int_(a->address()), nullptr, nullptr),
    ATTRIBUTE("_byte_offset", py::int_(a->offset() * itemsize(a->dtype())), nullptr, nullptr),
    ATTRIBUTE("_allocation_bytes", py::int_(a->allocation_bytes()), nullptr, nullptr),
    {}};
#undef ATTRIBUTE

PyMemberDef members[] = {
    {"__weaklistoffset__", T_PYSSIZET, offsetof(NdarrayObject, weak_references), READONLY}, {}};

}  // namespace

void bind_ndarray(py::module_& module) {
  static char doc[] = "An n-dimensional array in the memory of an OpenCL device.";
#define OPERATOR(name, ufunc) \
  slot(Py_nb_##name, &binary<ufunc>), slot(Py_nb_inplace_##name, &in_place<ufunc>)
  PyType_Slot slots[] = {OPERATOR(add, add),
                         OPERATOR(subtract, subtract),
                         OPERATOR(multiply, multiply),
                         OPERATOR(true_divide, divide),
                         OPERATOR(floor_divide, floor_divide),
                         OPERATOR(remainder, remainder),
                         OPERATOR(and, bitwise_and),
                         OPERATOR(or, bitwise_or),
                         OPERATOR(xor, bitwise_xor),
                         OPERATOR(lshift, left_shift),
                         OPERATOR(rshift, right_shift),
                         slot(Py_nb_power, &without_modulus<binary<power>>),
                         slot(Py_nb_inplace_power, &without_modulus<in_place<power>>),
                         slot(Py_nb_divmod, &divide_with_remainder),
                         slot(Py_nb_matrix_multiply, &multiply_matrices<false>),
                         slot(Py_nb_inplace_matrix_multiply, &multiply_matrices<true>),
                         slot(Py_nb_negative, &unary<negative>),
                         slot(Py_nb_positive, &unary<positive>),
                         slot(Py_nb_absolute, &unary<absolute>),
                         slot(Py_nb_invert, &unary<invert>),
                         slot(Py_tp_richcompare, &compare),
                         slot(Py_mp_length, &length),
                         slot(Py_mp_subscript, &subscript),
                         slot(Py_mp_ass_subscript, &assign_subscript),
                         slot(Py_tp_dealloc, &deallocate),
                         slot(Py_tp_traverse, &traverse),
                         slot(Py_tp_getset, attributes),
                         slot(Py_tp_members, members),
                         slot(Py_tp_doc, doc),
                         {}};
#undef OPERATOR
  PyType_Spec spec{"clarray.ndarray", sizeof(NdarrayObject), 0,
                   Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE | Py_TPFLAGS_DISALLOW_INSTANTIATION,
                   slots};
  ndarray_type = add_type(module, "ndarray", spec);
}

}  // namespace clarray::python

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

py::object wrap(Array array) {
  auto* object = PyObject_New(NdarrayObject, ndarray_type);
  if (object == nullptr) throw py::error_already_set();
  new (&object->array) Array(std::move(array));
  object->base = nullptr;
  object->weak_references = nullptr;
  return py::reinterpret_steal<py::object>(&object->ob_base);
}

py::object Held::derive(Array result) const {
  const bool is_view = result.shares_allocation(object_->array);
  py::object wrapped = wrap(std::move(result));
  if (is_view) {
    as_ndarray(wrapped)->base =
        Py_NewRef(object_->base != nullptr ? object_->base : &object_->ob_base);
  }
  return wrapped;
}

namespace {

Held held(PyObject* self) { return Held(reinterpret_cast<NdarrayObject*>(self)); }

void deallocate(PyObject* self) {
  auto* object = reinterpret_cast<NdarrayObject*>(self);
  if (object->weak_references != nullptr) PyObject_ClearWeakRefs(self);
  object->array.~Array();
  Py_XDECREF(object->base);
  PyObject_Free(self);
  Py_DECREF(ndarray_type);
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
  return guarded([&] { return wrap(kUfunc(*held(self))); });
}

template <const Ufunc& kUfunc>
PyObject* binary(PyObject* left, PyObject* right) {
  return with_operands(left, right,
                       [](const Operand& a, const Operand& b) { return wrap(kUfunc(a, b)); });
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
  return with_operands(left, right, [](const Operand& a, const Operand& b) {
    return py::make_tuple(floor_divide(a, b), remainder(a, b));
  });
}

template <bool kInPlace>
PyObject* multiply_matrices(PyObject* left, PyObject* right) {
  return with_operands(left, right, [&](const Operand& a, const Operand& b) {
    const Out out(kInPlace ? left : Py_None);
    return out.result(matmul(a, b, out.array()));
  });
}

PyObject* compare(PyObject* left, PyObject* right, int relation) {
  // In the order of Py_LT to Py_GE.
  constexpr binaryfunc kRelations[] = {binary<less>,    binary<less_equal>,
                                       binary<equal>,   binary<not_equal>,
                                       binary<greater>, binary<greater_equal>};
  return kRelations[relation](left, right);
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
      throw py::attribute_error("this shape needs a copy; use reshape");
    }
    as_ndarray(self)->array = reshaped;
  });
}

py::object base_of(PyObject* self) {
  PyObject* base = as_ndarray(self)->base;
  return py::reinterpret_borrow<py::object>(base != nullptr ? base : Py_None);
}

// `value` is an expression in the array `a` and its object `self`.
#define ATTRIBUTE(name, value, setter)                \
  {                                                   \
    name,                                             \
        [](PyObject* self, void*) {                   \
          [[maybe_unused]] const Held a = held(self); \
          return guarded([&] { return (value); });    \
        },                                            \
        setter, nullptr, nullptr                      \
  }
PyGetSetDef attributes[] = {
    ATTRIBUTE("shape", from_dims(a->shape()), set_shape),
    ATTRIBUTE("dtype", from_dtype(a->dtype()), nullptr),
    ATTRIBUTE("ndim", py::int_(a->ndim()), nullptr),
    ATTRIBUTE("size", py::int_(a->size()), nullptr),
    ATTRIBUTE("itemsize", py::int_(itemsize(a->dtype())), nullptr),
    ATTRIBUTE("nbytes", py::int_(a->nbytes()), nullptr),
    ATTRIBUTE("strides", from_dims(byte_strides(*a)), nullptr),
    ATTRIBUTE("device", device_object(a->device()), nullptr),
    ATTRIBUTE("base", base_of(self), nullptr),
    ATTRIBUTE("T", a.derive(transpose(*a)), nullptr),
    ATTRIBUTE("_c_contiguous", py::bool_(a->is_c_contiguous()), nullptr),
    ATTRIBUTE("_f_contiguous", py::bool_(a->is_f_contiguous()), nullptr),
    ATTRIBUTE("_writeable", py::bool_(a->is_writeable()), nullptr),
    ATTRIBUTE("_address", py::int_(a->address()), nullptr),
    ATTRIBUTE("_byte_offset", py::int_(a->offset() * itemsize(a->dtype())), nullptr),
    ATTRIBUTE("_allocation_bytes", py::int_(a->allocation_bytes()), nullptr),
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
                         slot(Py_tp_getset, attributes),
                         slot(Py_tp_members, members),
                         slot(Py_tp_doc, doc),
                         {}};
#undef OPERATOR
  PyType_Spec spec{"clarray.ndarray", sizeof(NdarrayObject), 0,
                   Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION, slots};
  ndarray_type = add_type(module, "ndarray", spec);
}

}  // namespace clarray::python

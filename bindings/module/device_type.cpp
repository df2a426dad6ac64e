// The Python type clarray.cuda.Device. Chainer makes and enters one around every function.
#include <vector>

#include "clarray/device.h"
#include "slots.h"

// After Python.h.
#include <structmember.h>

namespace clarray::python {
namespace {

// It holds no state but its id, so threads and nested `with` blocks can share one.
struct DeviceObject {
  PyObject ob_base;
  int id;
  PyObject* weak_references;
};

PyTypeObject* device_type = nullptr;

thread_local std::vector<int> devices_to_restore;

int& id_of(PyObject* self) { return reinterpret_cast<DeviceObject*>(self)->id; }

int initialize(PyObject* self, PyObject* arguments, PyObject* keywords) {
  static char name[] = "device";
  static char* names[] = {name, nullptr};
  PyObject* device = Py_None;
  if (PyArg_ParseTupleAndKeywords(arguments, keywords, "|O:Device", names, &device) == 0) return -1;
  return guarded_status([&] {
    id_of(self) = device == Py_None
                      ? current_device()
                      : py::int_(py::reinterpret_borrow<py::object>(device)).cast<int>();
  });
}

PyObject* use(PyObject* self, PyObject* /*unused*/) {
  return guarded([&] {
    set_current_device(id_of(self));
    return py::reinterpret_borrow<py::object>(self);
  });
}

PyObject* enter(PyObject* self, PyObject* /*unused*/) {
  const int previous = current_device();
  PyObject* result = use(self, nullptr);
  if (result != nullptr) devices_to_restore.push_back(previous);
  return result;
}

PyObject* leave(PyObject* /*self*/, PyObject* /*exception*/) {
  return guarded([] {
    if (devices_to_restore.empty()) return py::none();
    set_current_device(devices_to_restore.back());
    devices_to_restore.pop_back();
    return py::none();
  });
}

PyObject* wait(PyObject* self, PyObject* /*unused*/) {
  return guarded([&] {
    synchronize(id_of(self));
    return py::none();
  });
}

PyObject* reduce(PyObject* self, PyObject* /*unused*/) {
  return Py_BuildValue("O(i)", device_type, id_of(self));
}

PyObject* memory_info(PyObject* self, void* /*closure*/) {
  return guarded([&] {
    const PoolUsage usage = pool_usage(id_of(self));
    const uint64_t memory = devices()[id_of(self)].memory;
    return py::make_tuple(memory - usage.used - usage.cached, memory);
  });
}

PyObject* compare(PyObject* self, PyObject* other, int relation) {
  if ((relation != Py_EQ && relation != Py_NE) || PyObject_TypeCheck(other, device_type) == 0) {
    return not_implemented().release().ptr();
  }
  return Py_NewRef((id_of(self) == id_of(other)) == (relation == Py_EQ) ? Py_True : Py_False);
}

Py_hash_t hash(PyObject* self) { return std::abs(Py_hash_t{id_of(self)}); }  // -1 is an error
PyObject* to_int(PyObject* self) { return PyLong_FromLong(id_of(self)); }
PyObject* show(PyObject* self) { return PyUnicode_FromFormat("<OpenCL Device %d>", id_of(self)); }

PyMethodDef methods[] = {{"use", use, METH_NOARGS},           {"synchronize", wait, METH_NOARGS},
                         {"__enter__", enter, METH_NOARGS},   {"__exit__", leave, METH_VARARGS},
                         {"__reduce__", reduce, METH_NOARGS}, {}};

PyGetSetDef attributes[] = {
    {"mem_info", memory_info, nullptr,
     "The free and total bytes. OpenCL does not say what other programs hold."},
    {}};

PyMemberDef members[] = {
    {"id", T_INT, offsetof(DeviceObject, id), READONLY},
    {"__weaklistoffset__", T_PYSSIZET, offsetof(DeviceObject, weak_references), READONLY},
    {}};

void deallocate(PyObject* self) {
  PyTypeObject* type = Py_TYPE(self);
  if (reinterpret_cast<DeviceObject*>(self)->weak_references != nullptr) {
    PyObject_ClearWeakRefs(self);
  }
  type->tp_free(self);
  Py_DECREF(type);
}

}  // namespace

py::object device_object(int device) {
  static std::vector<py::handle> objects;  // never released
  while (objects.size() <= static_cast<size_t>(device)) {
    const py::handle type(reinterpret_cast<PyObject*>(device_type));
    objects.push_back(type(objects.size()).release());
  }
  return py::reinterpret_borrow<py::object>(objects[device]);
}

void bind_device_type(py::module_& module) {
  static char doc[] = "An OpenCL device; by default, the current one.";
  PyType_Slot slots[] = {slot(Py_tp_new, &PyType_GenericNew),
                         slot(Py_tp_init, &initialize),
                         slot(Py_tp_dealloc, &deallocate),
                         slot(Py_tp_richcompare, &compare),
                         slot(Py_tp_hash, &hash),
                         slot(Py_nb_int, &to_int),
                         slot(Py_tp_repr, &show),
                         slot(Py_tp_methods, methods),
                         slot(Py_tp_getset, attributes),
                         slot(Py_tp_members, members),
                         slot(Py_tp_doc, doc),
                         {}};
  PyType_Spec spec{"clarray.cuda.Device", sizeof(DeviceObject), 0,
                   Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE, slots};
  device_type = add_type(module, "Device", spec);
}

}  // namespace clarray::python

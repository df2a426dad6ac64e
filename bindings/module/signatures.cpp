#include "signatures.h"

#include <deque>

namespace clarray::python {
namespace {

// "f(a: list[int, int] = 1, *, b: str) -> int" gives "f(a = 1, *, b)".
std::string without_types(std::string_view signature) {
  std::string plain;
  int depth = 0;
  bool is_in_type = false;
  for (const char letter : signature) {
    depth += int{letter == '(' || letter == '['} - int{letter == ')' || letter == ']'};
    if (letter == ')' && depth == 0) return plain + letter;
    if (depth == 1 && (letter == ':' || letter == '=' || letter == ',')) is_in_type = letter == ':';
    if (!is_in_type) plain += letter;
  }
  return plain;
}

// Python takes a signature from the start of a docstring, and hides it from `__doc__`.
void add_signature(py::handle member) {
  struct Definition {
    PyMethodDef method;
    std::string doc;
  };
  static auto* const kDefinitions = new std::deque<Definition>;  // functions may outlive statics

  PyObject* object = member.ptr();
  if (PyInstanceMethod_Check(object)) object = PyInstanceMethod_GET_FUNCTION(object);
  if (!PyCFunction_Check(object)) return;
  PyMethodDef*& method = reinterpret_cast<PyCFunctionObject*>(object)->m_ml;
  if (method->ml_doc == nullptr) return;
  Definition& definition = kDefinitions->emplace_back(
      Definition{*method, without_types(method->ml_doc) + "\n--\n\n" + method->ml_doc});
  definition.method.ml_doc = definition.doc.c_str();
  method = &definition.method;
}

}  // namespace

void add_signatures(py::handle holder) {
  for (const py::handle member : holder.attr("__dict__").attr("values")()) {
    if (PyType_Check(member.ptr()) || PyModule_Check(member.ptr())) {
      add_signatures(member);
    } else {
      add_signature(member);
    }
  }
}

}  // namespace clarray::python

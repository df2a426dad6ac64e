// Recording and replay. clarray._capture takes Python's arguments and results apart.
#include <pybind11/stl.h>

#include "convert.h"
#include "engine/capture/replayer.h"
#include "runtime/fork.h"

namespace clarray::python {
namespace {

using engine::Replayer;

// A replayer makes and drops its labels only while its caller has the GIL.
Replayer::Label to_label(py::object object) {
  return {object.release().ptr(), [](PyObject* kept) { Py_DECREF(kept); }};
}

py::object from_label(const Replayer::Label& label) {
  return py::reinterpret_borrow<py::object>(static_cast<PyObject*>(const_cast<void*>(label.get())));
}

// The function takes, for each passed argument, the copy that is to stand in for it, or None. It
// gives its arrays and a label, and so does this.
py::tuple call(Replayer& replayer, const py::function& function,
               const std::vector<Array>& arguments, py::object label, size_t passed) {
  const auto adapted = [&](const std::vector<Array>& arrays) {
    py::list copies;
    for (size_t n = 0; n < passed; ++n) {
      const bool is_copy = !arrays[n].shares_allocation(arguments[n]);
      copies.append(is_copy ? py::object(wrap(arrays[n])) : py::none());
    }
    const py::tuple given = function(copies);
    return Replayer::Outcome{given[0].cast<std::vector<Array>>(), to_label(given[1])};
  };
  const Replayer::Outcome outcome =
      replayer.call(adapted, arguments, to_label(std::move(label)), passed);
  return py::make_tuple(outcome.results, from_label(outcome.label));
}

}  // namespace

void bind_capture(py::module_& module) {
  py::class_<Replayer, std::shared_ptr<Replayer>>(module, "Replayer")
      .def(py::init([] { return runtime::share_handles<Replayer>(); }))
      .def("call", call)
      .def("check_soon", &Replayer::check_soon)
      .def("give_up", &Replayer::give_up)
      .def_property_readonly("has_given_up", &Replayer::has_given_up)
      .def("report", [](const Replayer& replayer) {
        const CaptureReport report = replayer.report();
        return py::make_tuple(report.recordings, report.replays, report.ops, report.launches,
                              report.temporary_bytes, report.why_eager);
      });
  module.def("note_unrepeatable", engine::note_unrepeatable);
  module.def("interrupt_recording",
             py::overload_cast<std::string_view>(engine::interrupt_recording));
}

}  // namespace clarray::python

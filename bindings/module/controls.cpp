// Fusion's settings, profiles and tuning.
#include <pybind11/functional.h>
#include <pybind11/stl.h>

#include "clarray/fusion.h"
#include "clarray/profile.h"
#include "clarray/tune.h"
#include "module.h"

namespace clarray::python {

void bind_controls(py::module_& module) {
  module.def(
      "set_fusion",
      [](std::string_view mode) {
        const Fusion previous = fusion();
        set_fusion(fusion_named(mode));
        return name_of(previous);
      },
      py::arg("mode"), "Sets the mode to 'off', 'auto' or 'always', and returns the previous one.");
  module.def(
      "flush", [] { flush(); }, "Launches the ops that are waiting, and does not wait for them.");
  module.def("compile_count", [] { return compile_count(); });

  py::class_<Profile>(module, "Profile")
      .def(py::init<>())
      .def("count", &Profile::count)
      .def("stop", [](Profile& profile) {
        py::list rows;
        for (const ProfileEntry& entry : profile.stop()) {
          rows.append(py::make_tuple(entry.name, entry.ops, entry.stream, entry.start_ns,
                                     entry.duration_ns));
        }
        return rows;
      });

  py::class_<Timestamp>(module, "Timestamp")
      .def(py::init<int>())
      .def("seconds_since", &Timestamp::seconds_since);

  module.def("tune", [](double seconds, std::function<void(double, std::string_view)> progress) {
    constexpr const char* kOutcomes[] = {"kept", "slower", "wrong", "failed"};
    const TuneReport report = tune({seconds, std::move(progress)});
    const auto text = [](const std::string& bytes) {
      return py::bytes(bytes).attr("decode")("utf-8", "replace");
    };
    py::list trials;
    for (const TuneTrial& trial : report.trials) {
      trials.append(py::make_tuple(name_of(trial.dtype), trial.kernel,
                                   kOutcomes[static_cast<size_t>(trial.outcome)],
                                   text(trial.problem), trial.flops));
    }
    return py::make_tuple(text(report.path), trials, report.untried);
  });
}

}  // namespace clarray::python

#include <fmt/core.h>
#include <pybind11/stl.h>

#include "clarray/device.h"
#include "module.h"

namespace clarray::python {
namespace {

using py::literals::operator""_a;
using WithoutGil = py::call_guard<py::gil_scoped_release>;

// It holds no state of its own, so threads and nested `with` blocks can share one.
struct Device {
  int id;
};

thread_local std::vector<int> devices_to_restore;

py::list device_table() {
  py::list table;
  for (const DeviceInfo& info : devices()) {
    table.append(py::dict("index"_a = info.rank, "name"_a = info.name, "platform"_a = info.platform,
                          "vendor"_a = info.vendor, "type"_a = name_of(info.type),
                          "platform_index"_a = info.platform_index,
                          "device_index"_a = info.device_index, "version"_a = info.version,
                          "driver"_a = info.driver, "compute_units"_a = info.compute_units,
                          "memory"_a = info.memory, "max_allocation"_a = info.max_allocation,
                          "local_memory"_a = info.local_memory,
                          "max_work_group_size"_a = info.max_work_group_size, "fp64"_a = info.fp64,
                          "unified_memory"_a = info.unified_memory));
  }
  return table;
}

void bind_device(py::module_& module) {
  py::class_<Device> type(module, "Device", "An OpenCL device; by default, the current one.");
  type.attr("__module__") = "clarray.cuda";
  type.def(py::init([](const py::object& device) {
             return Device{device.is_none() ? current_device() : py::int_(device).cast<int>()};
           }),
           "device"_a = py::none())
      .def_readonly("id", &Device::id)
      .def("use",
           [](const py::object& self) {
             set_current_device(self.cast<const Device&>().id);
             return self;
           })
      .def(
          "synchronize", [](const Device& self) { synchronize(self.id); }, WithoutGil())
      .def("__enter__",
           [](const py::object& self) {
             const int previous = current_device();
             set_current_device(self.cast<const Device&>().id);
             devices_to_restore.push_back(previous);
             return self;
           })
      .def("__exit__",
           [](py::handle, py::handle, py::handle, py::handle) {
             if (devices_to_restore.empty()) return;
             set_current_device(devices_to_restore.back());
             devices_to_restore.pop_back();
           })
      .def(
          "__eq__", [](const Device& a, const Device& b) { return a.id == b.id; },
          py::is_operator())
      .def("__hash__", [](const Device& self) { return self.id; })
      .def("__int__", [](const Device& self) { return self.id; })
      .def("__reduce__",
           [](const Device& self) {
             return py::make_tuple(py::type::of<Device>(), py::make_tuple(self.id));
           })
      .def("__repr__",
           [](const Device& self) { return fmt::format("<OpenCL Device {}>", self.id); });
}

}  // namespace

py::object device_object(int device) {
  static std::vector<py::handle> objects;  // never released
  while (objects.size() <= static_cast<size_t>(device)) {
    objects.push_back(py::cast(Device{static_cast<int>(objects.size())}).release());
  }
  return py::reinterpret_borrow<py::object>(objects[device]);
}

void bind_devices(py::module_& module) {
  bind_device(module);
  module.def("device_table", device_table);
  module.def("current_device", current_device);
  module.def("drain_devices", drain_devices, WithoutGil());
  module.def("pool_usage", [] {
    const PoolUsage usage = pool_usage();
    return std::pair(usage.used, usage.cached);
  });
  module.def("trim_pool", [] { trim_pool(); });

  py::class_<Event>(module, "Event")
      .def("done", &Event::done)
      .def("synchronize", &Event::synchronize, WithoutGil());
  py::class_<Stream>(module, "Stream")
      .def_static("create", [] { return Stream::create(); })
      .def_static("null", [] { return Stream::null(); })
      .def("device", &Stream::device)
      .def("handle", &Stream::handle)
      .def("use", &Stream::use)
      .def("record", &Stream::record)
      .def("wait", &Stream::wait, WithoutGil())
      .def("synchronize", &Stream::synchronize, WithoutGil());
}

}  // namespace clarray::python

#include <pybind11/stl.h>

#include "clarray/device.h"
#include "module.h"
#include "runtime/fork.h"

namespace clarray::python {
namespace {

using py::literals::operator""_a;

py::dict describe(const DeviceInfo& info) {
  return py::dict("name"_a = info.name, "platform"_a = info.platform, "vendor"_a = info.vendor,
                  "type"_a = name_of(info.type), "platform_index"_a = info.platform_index,
                  "device_index"_a = info.device_index, "version"_a = info.version,
                  "driver"_a = info.driver, "compute_units"_a = info.compute_units,
                  "clock_mhz"_a = info.clock_mhz, "address_bits"_a = info.address_bits,
                  "memory"_a = info.memory, "max_allocation"_a = info.max_allocation,
                  "local_memory"_a = info.local_memory,
                  "dedicated_local_memory"_a = info.dedicated_local_memory,
                  "max_work_group_size"_a = info.max_work_group_size,
                  "max_work_item_sizes"_a = info.max_work_item_sizes,
                  "max_parameter_bytes"_a = info.max_parameter_bytes, "fp64"_a = info.fp64,
                  "int64_atomics"_a = info.int64_atomics,
                  "correctly_rounded_divide"_a = info.correctly_rounded_divide,
                  "unified_memory"_a = info.unified_memory);
}

py::list device_table() {
  py::list table;
  for (const DeviceInfo& info : devices())
    table.append(py::dict("index"_a = info.rank, **describe(info)));
  return table;
}

py::list platform_table() {
  py::list table;
  for (const PlatformInfo& platform : platforms()) {
    py::list unusable;
    for (const DeviceInfo& info : platform.devices) {
      if (!info.problem.empty())
        unusable.append(py::dict("problem"_a = info.problem, **describe(info)));
    }
    table.append(py::dict("name"_a = platform.name, "version"_a = platform.version,
                          "problem"_a = platform.problem, "unusable_devices"_a = unusable));
  }
  return table;
}

}  // namespace

void bind_devices(py::module_& module) {
  module.def("device_table", device_table);
  module.def("current_device", current_device);
  module.def("platform_table", platform_table);
  module.def("has_called_drivers", runtime::has_called_drivers);

  py::class_<PoolUsage>(module, "PoolUsage")
      .def_readonly("used", &PoolUsage::used)
      .def_readonly("cached", &PoolUsage::cached)
      .def_readonly("cached_blocks", &PoolUsage::cached_blocks)
      .def_readonly("limit", &PoolUsage::limit);
  module.def("pool_usage", [] { return pool_usage(); });
  module.def("trim_pool", [] { trim_pool(); });
  module.def("set_pool_limit", [](uint64_t bytes) { set_pool_limit(bytes); });

  py::class_<Event>(module, "Event")
      .def("done", &Event::done)
      .def("synchronize", &Event::synchronize);
  py::class_<Stream>(module, "Stream")
      .def_static("create", [] { return Stream::create(); })
      .def_static("null", [] { return Stream::null(); })
      .def_static("current", [] { return Stream::current(); })
      .def("device", &Stream::device)
      .def("handle", &Stream::handle)
      .def("use", &Stream::use)
      .def("record", &Stream::record)
      .def("wait", &Stream::wait)
      .def("synchronize", &Stream::synchronize);
}

}  // namespace clarray::python

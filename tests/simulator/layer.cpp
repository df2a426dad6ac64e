// What the loader calls.
#include <CL/cl_layer.h>

#include <algorithm>
#include <cstdlib>

#include "simulator.h"

SIMULATOR_EXPORT cl_int clGetLayerInfo(cl_layer_info what, size_t room, void* value, size_t* size) {
  if (what != CL_LAYER_API_VERSION) return CL_INVALID_VALUE;
  return simulator::Reply{room, value, size}.as<cl_layer_api_version>(CL_LAYER_API_VERSION_100);
}

SIMULATOR_EXPORT cl_int clInitLayer(cl_uint count, const cl_icd_dispatch* driver,
                                    cl_uint* our_count, const cl_icd_dispatch** ours) {
  static cl_icd_dispatch table;
  *our_count = std::min<cl_uint>(count, sizeof(table) / sizeof(void*));
  std::memcpy(&table, driver, *our_count * sizeof(void*));
  if (simulator::profile() != nullptr) {
    simulator::enforce_limits(table);
    simulator::report_limits(table);
  }
  if (std::getenv("SIMULATOR_BAD_DRIVERS") != nullptr) simulator::add_bad_drivers(table);
  // As some loaders do to their list of drivers.
  if (char* list = std::getenv("OCL_ICD_FILENAMES"); list && std::getenv("SIMULATOR_SPLITS_LIST")) {
    std::replace(list, list + std::strlen(list), ':', '\0');
  }
  simulator::watch_calls(table);
  *ours = &table;
  return CL_SUCCESS;
}

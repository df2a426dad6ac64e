#include "blas/clblast_parameters.h"

#include <unordered_map>
#include <vector>

#include "runtime/context.h"
#include "runtime/fail.h"
#include "runtime/per_device.h"
#include "runtime/status.h"

namespace clarray::blas {
namespace {

using Parameters = std::unordered_map<std::string, size_t>;

// One of the kernels that a GEMM may launch.
struct KernelFamily {
  const char* name;
  const char *group_width, *group_height;       // the parameters that shape a work-group
  size_t (*local_elements)(const Parameters&);  // of local memory
  Parameters modest;                            // groups of 8 x 8, and 8 KB at most
};

const std::vector<KernelFamily>& families() {
  // clang-format off
  static const std::vector<KernelFamily> kFamilies = {
      {"Xgemm", "MDIMC", "NDIMC",
       [](const Parameters& p) {
         return p.at("KWG") * (p.at("SA") * p.at("MWG") + p.at("SB") * p.at("NWG"));
       },
       {{"GEMMK", 0}, {"KREG", 1}, {"KWG", 16}, {"KWI", 2}, {"MDIMA", 8}, {"MDIMC", 8}, {"MWG", 32},
        {"NDIMB", 8}, {"NDIMC", 8}, {"NWG", 32}, {"SA", 1}, {"SB", 1}, {"STRM", 0}, {"STRN", 0},
        {"VWM", 4}, {"VWN", 4}}},
      {"XgemmDirect", "MDIMCD", "NDIMCD",
       [](const Parameters& p) {
         return p.at("WGD") * (2 * p.at("WGD") + p.at("PADA") + p.at("PADB"));
       },
       {{"KWID", 2}, {"MDIMAD", 8}, {"MDIMCD", 8}, {"NDIMBD", 8}, {"NDIMCD", 8}, {"PADA", 1},
        {"PADB", 1}, {"VWMD", 1}, {"VWND", 1}, {"WGD", 16}}},
      {"Copy", "COPY_DIMX", "COPY_DIMY", [](const Parameters&) { return size_t{0}; },
       {{"COPY_DIMX", 8}, {"COPY_DIMY", 8}, {"COPY_VW", 1}, {"COPY_WPT", 1}}},
      {"Pad", "PAD_DIMX", "PAD_DIMY", [](const Parameters&) { return size_t{0}; },
       {{"PAD_DIMX", 8}, {"PAD_DIMY", 8}, {"PAD_WPTX", 1}, {"PAD_WPTY", 1}}},
      {"Transpose", "TRA_DIM", "TRA_DIM",
       [](const Parameters& p) {
         return p.at("TRA_WPT") * p.at("TRA_WPT") * p.at("TRA_DIM") *
                (p.at("TRA_DIM") + p.at("TRA_PAD"));
       },
       {{"TRA_DIM", 8}, {"TRA_PAD", 1}, {"TRA_SHUFFLE", 0}, {"TRA_WPT", 1}}},
      {"Padtranspose", "PADTRA_TILE", "PADTRA_TILE",
       [](const Parameters& p) {
         const size_t side = p.at("PADTRA_WPT") * p.at("PADTRA_TILE");
         return side * (side + p.at("PADTRA_PAD"));
       },
       {{"PADTRA_PAD", 1}, {"PADTRA_TILE", 8}, {"PADTRA_WPT", 1}}},
  };
  // clang-format on
  return kFamilies;
}

bool fits(const KernelFamily& family, const Parameters& parameters, Dtype dtype,
          const DeviceInfo& device) {
  const size_t width = parameters.at(family.group_width);
  const size_t height = parameters.at(family.group_height);
  return width <= device.max_work_item_sizes[0] && height <= device.max_work_item_sizes[1] &&
         width * height <= device.max_work_group_size &&
         family.local_elements(parameters) * itemsize(dtype) <= device.local_memory;
}

// The GEMMK=1 kernel, which CLBlast picks for Apple's and several Intel devices, gives wrong
// results for some sizes and reports success.
bool is_faulty(const Parameters& parameters) {
  const auto found = parameters.find("GEMMK");
  return found != parameters.end() && found->second != 0;
}

clblast::Precision precision_of(Dtype dtype) {
  return dtype == Dtype::kFloat32 ? clblast::Precision::kSingle : clblast::Precision::kDouble;
}

Parameters retrieve(const DeviceInfo& device, const char* kernel, Dtype dtype) {
  Parameters parameters;
  check(clblast::RetrieveParameters(runtime::device_handle(device), kernel, precision_of(dtype),
                                    parameters),
        "CLBlast's RetrieveParameters");
  return parameters;
}

}  // namespace

std::mutex& clblast_mutex() {
  static std::mutex mutex;
  return mutex;
}

void check(clblast::StatusCode code, std::string_view call) {
  const auto status = static_cast<int>(code);
  if (status > static_cast<int>(clblast::StatusCode::kInsufficientMemoryY)) {
    return runtime::check(status, call);  // an OpenCL code
  }
  throw DeviceError(fmt::format("{} failed with CLBlast status {}: update CLBlast and the OpenCL "
                                "driver, or choose another device with CLARRAY_DEVICE",
                                call, status),
                    status);
}

bool is_refused_kernel(int status) {
  return runtime::is_refused_group(status) || status == CL_BUILD_PROGRAM_FAILURE ||
         status == static_cast<int>(clblast::StatusCode::kInvalidLocalMemUsage);
}

ClblastParameters& ClblastParameters::of(int device) {
  return runtime::per_device<ClblastParameters>(device);
}

ClblastParameters::ClblastParameters(int device) : device_(device) {
  const DeviceInfo& info = devices()[device];
  const std::lock_guard lock(clblast_mutex());
  for (const Dtype dtype : {Dtype::kFloat32, Dtype::kFloat64}) {
    if (dtype == Dtype::kFloat64 && !info.fp64) continue;
    least_tiled_size_[ordinal(dtype)] =
        retrieve(info, "GemmRoutine", dtype).at("XGEMM_MIN_INDIRECT_SIZE");
    choose(dtype, Level::kTuned);
  }
  runtime::release_at_exit([] { clblast::ClearCache(); });
}

void ClblastParameters::choose(Dtype dtype, Level level) {
  const DeviceInfo& info = devices()[device_];
  // That leaves out Apple's CPU device, for which CLBlast has only very slow groups of one.
  for (const KernelFamily& family : families()) {
    if (!fits(family, family.modest, dtype, info)) level = Level::kNone;
  }
  for (const KernelFamily& family : families()) {
    if (level == Level::kNone) break;
    const Parameters current = retrieve(info, family.name, dtype);
    if (level == Level::kTuned && fits(family, current, dtype, info) && !is_faulty(current))
      continue;
    check(clblast::OverrideParameters(runtime::device_handle(info), family.name,
                                      precision_of(dtype), family.modest),
          "CLBlast's OverrideParameters");
  }
  levels_[ordinal(dtype)] = level;
  for (std::atomic<bool>& called : called_[ordinal(dtype)]) called = false;
}

void ClblastParameters::step_down(Dtype dtype, Level refused) {
  const std::lock_guard lock(clblast_mutex());
  if (level(dtype) != refused) return;
  choose(dtype, refused == Level::kTuned ? Level::kModest : Level::kNone);
}

bool ClblastParameters::is_tiled(Dtype dtype, double multiply_adds) const {
  const auto side = static_cast<double>(least_tiled_size_[ordinal(dtype)]);
  return multiply_adds >= side * side * side;
}

}  // namespace clarray::blas

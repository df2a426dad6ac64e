#include "blas/clblast_parameters.h"

#include <algorithm>
#include <map>
#include <unordered_map>
#include <vector>

#include "ops/refusal.h"
#include "runtime/context.h"
#include "runtime/fail.h"
#include "runtime/interpreter.h"
#include "runtime/per_device.h"
#include "runtime/status.h"

namespace clarray::blas {
namespace {

using Parameters = std::unordered_map<std::string, size_t>;

// One of the kernels in a GEMM's program.
struct KernelFamily {
  const char* name;
  const char *group_width, *group_height;       // the parameters that shape a work-group
  size_t (*local_elements)(const Parameters&);  // of local memory
  Parameters modest;                            // groups of 8 x 8, and 8 KB at most
};

constexpr size_t kGemm = 0, kTranspose = 4;  // in the list below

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

// CLBlast's matrices are column-major, so its M is the columns.
Parameters gemm_parameters(const Tile& tile) {
  const auto size = [](int value) { return static_cast<size_t>(value); };
  const size_t across = size(tile.columns / tile.item_columns),
               down = size(tile.rows / tile.item_rows);
  // clang-format off
  return {{"GEMMK", 0}, {"KREG", 1}, {"KWG", size(tile.depth)}, {"KWI", size(tile.depth)},
          {"MDIMA", across}, {"MDIMC", across}, {"MWG", size(tile.columns)},
          {"NDIMB", down}, {"NDIMC", down}, {"NWG", size(tile.rows)}, {"SA", 1}, {"SB", 1},
          {"STRM", 1}, {"STRN", 1}, {"VWM", size(tile.lanes)}, {"VWN", size(tile.lanes)}};
  // clang-format on
}

// One device's parameters. It needs the mutex.
class Setup {
 public:
  explicit Setup(int device) : device_(devices()[device]) {
    runtime::release_at_exit([] { clblast::ClearCache(); });
  }

  // For each family, CLBlast's own parameters where they are usable.
  const std::vector<Parameters>& stock(Dtype dtype) {
    const auto known = stock_.find(dtype);
    if (known != stock_.end()) return known->second;
    std::vector<Parameters> all;
    for (const KernelFamily& family : families()) {
      const Parameters own = retrieve(device_, family.name, dtype);
      all.push_back(fits(family, own, dtype, device_) && !is_faulty(own) ? own : family.modest);
    }
    return stock_[dtype] = all;
  }

  void use(const Tile& tile, Dtype dtype) {
    if (in_use_[dtype] == tile.name()) return;
    std::vector<Parameters> all = stock(dtype);
    if (tile.family == Family::kClblast) {
      all[kGemm] = gemm_parameters(tile);
      const Parameters wide = {{"TRA_DIM", 16}, {"TRA_PAD", 1}, {"TRA_SHUFFLE", 0}, {"TRA_WPT", 4}};
      if (fits(families()[kTranspose], wide, dtype, device_)) all[kTranspose] = wide;
    }
    in_use_.erase(dtype);
    for (size_t n = 0; n < all.size(); ++n) set(families()[n].name, dtype, all[n]);
    set("GemmRoutine", dtype,
        {{"XGEMM_MIN_INDIRECT_SIZE", 0}});  // never the kernel for small sizes
    in_use_[dtype] = tile.name();
  }

 private:
  void set(const char* kernel, Dtype dtype, const Parameters& parameters) const {
    check(clblast::OverrideParameters(runtime::device_handle(device_), kernel, precision_of(dtype),
                                      parameters),
          "CLBlast's OverrideParameters");
  }

  const DeviceInfo& device_;
  std::map<Dtype, std::vector<Parameters>> stock_;
  std::map<Dtype, std::string> in_use_;
};

}  // namespace

std::mutex& clblast_mutex() {
  static std::mutex mutex;
  return mutex;
}

void check(clblast::StatusCode code, std::string_view call) {
  const auto status = static_cast<int>(code);
  if (runtime::is_refused_group(status) || status == CL_BUILD_PROGRAM_FAILURE ||
      code == clblast::StatusCode::kInvalidLocalMemUsage) {
    fail<Refusal>("{} failed with status {}", call, status);
  }
  if (status > static_cast<int>(clblast::StatusCode::kInsufficientMemoryY)) {
    return runtime::check(status, call);  // an OpenCL code
  }
  throw DeviceError(fmt::format("{} failed with CLBlast status {}: update CLBlast and the OpenCL "
                                "driver, or choose another device with CLARRAY_DEVICE",
                                call, status),
                    status);
}

bool can_run_clblast(int device, Dtype dtype) {
  return std::all_of(families().begin(), families().end(), [&](const KernelFamily& family) {
    return fits(family, family.modest, dtype, devices()[device]);
  });
}

Tile stock_clblast_tile(int device, Dtype dtype) {
  const std::unique_lock lock = runtime::lock_patiently(clblast_mutex());
  const std::vector<Parameters>& stock = runtime::per_device<Setup>(device).stock(dtype);
  const auto at = [&](const char* key) { return static_cast<int>(stock[kGemm].at(key)); };
  return Tile{Family::kStockClblast,
              at("NWG"),
              at("MWG"),
              at("KWG"),
              at("NWG") / at("NDIMC"),
              at("MWG") / at("MDIMC"),
              at("VWM"),
              at("MDIMC") * at("NDIMC")};
}

void use_clblast_tile(const Tile& tile, int device, Dtype dtype) {
  runtime::per_device<Setup>(device).use(tile, dtype);
}

}  // namespace clarray::blas

#include "blas/table_file.h"

#include <climits>
#include <fstream>
#include <nlohmann/json.hpp>

#include "runtime/binary_store.h"
#include "runtime/fail.h"
#include "runtime/files.h"
#include "runtime/hash.h"
#include "runtime/kernel_files.h"
#include "runtime/status.h"

namespace clarray::blas {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

// docs/tuning.md describes it. Every later release must read every earlier format.
constexpr int kFormat = 1;

constexpr uintmax_t kMostBytes = 1 << 20;
constexpr size_t kLongestCause = 200;

constexpr std::pair<const char*, int Tile::*> kSizes[] = {{"rows", &Tile::rows},
                                                          {"columns", &Tile::columns},
                                                          {"depth", &Tile::depth},
                                                          {"item_rows", &Tile::item_rows},
                                                          {"item_columns", &Tile::item_columns},
                                                          {"lanes", &Tile::lanes},
                                                          {"group_size", &Tile::group_size}};

double read_figure(const Json& json, const char* key) {
  const double figure = json.get<double>();
  if (figure < 1e-30 || figure > 1e3) fail<Error>("\"{}\" is not a likely time", key);
  return figure;
}

Json rounded(double figure) { return Json::parse(fmt::format("{:.3e}", figure)); }

Entry read_entry(const Json& json, int device) {
  Entry entry{};
  const auto kernel = json.at("kernel").get<std::string>();
  const auto family = std::find(kFamilyNames.begin(), kFamilyNames.end(), kernel);
  if (family == kFamilyNames.end()) throw Error("it names an unknown kernel");
  entry.tile.family = static_cast<Family>(family - kFamilyNames.begin());
  const auto count = [&](const char* key) {
    const Json& value = json.at(key);
    if (!value.is_number_unsigned() || value < 1 || value > INT_MAX)
      fail<Error>("\"{}\" is not a size", key);
    return value.get<int>();
  };
  for (const auto& [key, size] : kSizes) entry.tile.*size = count(key);
  entry.speed.resident = count("resident");
  if (!entry.tile.is_valid()) fail<Error>("{} is not a possible tile", entry.tile.name());
  for (const auto& [key, time] : kSpeedTimes)
    entry.speed.*time = read_figure(json.at("seconds").at(key), key);
  entry.speed.gathering = estimate_speed(entry.tile, device).gathering;
  for (size_t n = 0; n < entry.speed.gathering.size() && json.contains("gathering"); ++n) {
    entry.speed.gathering[n] = read_figure(json["gathering"].at(n), "gathering");
  }
  return entry;
}

std::string passes_key(Dtype dtype) { return fmt::format("{}_convolution", name_of(dtype)); }

Table untuned_table(int device) {
  const PassSpeed passes = estimate_pass_speed(device);
  return {{}, {true, true}, {passes, passes}};
}

Table read_table(const Json& json, int device) {
  if (json.at("format") != kFormat) fail<Error>("this release reads only format {}", kFormat);
  Table table = untuned_table(device);
  for (const Dtype dtype : kTunedDtypes) {
    const Json& entries = json.at(std::string(name_of(dtype)));
    table.is_untuned[Table::place(dtype)] = entries.is_null();
    if (entries.is_null()) continue;
    for (const Json& entry : entries.get_ref<const Json::array_t&>())
      table.entries(dtype).push_back(read_entry(entry, device));
    if (const auto passes = json.find(passes_key(dtype)); passes != json.end()) {
      for (const auto& [key, time] : kPassTimes)
        table.passes[Table::place(dtype)].*time = read_figure(passes->at(key), key);
    }
  }
  return table;
}

// Each entry has a line.
std::string write_table(const DeviceInfo& device, const Table& table) {
  const auto quoted = [](const std::string& text) {
    return Json(text).dump(-1, ' ', false, Json::error_handler_t::replace);
  };
  std::string text = fmt::format("{{\n  \"format\": {},\n  \"device\": {},\n  \"driver\": {}",
                                 kFormat, quoted(device.name), quoted(device.driver));
  for (const Dtype dtype : kTunedDtypes) {
    std::string lines;
    for (const auto& [tile, speed] : table.entries(dtype)) {
      nlohmann::ordered_json json{{"kernel", kFamilyNames[static_cast<size_t>(tile.family)]}};
      for (const auto& [key, size] : kSizes) json[key] = tile.*size;
      json["resident"] = speed.resident;
      for (const auto& [key, time] : kSpeedTimes) json["seconds"][key] = rounded(speed.*time);
      for (const double factor : speed.gathering) json["gathering"].push_back(rounded(factor));
      lines += (lines.empty() ? "\n    " : ",\n    ") + json.dump();
    }
    text += fmt::format(",\n  \"{}\": {}", name_of(dtype),
                        table.is_untuned[Table::place(dtype)] ? "null" : "[" + lines + "\n  ]");
    if (table.is_untuned[Table::place(dtype)]) continue;
    Json passes;
    for (const auto& [key, time] : kPassTimes)
      passes[key] = rounded(table.passes[Table::place(dtype)].*time);
    text += fmt::format(",\n  \"{}\": {}", passes_key(dtype), passes.dump());
  }
  return text + "\n}\n";
}

// "NVIDIA H100 80GB" gives "nvidia-h100-80gb".
std::string file_stem(const DeviceInfo& device) {
  constexpr size_t kLongest = 64;
  std::string stem;
  for (const char c : device.name.substr(0, kLongest)) {
    if ((c >= 'a' && c <= 'z') || (c >= '0' && c <= '9')) {
      stem += c;
    } else if (c >= 'A' && c <= 'Z') {
      stem += static_cast<char>(c - 'A' + 'a');
    } else if (!stem.empty() && stem.back() != '-') {
      stem += '-';
    }
  }
  return stem.substr(0, stem.find_last_not_of('-') + 1);
}

// Empty if there is no cache folder.
fs::path table_path(const DeviceInfo& device) {
  const fs::path folder = runtime::BinaryStore::default_folder();
  if (folder.empty()) return {};
  const uint64_t hash =
      runtime::stable_hash(fmt::format("{}\n{}\n{}", device.platform, device.name, device.driver));
  return folder / "tuning" / fmt::format("{}-{:016x}.json", file_stem(device), hash);
}

}  // namespace

Table load_table(int device) {
  const fs::path path = table_path(devices()[device]);
  if (std::error_code error; fs::exists(path, error)) {
    try {
      if (fs::is_directory(path)) throw Error("it is a directory");
      if (fs::file_size(path) > kMostBytes) throw Error("it is larger than 1 MB");
      std::ifstream file(path, std::ios::binary);
      if (!file) throw Error("it cannot be opened");
      return read_table(Json::parse(file), device);
    } catch (const std::exception& problem) {
      // The parser quotes the file, which may hold anything.
      std::string cause = std::string(problem.what()).substr(0, kLongestCause);
      std::replace_if(
          cause.begin(), cause.end(), [](char c) { return c < ' ' || c > '~'; }, '?');
      runtime::warn(fmt::format(
          "the tuning file {} is not used: {}. Run `python -m clarray tune` again, or delete it.",
          path.u8string(), cause));
    }
  }
  const std::string shipped = fmt::format("tuning/{}.json", file_stem(devices()[device]));
  if (!runtime::has_kernel_file(shipped)) return untuned_table(device);
  return read_table(Json::parse(runtime::kernel_file(shipped)), device);
}

fs::path prepare_table_folder(const DeviceInfo& device) {
  const fs::path path = table_path(device);
  if (path.empty()) throw Error("tune: there is no folder to save in; set CLARRAY_CACHE_DIR");
  std::error_code error;
  if (fs::is_directory(path, error))
    fail<Error>("tune: {} is a directory; delete it", path.u8string());
  fs::create_directories(path.parent_path(), error);
  const fs::path trial = fs::path(path) += ".trial";
  if (!error) error = runtime::replace_file(trial, "");
  if (error) {
    fail<Error>("tune: cannot write in {}: {}; set CLARRAY_CACHE_DIR to another folder",
                path.parent_path().u8string(), error.message());
  }
  fs::remove(trial, error);
  return path;
}

void save_table(const DeviceInfo& device, const Table& table) {
  const fs::path path = table_path(device);
  if (const std::error_code error = runtime::replace_file(path, write_table(device, table))) {
    fail<Error>("tune: cannot write {}: {}", path.u8string(), error.message());
  }
}

}  // namespace clarray::blas

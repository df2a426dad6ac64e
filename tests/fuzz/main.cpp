// `fuzzer SEED SECONDS` feeds the translator one input for each seed from SEED on. It stops at a
// crash, a sanitizer's finding, a wrong exception, a hang or too much memory, and prints the seed
// and its input. `fuzzer SEED` shows that one input, and what becomes of it.
#include <fmt/core.h>
#include <sanitizer/common_interface_defs.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <thread>

#include "clarray/error.h"
#include "inputs.h"

// The project hides its symbols, and GCC's sanitizers are shared libraries that must find these.
// ASan keeps each distinct stack that allocates, so deep ones would fill the memory in a long run.
extern "C" [[gnu::visibility("default")]] const char* __asan_default_options() {
  return "hard_rss_limit_mb=2048:max_allocation_size_mb=512:quarantine_size_mb=64:"
         "malloc_context_size=4:handle_abort=1";
}
extern "C" [[gnu::visibility("default")]] const char* __ubsan_default_options() {
  return "print_stacktrace=1:abort_on_error=1";
}

namespace {

namespace fuzz = clarray::dialect::fuzz;

// Of the processor's time, so that a busy machine is no hang. The sanitizers cost about 20 times.
constexpr double kSecondsForAHang = 30;

std::atomic<uint64_t> current_seed;
std::string current_input;

double processor_seconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

void print_input() {
  std::fprintf(stderr, "\nFAILED at seed %llu: ", static_cast<unsigned long long>(current_seed));
  std::fwrite(current_input.data(), 1, current_input.size(), stderr);
}

[[noreturn]] void watch_for_hangs() {
  uint64_t seed = current_seed;
  for (double start = processor_seconds();; std::this_thread::sleep_for(std::chrono::seconds(1))) {
    if (const uint64_t now = current_seed; now != seed) {
      seed = now;
      start = processor_seconds();
    } else if (processor_seconds() - start > kSecondsForAHang) {
      std::fputs("The translator hangs.\n", stderr);
      std::abort();
    }
  }
}

// The OpenCL C, or the error. Any other exception aborts.
std::pair<bool, std::string> run(uint64_t seed) noexcept {
  const fuzz::Input input = fuzz::make_input(seed);
  current_input = to_string(input);
  current_seed = seed;
  try {
    return {true, translate(input)};
  } catch (const clarray::CompileError& error) {
    return {false, error.what()};
  }
}

}  // namespace

int main(int count, char** arguments) {
  if (count != 2 && count != 3) {
    std::fputs("usage: fuzzer SEED [SECONDS]\n", stderr);
    return 2;
  }
  __sanitizer_set_death_callback(print_input);
  std::thread(watch_for_hangs).detach();
  const uint64_t first = std::strtoull(arguments[1], nullptr, 10);
  if (count == 2) {
    const std::string outcome = run(first).second;
    fmt::print("{}====\n{}\n", current_input, outcome);
    return 0;
  }
  const auto end =
      std::chrono::steady_clock::now() + std::chrono::duration<double>(std::atof(arguments[2]));
  uint64_t seed = first;
  uint64_t translated = 0;
  std::pair<double, uint64_t> slowest;
  for (; std::chrono::steady_clock::now() < end; ++seed) {
    const double start = processor_seconds();
    translated += run(seed).first;
    slowest = std::max(slowest, {processor_seconds() - start, seed});
  }
  fmt::print(
      "No failure in {} inputs from seed {}. {} were translated. The slowest, seed {}, took {:.2f} "
      "s.\n",
      seed - first, first, translated, slowest.second, slowest.first);
}

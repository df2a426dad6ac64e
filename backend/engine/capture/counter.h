// The state of a random generator, kept where a recording can advance it.
#pragma once

#include <atomic>
#include <cstdint>
#include <utility>

namespace clarray::engine {

struct Counter {
  // The key, and the first of `count` numbers that no other call gets.
  std::pair<uint64_t, uint64_t> take(uint64_t count) { return {key, next.fetch_add(count)}; }

  std::atomic<uint64_t> key{0}, next{0};
};

}  // namespace clarray::engine

// Packs the temporaries of a tape into a few buffers, so that those that never live together share
// their bytes.
#pragma once

#include <cstdint>
#include <vector>

namespace clarray::engine {

struct Tenant {
  uint64_t bytes;
  int first, last;    // the launches between which it lives
  bool needs_origin;  // its user takes a buffer and no offset
};

struct Arena {
  struct Place {
    int buffer;
    uint64_t offset;  // a multiple of kAlignment
  };

  static constexpr uint64_t kAlignment = 512;

  // Only a tenant that is larger than `most_bytes` has a buffer that is.
  Arena(const std::vector<Tenant>& tenants, uint64_t most_bytes);

  std::vector<uint64_t> buffer_bytes;
  std::vector<Place> places;  // of each tenant
};

}  // namespace clarray::engine

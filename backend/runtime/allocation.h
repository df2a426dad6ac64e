#pragma once

#include <CL/cl.h>

#include <cstdint>
#include <memory>

namespace clarray::runtime {

struct Block;
class Pool;

// Device memory that an array and its views share. It returns to the pool when they are gone.
class Allocation {
 public:
  Allocation(int device, uint64_t bytes);
  Allocation(const Allocation&) = delete;
  Allocation& operator=(const Allocation&) = delete;
  ~Allocation();

  int device() const { return device_; }
  uint64_t bytes() const { return bytes_; }

  // These are null for zero bytes, which OpenCL cannot allocate.
  Block* block() const { return block_.get(); }
  cl_mem buffer() const;
  uint64_t address() const;

 private:
  int device_;
  uint64_t bytes_;
  Pool& pool_;
  std::unique_ptr<Block> block_;
};

}  // namespace clarray::runtime

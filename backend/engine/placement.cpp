#include "engine/placement.h"

#include "engine/failures.h"
#include "runtime/fail.h"
#include "runtime/status.h"

namespace clarray::engine {
namespace {

using runtime::check;

// To a block of at most `most_bytes`. If it throws, the array stays where it is.
void move_out(runtime::Allocation& borrower, uint64_t most_bytes, runtime::Pool& pool) {
  std::unique_ptr<runtime::Block> block = pool.take(borrower.block_bytes(), most_bytes);
  if (!block) pool.fail_to_allocate(borrower.bytes());
  try {
    if (runtime::Queue* queue = borrower.block()->last_queue) {
      check(clEnqueueCopyBuffer(queue->handle().get(), claim(borrower.block(), *queue),
                                claim(block.get(), *queue), 0, 0, borrower.bytes(), 0, nullptr,
                                nullptr),
            "clEnqueueCopyBuffer");
    }
  } catch (...) {
    pool.give_back(std::move(block));
    throw;
  }
  borrower.free_block();
  borrower.set_block(std::move(block));
}

// For when other programs have filled the device. The array gives up more than it then asks for.
void move_through_host(runtime::Allocation& borrower, runtime::Queue& queue, runtime::Pool& pool) {
  std::vector<std::byte> host(borrower.bytes());
  check(clEnqueueReadBuffer(queue.handle().get(), claim(borrower, queue), CL_TRUE, 0, host.size(),
                            host.data(), 0, nullptr, nullptr),
        "clEnqueueReadBuffer");
  borrower.free_block();
  pool.trim();
  try {
    borrower.set_block(pool.take(borrower.block_bytes()));
    if (borrower.block() == nullptr) pool.fail_to_allocate(borrower.bytes());
    check(clEnqueueWriteBuffer(queue.handle().get(), claim(borrower, queue), CL_TRUE, 0,
                               host.size(), host.data(), 0, nullptr, nullptr),
          "clEnqueueWriteBuffer");
  } catch (const Error& error) {
    spoil(borrower, error.what());
  }
}

}  // namespace

void place(runtime::Allocation& allocation, runtime::Pool& pool) {
  if (allocation.block() != nullptr || allocation.bytes() == 0) return;
  while (const auto borrower = pool.borrower_in_way_of(allocation.block_bytes())) {
    move_out(*borrower, borrower->block()->bytes - 1, pool);
  }
  allocation.set_block(pool.take(allocation.block_bytes(), UINT64_MAX));
  if (allocation.block() == nullptr) pool.fail_to_allocate(allocation.bytes());
}

bool call_in_loans(runtime::Pool& pool, runtime::Queue& queue) {
  bool has_moved = false;
  while (const auto borrower = pool.any_borrower()) {
    try {
      move_out(*borrower, borrower->block_bytes(), pool);
    } catch (const Error&) {
      if (!Failure::current().lacks_memory) throw;
      move_through_host(*borrower, queue, pool);
    }
    has_moved = true;
  }
  return has_moved;
}

cl_mem claim(runtime::Allocation& allocation, runtime::Queue& queue) {
  refuse_if_mapped(allocation);
  return claim(allocation.block(), queue);
}

cl_mem claim(runtime::Block* block, runtime::Queue& queue) {
  if (block == nullptr) return nullptr;
  if (block->mapped != nullptr) check(block->unmap(), "clEnqueueUnmapMemObject");
  if (block->last_queue != &queue) {
    if (block->last_queue != nullptr) queue.wait(block->last_queue->mark());
    block->last_queue = &queue;
  }
  return block->buffer.get();
}

void refuse_if_mapped(const runtime::Allocation& allocation) {
  if (allocation.map_count == 0) return;
  fail<ValueError>(
      "an array is mapped to the host, so the device cannot use it or its views; delete what "
      "map_to_host returned first");
}

}  // namespace clarray::engine

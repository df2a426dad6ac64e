#include "engine/placement.h"

#include "engine/failures.h"
#include "runtime/fail.h"
#include "runtime/status.h"

namespace clarray::engine {
namespace {

using runtime::check;

using BlockPtr = std::unique_ptr<runtime::Block>;

// The block is null if the pool had none. If this throws, the array stays where it is.
template <typename Fill>
void fill_and_set(runtime::Allocation& allocation, BlockPtr block, runtime::Pool& pool, Fill fill) {
  if (!block) pool.fail_to_allocate(allocation.bytes());
  try {
    fill(*block);
  } catch (...) {
    pool.give_back(std::move(block));
    throw;
  }
  allocation.set_block(std::move(block));
}

void move_out(runtime::Allocation& borrower, BlockPtr new_block, runtime::Pool& pool) {
  fill_and_set(borrower, std::move(new_block), pool, [&](runtime::Block& block) {
    runtime::Queue* queue = borrower.block()->last_queue;
    if (queue == nullptr) return;
    check(clEnqueueCopyBuffer(queue->handle().get(), claim(borrower.block(), *queue),
                              claim(&block, *queue), 0, 0, borrower.bytes(), 0, nullptr, nullptr),
          "clEnqueueCopyBuffer");
  });
}

// If the pool is not to grow, the borrower takes a lesser loan, which may be a smaller array's.
void recall(runtime::Allocation& borrower, runtime::Pool& pool) {
  const uint64_t bytes = borrower.block_bytes();
  BlockPtr block = pool.take_new(bytes);
  if (!block) {
    if (const auto smaller = pool.smaller_borrower(bytes)) recall(*smaller, pool);
    block = pool.take(bytes, borrower.block()->bytes - 1);
  }
  move_out(borrower, std::move(block), pool);
}

// For an array that has no block.
void give_block(runtime::Allocation& allocation, BlockPtr new_block, runtime::Queue& queue,
                runtime::Pool& pool) {
  const std::vector<std::byte>& host = allocation.host_copy;
  fill_and_set(allocation, std::move(new_block), pool, [&](runtime::Block& block) {
    if (host.empty()) return;
    check(clEnqueueWriteBuffer(queue.handle().get(), claim(&block, queue), CL_TRUE, 0, host.size(),
                               host.data(), 0, nullptr, nullptr),
          "clEnqueueWriteBuffer");
  });
}

// For when other programs have filled the device. The array gives up more than it then asks for.
// If it is refused even so, its value waits on the host for its next use.
void move_through_host(runtime::Allocation& borrower, runtime::Queue& queue, runtime::Pool& pool) {
  std::vector<std::byte> host(borrower.bytes());
  check(clEnqueueReadBuffer(queue.handle().get(), claim(borrower, queue), CL_TRUE, 0, host.size(),
                            host.data(), 0, nullptr, nullptr),
        "clEnqueueReadBuffer");
  borrower.free_block();
  borrower.host_copy = std::move(host);
  pool.trim();
  try {
    give_block(borrower, pool.take(borrower.block_bytes()), queue, pool);
  } catch (const Error&) {
    if (!Failure::current().lacks_memory) throw;
  }
}

}  // namespace

void place(runtime::Allocation& allocation, runtime::Queue& queue, runtime::Pool& pool) {
  if (allocation.block() != nullptr || allocation.bytes() == 0) return;
  while (const auto borrower = pool.borrower_in_way_of(allocation.block_bytes())) {
    recall(*borrower, pool);
  }
  give_block(allocation, pool.take(allocation.block_bytes(), UINT64_MAX), queue, pool);
}

void place_without_loan(runtime::Allocation& allocation, runtime::Queue& queue,
                        runtime::Pool& pool) {
  place(allocation, queue, pool);
  if (allocation.block()->is_lent())
    move_out(allocation, pool.take(allocation.block_bytes()), pool);
}

bool call_in_loans(runtime::Pool& pool, runtime::Queue& queue) {
  bool has_moved = false;
  while (const auto borrower = pool.any_borrower()) {
    try {
      move_out(*borrower, pool.take(borrower->block_bytes()), pool);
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

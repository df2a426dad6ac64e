// The part of Engine that lends arrays' memory to the host and to other libraries.
#include "engine/capture/recording.h"
#include "engine/engine.h"
#include "engine/placement.h"
#include "runtime/status.h"

namespace clarray::engine {

cl_mem Engine::share(const Array& array, const cl::CommandQueue& peer) {
  runtime::Allocation& allocation = array.allocation();
  refuse_if_mapped(allocation);
  interrupt_recording(array, "gives an array to another library");
  runtime::share(allocation, peer);
  keep_in_memory(array, true);
  flush();
  enqueue_with_retry([&] {
    place_without_loan(allocation, *context_.current_queue(), context_.pool());
    runtime::Block& block = *allocation.block();
    if (block.kind == runtime::Block::kPooled) block.kind = runtime::Block::kExported;
    runtime::publish(allocation);
  });
  run("", OpaqueCommand{{array}, {}, [](runtime::Queue&, const Buffers&) {
                        }});  // puts the peer after its last use
  return allocation.buffer();
}

std::byte* Engine::map(const Array& array) {
  const runtime::Blocking blocking;
  runtime::Allocation& allocation = array.allocation();
  std::byte* data = nullptr;
  enqueue_with_retry([&] {
    refuse_if_spoiled(allocation);
    if (allocation.map_count == 0) {
      runtime::Queue& queue = *context_.current_queue();
      place_without_loan(allocation, queue, context_.pool());
      claim(allocation, queue);
      runtime::Block& block = *allocation.block();
      block.mapped = queue.map(block.buffer, CL_MAP_READ | CL_MAP_WRITE, 0, block.bytes);
    }
    ++allocation.map_count;
    allocation.has_value = true;
    data = allocation.block()->mapped;
  });
  return data;
}

void Engine::unmap(const Array& array) noexcept {
  const Lock lock = runtime::lock_patiently(mutex_);
  runtime::Allocation& allocation = array.allocation();
  if (--allocation.map_count > 0) return;
  runtime::Block& block = *allocation.block();
  block.unmap();  // the next use reports a failure
  try {
    runtime::Peers peers(*block.last_queue);
    peers.add(allocation);
    peers.go_next();
  } catch (const Error& error) {
    runtime::warn(error.what());
  }
}

}  // namespace clarray::engine

#include "clarray/transfer.h"

#include <cstring>

#include "engine/capture/recording.h"
#include "engine/engine.h"
#include "runtime/events.h"
#include "runtime/fork.h"
#include "runtime/interpreter.h"
#include "runtime/status.h"

namespace clarray {
namespace {

using engine::Buffers;
using engine::OpaqueCommand;
using runtime::Context;
using runtime::Queue;
using runtime::StagingRing;

// Below this, a copy is over too soon to let an interpreter's other threads run.
constexpr int64_t kLongCopyBytes = 1 << 20;

const cl::Buffer& buffer_of(const Array& array) { return array.allocation().block()->buffer; }
size_t byte_offset(const Array& array) { return array.offset() * itemsize(array.dtype()); }

// A part of a contiguous array, and its place in the staging ring.
struct Piece {
  size_t start, bytes;
  StagingRing::Slot slot;
};

// Cuts an array into pieces, which are valid while this lives.
class Pieces {
 public:
  explicit Pieces(const Array& array)
      : context_(Context::of(array.device())), total_(array.nbytes()) {}

  std::optional<Piece> next() {
    if (start_ >= total_) return std::nullopt;
    const size_t bytes = std::min(total_ - start_, context_.staging().chunk_bytes());
    const StagingRing::Slot slot = ring_->acquire(bytes, context_.current_queue()->handle());
    return Piece{std::exchange(start_, start_ + bytes), bytes, slot};
  }

 private:
  Context& context_;
  runtime::Staging::Lease ring_ = context_.staging().lease();
  size_t total_, start_ = 0;
};

void upload_staged(const Array& destination, const std::byte* source) {
  Pieces pieces(destination);
  while (const std::optional<Piece> piece = pieces.next()) {
    std::memcpy(piece->slot.data, source + piece->start, piece->bytes);
    const auto write = [&](Queue& queue, const Buffers&) {
      runtime::check(queue.handle().enqueueWriteBuffer(
                         buffer_of(destination), CL_FALSE, byte_offset(destination) + piece->start,
                         piece->bytes, piece->slot.data, nullptr, piece->slot.last_use),
                     "clEnqueueWriteBuffer");
    };
    engine::submit("upload", OpaqueCommand{{}, {destination}, write});
  }
}

// The host copies one piece out of the ring while the device fills the next.
void download_staged(const Array& source, std::byte* destination) {
  Pieces pieces(source);
  std::optional<Piece> arriving;
  do {
    const std::optional<Piece> piece = pieces.next();
    const auto read = [&](Queue& queue, const Buffers&) {
      runtime::check(queue.handle().enqueueReadBuffer(
                         buffer_of(source), CL_FALSE, byte_offset(source) + piece->start,
                         piece->bytes, piece->slot.data, nullptr, piece->slot.last_use),
                     "clEnqueueReadBuffer");
    };
    if (piece) engine::submit("download", OpaqueCommand{{source}, {}, read});
    if (arriving) {
      runtime::wait_for(*arriving->slot.last_use);
      std::memcpy(destination + arriving->start, arriving->slot.data, arriving->bytes);
    }
    arriving = piece;
  } while (arriving);
}

// A blocking map cannot be interrupted, so this comes first and takes the long wait.
void wait_for_uses(const Array& array) {
  cl::Event done;
  engine::submit(
      "", OpaqueCommand{{array}, {}, [&](Queue& queue, const Buffers&) { done = queue.mark(); }});
  runtime::wait_for(done);
}

// Calls `copy` with the array's own memory.
template <typename Copy>
void copy_mapped(std::string_view op, const Array& array, cl_map_flags flags, Copy copy) {
  const runtime::Blocking blocking;
  wait_for_uses(array);
  OpaqueCommand command;
  (flags == CL_MAP_READ ? command.reads : command.writes) = {array};
  command.enqueue = [&](Queue& queue, const Buffers&) {
    runtime::Block& block = *array.allocation().block();
    block.mapped = queue.map(block.buffer, flags, byte_offset(array), array.nbytes());
    copy(block.mapped);
    runtime::check(block.unmap(), "clEnqueueUnmapMemObject");
  };
  engine::submit(op, command);
}

bool should_map(const Array& array) {
  Context& context = Context::of(array.device());
  return context.info().unified_memory &&
         static_cast<size_t>(array.nbytes()) > context.staging().chunk_bytes();
}

void download_contiguous(const Array& source, std::byte* destination) {
  std::optional<runtime::Blocking> blocking;
  if (source.nbytes() > kLongCopyBytes) blocking.emplace();
  if (!should_map(source)) return download_staged(source, destination);
  copy_mapped("download", source, CL_MAP_READ,
              [&](const std::byte* data) { std::memcpy(destination, data, source.nbytes()); });
}

// Keeps an array's memory, and keeps it mapped.
struct Mapping {
  Array array;
  std::byte* block = engine::Engine::of(array.device()).map(array);

  ~Mapping() { engine::Engine::of(array.device()).unmap(array); }
};

}  // namespace

void upload(const Array& destination, const void* source) {
  if (engine::record_upload(destination, source)) return;
  if (!destination.is_c_contiguous()) {
    const Array packed(destination.shape(), destination.dtype(), destination.device());
    upload(packed, source);
    return engine::copy("upload", destination, packed);
  }
  std::optional<runtime::Blocking> blocking;
  if (destination.nbytes() > kLongCopyBytes) blocking.emplace();
  if (!should_map(destination)) {
    return upload_staged(destination, static_cast<const std::byte*>(source));
  }
  copy_mapped("upload", destination, CL_MAP_WRITE_INVALIDATE_REGION,
              [&](std::byte* data) { std::memcpy(data, source, destination.nbytes()); });
}

void download(const Array& source, void* destination) {
  engine::interrupt_recording(source, engine::kHostRead);
  download_contiguous(engine::contiguous(source), static_cast<std::byte*>(destination));
  engine::Engine::of(source.device()).raise_faults();
}

std::shared_ptr<std::byte> map_to_host(const Array& array) {
  engine::interrupt_recording(array, engine::kHostRead);
  engine::Engine::of(array.device()).keep_in_memory(array, true);
  if (array.allocation().is_shared && array.allocation().map_count == 0) wait_for_uses(array);
  synchronize(array.device());
  if (array.size() == 0) return nullptr;
  const std::shared_ptr<Mapping> mapping = runtime::share_handles<Mapping>(array);
  return {mapping, mapping->block + byte_offset(array)};
}

Array to_device(const Array& array, int device) {
  if (array.device() == device) return engine::copy_as(array, array.dtype());
  Array result(array.shape(), array.dtype(), device);
  std::vector<std::byte> host(array.nbytes());
  download(array, host.data());
  upload(result, host.data());
  return result;
}

}  // namespace clarray

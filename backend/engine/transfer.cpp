#include "clarray/transfer.h"

#include <cstring>

#include "engine/capture/recording.h"
#include "engine/engine.h"
#include "runtime/events.h"
#include "runtime/fail.h"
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
  Pieces(const Array& array, size_t most_bytes)
      : array_(array),
        context_(Context::of(array.device())),
        most_bytes_(std::min(most_bytes, context_.staging().chunk_bytes())) {}

  std::optional<Piece> next() {
    const size_t bytes = std::min<size_t>(array_.nbytes() - start_, most_bytes_);
    if (bytes == 0) return std::nullopt;
    const StagingRing::Slot slot = ring_->acquire(bytes, context_.current_queue()->handle());
    return Piece{std::exchange(start_, start_ + bytes), bytes, slot};
  }

  void start_download(const Piece& piece) const {
    const auto read = [&](Queue& queue, const Buffers&) {
      runtime::check(queue.handle().enqueueReadBuffer(
                         buffer_of(array_), CL_FALSE, byte_offset(array_) + piece.start,
                         piece.bytes, piece.slot.data, nullptr, piece.slot.last_use),
                     "clEnqueueReadBuffer");
    };
    engine::submit("download", OpaqueCommand{{array_}, {}, read});
  }

  void start_upload(const Piece& piece) const {
    const auto write = [&](Queue& queue, const Buffers&) {
      runtime::check(queue.handle().enqueueWriteBuffer(
                         buffer_of(array_), CL_FALSE, byte_offset(array_) + piece.start,
                         piece.bytes, piece.slot.data, nullptr, piece.slot.last_use),
                     "clEnqueueWriteBuffer");
    };
    engine::submit("upload", OpaqueCommand{{}, {array_}, write});
  }

 private:
  const Array& array_;
  Context& context_;
  runtime::Staging::Lease ring_ = context_.staging().lease();
  size_t most_bytes_, start_ = 0;
};

// While the host has one piece, the device takes back the one before and fills the next.
template <typename Visit>
void relay_staged(const Array& array, HostAccess access, const Visit& visit,
                  size_t piece_bytes = kMostPieceBytes) {
  const bool reads = access != HostAccess::kWrite, writes = access != HostAccess::kRead;
  Pieces pieces(array, piece_bytes);
  std::optional<Piece> current;
  do {
    const std::optional<Piece> next = pieces.next();
    if (next && reads) pieces.start_download(*next);
    if (current) {
      if (reads) runtime::wait_for(*current->slot.last_use);
      visit(current->slot.data, current->start, current->bytes);
      if (writes) pieces.start_upload(*current);
    }
    current = next;
  } while (current);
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
  if (!should_map(source)) {
    return relay_staged(source, HostAccess::kRead,
                        [&](std::byte* data, size_t start, size_t bytes) {
                          std::memcpy(destination + start, data, bytes);
                        });
  }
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
    return relay_staged(destination, HostAccess::kWrite,
                        [&](std::byte* data, size_t start, size_t bytes) {
                          std::memcpy(data, static_cast<const std::byte*>(source) + start, bytes);
                        });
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

void relay(const Array& array, HostAccess access, const PieceVisitor& visit, size_t piece_bytes) {
  if (!array.is_c_contiguous()) fail<ValueError>("relay: the array is not contiguous; copy it");
  if (access != HostAccess::kRead && !array.is_writeable()) {
    fail<ValueError>("relay: the array is read-only; copy it");
  }
  if (piece_bytes == 0 || piece_bytes > kMostPieceBytes ||
      piece_bytes % itemsize(array.dtype()) != 0) {
    fail<ValueError>("relay: a piece must be whole {} elements, and 1 to {} bytes, not {}",
                     name_of(array.dtype()), kMostPieceBytes, piece_bytes);
  }
  engine::interrupt_recording(array, engine::kHostRead);
  if (should_map(array)) {
    const std::shared_ptr<std::byte> data = map_to_host(array);
    const size_t total = array.nbytes();
    for (size_t start = 0; start < total; start += piece_bytes) {
      visit(data.get() + start, start, std::min(piece_bytes, total - start));
    }
  } else {
    relay_staged(array, access, visit, piece_bytes);
  }
  if (access != HostAccess::kWrite) engine::Engine::of(array.device()).raise_faults();
}

Array to_device(const Array& array, int device) {
  if (array.device() == device) return engine::copy_as(array, array.dtype());
  engine::interrupt_recording(array, engine::kHostRead);
  const Array source = engine::contiguous(array);
  Array result(array.shape(), array.dtype(), device);
  relay(result, HostAccess::kWrite, [&](std::byte* data, size_t start, size_t bytes) {
    const int64_t size = itemsize(source.dtype());
    const int64_t first = source.offset() + static_cast<int64_t>(start) / size;
    download_contiguous(source.view({static_cast<int64_t>(bytes) / size}, {1}, first), data);
  });
  engine::Engine::of(array.device()).raise_faults();
  return result;
}

}  // namespace clarray

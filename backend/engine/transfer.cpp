#include "clarray/transfer.h"

#include <cstring>

#include "engine/engine.h"
#include "runtime/allocation.h"
#include "runtime/status.h"

namespace clarray {
namespace {

using runtime::Staging;

// A part of a contiguous array, and its place in the staging ring.
struct Piece {
  size_t start, bytes;
  Staging::Slot slot;
};

// Calls `transfer(piece, offset in the buffer)` on each piece in turn.
template <typename Transfer>
void for_each_piece(const Array& array, Staging& staging, Transfer transfer) {
  const auto total = static_cast<size_t>(array.nbytes());
  const size_t base = array.offset() * itemsize(array.dtype());
  for (size_t start = 0; start < total; start += Staging::kChunkBytes) {
    const size_t bytes = std::min(total - start, Staging::kChunkBytes);
    transfer(Piece{start, bytes, staging.acquire(bytes)}, base + start);
  }
}

Staging& staging_for(const Array& array) {
  return runtime::Context::of(array.device()).current_queue()->staging();
}

void upload_contiguous(const Array& destination, const std::byte* source) {
  Staging& staging = staging_for(destination);
  const std::lock_guard lock(staging.mutex);
  for_each_piece(destination, staging, [&](const Piece& piece, size_t offset) {
    std::memcpy(piece.slot.data, source + piece.start, piece.bytes);
    const auto enqueue = [buffer = destination.allocation().block()->buffer, piece,
                          offset](runtime::Queue& queue) {
      runtime::check(
          queue.handle().enqueueWriteBuffer(buffer, CL_FALSE, offset, piece.bytes, piece.slot.data,
                                            nullptr, piece.slot.last_use),
          "clEnqueueWriteBuffer");
    };
    engine::submit("upload", engine::OpaqueCommand{{}, {destination}, enqueue});
  });
}

// The host copies one piece out of the ring while the device fills the next.
void download_contiguous(const Array& source, std::byte* destination) {
  Staging& staging = staging_for(source);
  const std::lock_guard lock(staging.mutex);
  std::optional<Piece> arriving;
  const auto receive = [&] {
    if (!arriving) return;
    runtime::wait_for(*arriving->slot.last_use);
    std::memcpy(destination + arriving->start, arriving->slot.data, arriving->bytes);
  };
  for_each_piece(source, staging, [&](const Piece& piece, size_t offset) {
    const auto enqueue = [buffer = source.allocation().block()->buffer, piece,
                          offset](runtime::Queue& queue) {
      runtime::check(
          queue.handle().enqueueReadBuffer(buffer, CL_FALSE, offset, piece.bytes, piece.slot.data,
                                           nullptr, piece.slot.last_use),
          "clEnqueueReadBuffer");
    };
    engine::submit("download", engine::OpaqueCommand{{source}, {}, enqueue});
    receive();
    arriving = piece;
  });
  receive();
}

}  // namespace

void upload(const Array& destination, const void* source) {
  if (destination.is_c_contiguous()) {
    upload_contiguous(destination, static_cast<const std::byte*>(source));
    return;
  }
  const Array packed(destination.shape(), destination.dtype(), destination.device());
  upload(packed, source);
  engine::copy("upload", destination, packed);
}

void download(const Array& source, void* destination) {
  download_contiguous(source.is_c_contiguous() ? source : engine::copy_as(source, source.dtype()),
                      static_cast<std::byte*>(destination));
  engine::Engine::of(source.device()).raise_faults();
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

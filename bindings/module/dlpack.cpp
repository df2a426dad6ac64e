// Makes and consumes DLPack's capsules. clarray/_routines/dlpack.py speaks the protocol.
#include <fmt/core.h>
#include <pybind11/numpy.h>

#include <algorithm>
#include <new>

#include "array/shape.h"
#include "clarray/transfer.h"
#include "convert.h"
#include "dlpack_abi.h"
#include "exchange.h"

namespace clarray::python {
namespace {

using dlpack::Legacy;
using dlpack::Tensor;
using dlpack::Versioned;

constexpr std::align_val_t kHostAlignment{256};  // that DLPack asks for

// A tensor, but for the struct that a consumer sees.
struct Export {
  std::shared_ptr<void> memory;
  void* data;
  int32_t device_type, device_id;
  Dtype dtype;
  Dims shape, strides;
  uint64_t byte_offset, flags;
};

// A consumer may call this on any thread, and even after Python has ended.
template <typename Managed>
void delete_export(Managed* managed) {
  if (Py_IsInitialized() == 0) return;
  const PyGILState_STATE state = PyGILState_Ensure();
  delete static_cast<Export*>(managed->producer_data);
  delete managed;
  PyGILState_Release(state);
}

template <typename Managed>
py::object make_capsule(Export given) {
  auto own = std::make_unique<Export>(std::move(given));
  auto managed = std::make_unique<Managed>();
  managed->tensor = {own->data,
                     own->device_type,
                     own->device_id,
                     own->shape.size(),
                     dlpack::kTypeCodes[static_cast<size_t>(kind_of(own->dtype))],
                     static_cast<uint8_t>(8 * itemsize(own->dtype)),
                     1,
                     own->shape.begin(),
                     own->strides.begin(),
                     own->byte_offset};
  managed->deleter = delete_export<Managed>;
  if constexpr (std::is_same_v<Managed, Versioned>) {
    managed->major = dlpack::kMajorVersion;
    managed->flags = own->flags;
  }
  PyObject* capsule = PyCapsule_New(managed.get(), Managed::kName, [](PyObject* self) {
    if (PyCapsule_IsValid(self, Managed::kName) == 0) return;  // a consumer has taken it
    delete_export(static_cast<Managed*>(PyCapsule_GetPointer(self, Managed::kName)));
  });
  if (capsule == nullptr) throw py::error_already_set();
  managed.release()->producer_data = own.release();
  return py::reinterpret_steal<py::object>(capsule);
}

py::object make_capsule(Export given, bool is_versioned) {
  if (is_versioned) return make_capsule<Versioned>(std::move(given));
  if ((given.flags & dlpack::kReadOnly) == 0) return make_capsule<Legacy>(std::move(given));
  throw py::buffer_error(
      "__dlpack__: only DLPack 1.0 can say that an array is read-only; pass max_version, or copy "
      "it");
}

uint64_t flags_of(const Array& array) { return array.is_writeable() ? 0 : dlpack::kReadOnly; }

Export on_device(const Array& array, uintptr_t queue, bool is_copy) {
  return {std::make_shared<Array>(array),
          export_buffer(array, to_handle<cl_command_queue>(queue)),
          dlpack::kOpenCl,
          array.device(),
          array.dtype(),
          array.shape(),
          array.strides(),
          static_cast<uint64_t>(array.offset() * itemsize(array.dtype())),
          is_copy ? dlpack::kIsCopied : flags_of(array)};
}

Export on_host(const Array& array, bool copies) {
  Export result{nullptr,         nullptr, dlpack::kCpu,   0, array.dtype(), array.shape(),
                array.strides(), 0,       flags_of(array)};
  if (copies) {
    result.memory = {operator new(array.nbytes(), kHostAlignment),
                     [](void* data) { operator delete(data, kHostAlignment); }};
    download(array, result.memory.get());
    result.strides = contiguous_strides(array.shape());
    result.flags = dlpack::kIsCopied;
  } else {
    result.memory = map_to_host(array);
  }
  if (array.size() > 0) result.data = result.memory.get();
  return result;
}

Dtype dtype_in(const Tensor& tensor) {
  const uint8_t* code =
      std::find(std::begin(dlpack::kTypeCodes), std::end(dlpack::kTypeCodes), tensor.type_code);
  if (code != std::end(dlpack::kTypeCodes) && tensor.lanes == 1 && tensor.bits % 8 == 0) {
    const auto kind = static_cast<Kind>(code - std::begin(dlpack::kTypeCodes));
    if (const std::optional<Dtype> dtype = find_dtype(kind, tensor.bits / 8)) return *dtype;
  }
  throw py::buffer_error(fmt::format(
      "from_dlpack: clarray has no dtype for DLPack's type code {}, of {} bits and {} lanes",
      tensor.type_code, tensor.bits, tensor.lanes));
}

Array upload_tensor(const BufferView& view, const void* data, int device) {
  if (checked_size(view.shape, view.dtype) == 0) return {view.shape, view.dtype, device};
  std::vector<py::ssize_t> steps;
  for (const int64_t stride : *view.strides) steps.push_back(stride * itemsize(view.dtype));
  const py::array host(py::dtype(from_dtype(view.dtype)),
                       std::vector<py::ssize_t>(view.shape.begin(), view.shape.end()), steps,
                       static_cast<const std::byte*>(data) + view.byte_offset, py::tuple());
  return from_data(host, view.dtype, device);
}

Array from_tensor(const Tensor& tensor, uint64_t flags, std::shared_ptr<void> owner, Copy copy) {
  if (tensor.ndim < 0 || (tensor.ndim > 0 && tensor.shape == nullptr)) {
    throw py::buffer_error("from_dlpack: the tensor has no valid shape");
  }
  const Dims shape(tensor.shape, tensor.shape + tensor.ndim);
  const bool is_empty = checked_size(shape, dtype_in(tensor)) == 0;
  if (tensor.data == nullptr && !is_empty) {
    throw py::buffer_error("from_dlpack: the tensor has elements, but no memory");
  }
  const BufferView view{
      static_cast<cl_mem>(tensor.data), tensor.byte_offset, dtype_in(tensor), shape,
      tensor.strides != nullptr ? Dims(tensor.strides, tensor.strides + tensor.ndim)
                                : contiguous_strides(shape)};
  if (tensor.device_type == dlpack::kOpenCl) {
    if (copy == Copy::kAlways && (flags & dlpack::kIsCopied) != 0) copy = Copy::kIfNeeded;
    const Array array = import_buffer(view, {nullptr, std::move(owner), copy});
    return (flags & dlpack::kReadOnly) != 0 && copy != Copy::kAlways ? array.read_only() : array;
  }
  if (tensor.device_type != dlpack::kCpu && tensor.device_type != dlpack::kCudaHost &&
      tensor.device_type != dlpack::kRocmHost) {
    throw py::buffer_error(fmt::format(
        "from_dlpack: cannot read DLPack's device type {}; copy the tensor to the host first",
        tensor.device_type));
  }
  if (copy == Copy::kNever) throw ValueError("the tensor is on the host, so it must be copied");
  return upload_tensor(view, tensor.data, current_device());
}

// From here on the deleter is ours to call, even if the tensor is refused.
template <typename Managed>
std::shared_ptr<Managed> consume(py::handle capsule) {
  auto* managed = static_cast<Managed*>(PyCapsule_GetPointer(capsule.ptr(), Managed::kName));
  PyCapsule_SetName(capsule.ptr(), Managed::kUsedName);
  return {managed, [](Managed* ended) {
            if (ended->deleter != nullptr) ended->deleter(ended);
          }};
}

Array from_capsule(py::handle capsule, std::optional<bool> copy) {
  const auto is_named = [&](const char* name) { return PyCapsule_IsValid(capsule.ptr(), name); };
  if (is_named(Legacy::kName) != 0) {
    const std::shared_ptr<Legacy> legacy = consume<Legacy>(capsule);
    return from_tensor(legacy->tensor, 0, legacy, to_copy(copy));
  }
  if (is_named(Versioned::kName) != 0) {
    const std::shared_ptr<Versioned> versioned = consume<Versioned>(capsule);
    if (versioned->major != dlpack::kMajorVersion) {
      throw py::buffer_error(fmt::format("from_dlpack: clarray reads DLPack {}, not {}",
                                         dlpack::kMajorVersion, versioned->major));
    }
    return from_tensor(versioned->tensor, versioned->flags, versioned, to_copy(copy));
  }
  if (is_named(Legacy::kUsedName) != 0 || is_named(Versioned::kUsedName) != 0) {
    throw ValueError("a DLPack capsule cannot be consumed multiple times; export the array again");
  }
  throw TypeError("from_dlpack: __dlpack__ must give a DLPack capsule");
}

}  // namespace

void bind_dlpack(py::module_& module) {
  module.def("device_capsule",
             [](const Array& array, uintptr_t queue, bool is_copy, bool is_versioned) {
               return make_capsule(on_device(array, queue, is_copy), is_versioned);
             });
  module.def("host_capsule", [](const Array& array, bool copies, bool is_versioned) {
    return make_capsule(on_host(array, copies), is_versioned);
  });
  module.def("from_capsule", from_capsule);
}

}  // namespace clarray::python

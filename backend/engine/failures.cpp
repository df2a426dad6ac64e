#include "engine/failures.h"

#include "array/shape.h"
#include "clarray/error.h"
#include "runtime/allocation.h"
#include "runtime/status.h"

namespace clarray::engine {

Failure Failure::current() {
  Failure failure{std::current_exception()};
  try {
    throw;
  } catch (const OutOfMemoryError& error) {
    failure.message = error.what();
    failure.lacks_memory = true;
  } catch (const DeviceError& error) {
    failure.message = error.what();
    failure.lacks_memory = error.status == CL_OUT_OF_RESOURCES;
    failure.is_refusal = runtime::is_refused_group(error.status);
  } catch (const CompileError& error) {
    failure.message = error.what();
    failure.is_refusal = failure.is_compile_error = true;
  } catch (const Error& error) {
    failure.message = error.what();
  }
  return failure;
}

void Failure::report(runtime::Pool& pool) const {
  if (!lacks_memory) std::rethrow_exception(exception);
  pool.note_shortage();
  pool.fail_for_room(message.substr(0, message.find(':')));
}

void spoil(runtime::Allocation& allocation, const std::string& reason) {
  allocation.failure = reason;
  allocation.is_spoiled = true;
}

void refuse_if_spoiled(const runtime::Allocation& allocation) {
  if (!allocation.is_spoiled) return;
  throw DeviceError(
      "an array has no value, since an op that it depends on failed: " + allocation.failure,
      CL_INVALID_MEM_OBJECT);
}

void note_written(const Array& array) {
  runtime::Allocation& allocation = array.allocation();
  if (!allocation.has_value) allocation.has_value = true;
  if (allocation.is_spoiled && is_whole(array)) allocation.is_spoiled = false;
}

}  // namespace clarray::engine

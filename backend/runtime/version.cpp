#include "clarray/device.h"

namespace clarray {

std::string_view version() { return CLARRAY_VERSION; }

}  // namespace clarray

#pragma once

#include "clarray/device.h"

namespace clarray::ops {

// While it lives, this thread creates its arrays on `device`.
class OnDevice {
 public:
  explicit OnDevice(int device) { set_current_device(device); }
  OnDevice(const OnDevice&) = delete;
  OnDevice& operator=(const OnDevice&) = delete;
  ~OnDevice() { set_current_device(previous_); }

 private:
  int previous_ = current_device();
};

}  // namespace clarray::ops

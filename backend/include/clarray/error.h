// The exceptions that clarray throws. Each maps to the Python exception that NumPy would raise.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace clarray {

class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// A shape or value that the call cannot take.
class ValueError : public Error {
 public:
  using Error::Error;
};

// A matrix that cannot be factorised as asked.
class LinAlgError : public ValueError {
 public:
  using ValueError::ValueError;
};

// A dtype that the call, or the device, cannot take.
class TypeError : public Error {
 public:
  using Error::Error;
};

class IndexError : public Error {
 public:
  using Error::Error;
};

class AxisError : public Error {
 public:
  AxisError(int64_t axis, int ndim)
      : Error("axis " + std::to_string(axis) + " is out of bounds for array of dimension " +
              std::to_string(ndim)),
        axis(axis),
        ndim(ndim) {}

  int64_t axis;
  int ndim;
};

// A number that does not fit the dtype that it must take.
class OverflowError : public Error {
 public:
  using Error::Error;
};

// Something that CuPy does and clarray does not.
class NotImplementedError : public Error {
 public:
  using Error::Error;
};

// An `assert` in a user's kernel failed.
class AssertionError : public Error {
 public:
  using Error::Error;
};

// Kernel source that cannot be translated or built.
class CompileError : public Error {
 public:
  using Error::Error;
};

class OutOfMemoryError : public Error {
 public:
  using Error::Error;
};

// A failed OpenCL or CLBlast call, or no usable device.
class DeviceError : public Error {
 public:
  DeviceError(const std::string& message, int status) : Error(message), status(status) {}

  int status;  // the OpenCL or CLBlast code
};

}  // namespace clarray

#ifndef cl_khr_int64_base_atomics
#error "This device has no 64-bit atomics (cl_khr_int64_base_atomics). Use a 32-bit dtype."
#endif
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable

#ifndef cl_khr_int64_extended_atomics
#error "This device lacks this 64-bit atomic (cl_khr_int64_extended_atomics). Use a 32-bit dtype."
#endif
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable

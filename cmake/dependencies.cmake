# Finds the libraries that clarray builds on, and names all that are missing at once.
find_package(Threads REQUIRED)
if(NOT CLARRAY_OPENCL_LIBRARY)
  find_package(OpenCL QUIET)
endif()
find_package(fmt QUIET)
find_path(OPENCL_C_INCLUDE_DIR CL/cl.h HINTS ${OpenCL_INCLUDE_DIRS}
          PATHS /opt/homebrew/opt/opencl-headers/include /usr/local/opt/opencl-headers/include)
find_path(OPENCL_HPP_INCLUDE_DIR CL/opencl.hpp HINTS ${OpenCL_INCLUDE_DIRS}
          PATHS /opt/homebrew/opt/opencl-clhpp-headers/include
                /usr/local/opt/opencl-clhpp-headers/include)
find_path(CLBLAST_INCLUDE_DIR clblast.h)
find_library(CLBLAST_LIBRARY clblast)
find_path(JSON_INCLUDE_DIR nlohmann/json.hpp)
find_path(VKFFT_INCLUDE_DIR vkFFT.h PATH_SUFFIXES vkFFT VkFFT)

set(missing "")
if(NOT (OpenCL_FOUND OR CLARRAY_OPENCL_LIBRARY)
   OR NOT OPENCL_C_INCLUDE_DIR OR NOT OPENCL_HPP_INCLUDE_DIR)
  list(APPEND missing "the OpenCL loader and headers")
endif()
if(NOT CLBLAST_INCLUDE_DIR OR NOT CLBLAST_LIBRARY)
  list(APPEND missing "CLBlast")
endif()
if(NOT fmt_FOUND)
  list(APPEND missing "fmt")
endif()
if(NOT JSON_INCLUDE_DIR)
  list(APPEND missing "nlohmann-json")
endif()
if(missing)
  list(JOIN missing ", " missing)
  message(FATAL_ERROR
    "clarray needs ${missing}. Install with\n"
    "  Debian, Ubuntu: sudo apt install ocl-icd-opencl-dev opencl-clhpp-headers libclblast-dev "
    "libfmt-dev nlohmann-json3-dev libvkfft-dev\n"
    "  macOS: brew install opencl-headers opencl-clhpp-headers clblast fmt nlohmann-json\n"
    "  Windows: vcpkg install opencl clblast fmt nlohmann-json vkfft, as docs/building.md describes")
endif()

# Homebrew has no package of it.
if(NOT VKFFT_INCLUDE_DIR)
  message(STATUS "VkFFT was not found, so Fourier transforms will be slower: see docs/fft.md")
endif()

# From 12.2 on, fmt/core.h declares fmt::format only with this.
if(fmt_VERSION VERSION_GREATER_EQUAL 12)
  set_property(TARGET fmt::fmt APPEND PROPERTY INTERFACE_COMPILE_DEFINITIONS
               FMT_DEPRECATED_HEAVY_CORE)
endif()

if(CLARRAY_OPENCL_LIBRARY)
  include(${CMAKE_CURRENT_LIST_DIR}/vendor_opencl.cmake)
  set(OpenCL_LIBRARIES clarray_driver)
endif()

add_library(clarray_opencl INTERFACE)
target_include_directories(clarray_opencl SYSTEM INTERFACE
  ${OPENCL_C_INCLUDE_DIR} ${OPENCL_HPP_INCLUDE_DIR} ${CLBLAST_INCLUDE_DIR})
target_link_libraries(clarray_opencl INTERFACE ${CLBLAST_LIBRARY} ${OpenCL_LIBRARIES})
target_compile_definitions(clarray_opencl INTERFACE
  CL_TARGET_OPENCL_VERSION=120 CL_HPP_TARGET_OPENCL_VERSION=120 CL_HPP_MINIMUM_OPENCL_VERSION=120
  CL_SILENCE_DEPRECATION)

# On macOS clblast.h includes Apple's old headers, which share their include guards with the
# Khronos headers that opencl.hpp needs. This gives it the Khronos ones.
if(APPLE)
  set(shim "${PROJECT_BINARY_DIR}/khronos_headers")
  file(CONFIGURE OUTPUT "${shim}/OpenCL/opencl.h" CONTENT "#include <CL/opencl.h>\n")
  target_include_directories(clarray_opencl INTERFACE "${shim}")
endif()

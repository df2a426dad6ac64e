cmake_minimum_required(VERSION 3.18)
project(clarray VERSION 0.1.0 LANGUAGES CXX)

option(CLARRAY_PYTHON "Build the Python module" OFF)
option(CLARRAY_TESTS "Build the C++ tests" OFF)
option(CLARRAY_BENCHMARKS "Build the C++ benchmarks" OFF)
option(CLARRAY_FUZZER "Build the fuzzer of the kernel translator" OFF)
set(CLARRAY_OPENCL_LIBRARY "" CACHE FILEPATH
    "A vendor's OpenCL library, or its folder, to link instead of the system's")

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release)
endif()
if(MSVC)
  add_compile_options(/utf-8 /permissive- /bigobj)
else()
  add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)
endif()
if(WIN32)
  add_compile_definitions(NOMINMAX _CRT_SECURE_NO_WARNINGS _USE_MATH_DEFINES)
endif()

include(cmake/dependencies.cmake)

file(GLOB_RECURSE kernel_files CONFIGURE_DEPENDS kernels/*.cl kernels/*.cuh kernels/*.json)
add_custom_command(
  OUTPUT kernel_files.cpp
  COMMAND ${CMAKE_COMMAND} -DKERNEL_DIR=${PROJECT_SOURCE_DIR}/kernels -DOUTPUT=kernel_files.cpp
          -P ${PROJECT_SOURCE_DIR}/cmake/embed_kernels.cmake
  DEPENDS ${kernel_files} cmake/embed_kernels.cmake
  VERBATIM)

file(GLOB_RECURSE backend_sources CONFIGURE_DEPENDS backend/*.cpp)
add_library(clarray STATIC ${backend_sources} kernel_files.cpp)
add_library(clarray::clarray ALIAS clarray)
target_compile_features(clarray PUBLIC cxx_std_17)
target_include_directories(clarray
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/backend/include> PRIVATE backend)
target_include_directories(clarray SYSTEM PRIVATE ${JSON_INCLUDE_DIR})
target_link_libraries(clarray PRIVATE fmt::fmt Threads::Threads
  $<BUILD_INTERFACE:clarray_opencl> $<INSTALL_INTERFACE:clarray::opencl>)
set_source_files_properties(backend/runtime/version.cpp PROPERTIES
  COMPILE_DEFINITIONS CLARRAY_VERSION="${PROJECT_VERSION}")
if(VKFFT_INCLUDE_DIR)
  target_include_directories(clarray SYSTEM PRIVATE ${VKFFT_INCLUDE_DIR})
  # VkFFT only writes and launches kernels, and optimising it would take minutes.
  set_source_files_properties(backend/fft/vkfft.cpp PROPERTIES
    COMPILE_DEFINITIONS CLARRAY_HAS_VKFFT COMPILE_OPTIONS $<IF:$<CXX_COMPILER_ID:MSVC>,/Od,-O0>)
endif()

# For the code in this tree that also uses the headers behind the public API.
add_library(clarray_internal INTERFACE)
target_include_directories(clarray_internal INTERFACE backend)
target_link_libraries(clarray_internal INTERFACE clarray clarray_opencl fmt::fmt)

if(NOT SKBUILD)
  include(cmake/install.cmake)
endif()
if(CLARRAY_PYTHON)
  add_subdirectory(bindings)
endif()
if(CLARRAY_TESTS)
  enable_testing()
  add_subdirectory(tests/cpp)
  if(CMAKE_SYSTEM_NAME STREQUAL Linux)
    add_subdirectory(tests/simulator)
  endif()
endif()
if(CLARRAY_FUZZER)
  include(tests/fuzz/fuzzer.cmake)
endif()
if(CLARRAY_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()

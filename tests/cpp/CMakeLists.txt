find_package(GTest REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_path(RANDOM123_INCLUDE_DIR Random123/philox.h)

# One program for each prefix: dialect_*.cpp need no device, and device_*.cpp run kernels.
foreach(suite dialect device)
  file(GLOB sources CONFIGURE_DEPENDS ${suite}_*.cpp)
  if(NOT RANDOM123_INCLUDE_DIR)  # Homebrew has no package of it
    list(FILTER sources EXCLUDE REGEX "/device_random.cpp$")
  endif()
  add_executable(${suite}_tests ${sources})
  target_link_libraries(${suite}_tests PRIVATE
    clarray_internal Eigen3::Eigen GTest::gmock GTest::gtest_main)
  # Optimising the tests themselves would take longer than it saves.
  target_compile_options(${suite}_tests PRIVATE $<$<NOT:$<CXX_COMPILER_ID:MSVC>>:-O0>)
  add_test(NAME ${suite} COMMAND ${suite}_tests)
endforeach()

target_sources(dialect_tests PRIVATE ../fuzz/inputs.cpp)

function(add_example name source expected_output)
  add_executable(${name} ${PROJECT_SOURCE_DIR}/examples/${source})
  target_link_libraries(${name} PRIVATE clarray::clarray)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES PASS_REGULAR_EXPRESSION "${expected_output}")
endfunction()

add_example(raw_kernels_example raw_kernels.cpp "scaled: 10, multiplied: 40")
add_example(training_example train_in_cpp/train.cpp "accuracy (1.0|0.9[5-9])")

# A product's kernel takes seconds to compile, so the runs below take tests that share a few. With
# PRODUCT_GRID=1, as in tests/drivers, the Product* tests take every case.
set(products ProductTile*rows4:ProductTile*columns1:ProductCut.Splits*)
string(APPEND products :ProductPath.IsCut*:ProductOutput.FusedBias*)

# The kernels that GPUs get, on whatever device there is.
add_test(NAME gpu_kernels COMMAND device_tests
         --gtest_filter=Capture*:Elementwise*:Fused*:Reduction*:${products})
set_tests_properties(gpu_kernels PROPERTIES ENVIRONMENT CLARRAY_KERNEL_SHAPE=gpu)

# A quick share of tests/drivers.
find_program(OCLGRIND oclgrind)
if(OCLGRIND AND NOT CMAKE_CROSSCOMPILING)
  add_test(NAME oclgrind COMMAND ${OCLGRIND} --data-races --check-api $<TARGET_FILE:device_tests>
           --gtest_filter=Capture*:Elementwise*:Fused*:Indexing*:Linalg*:Reduction*:Sorting*:${products}:-*EveryGeometry:*EqualExtremes)
  set_tests_properties(oclgrind PROPERTIES ENVIRONMENT "CLARRAY_KERNEL_SHAPE=gpu;CLARRAY_DEVICE="
                       FAIL_REGULAR_EXPRESSION "Kernel: ;OpenCL runtime error;OCLGRIND FATAL")
endif()
if(CMAKE_SYSTEM_NAME STREQUAL Linux AND NOT CMAKE_CROSSCOMPILING)
  add_test(NAME vivante COMMAND ${CMAKE_COMMAND} -E env OPENCL_LAYERS=$<TARGET_FILE:simulator>
           SIMULATOR_PROFILE=vivante POCL_WORK_GROUP_SPECIALIZATION=0 $<TARGET_FILE:device_tests>
           --gtest_filter=Capture*:Elementwise*:Fused*:Indexing*:Random*:Reduction*:${products})
  # This profile has its own memory, so transfers are staged.
  add_test(NAME radeon COMMAND ${CMAKE_COMMAND} -E env OPENCL_LAYERS=$<TARGET_FILE:simulator>
           SIMULATOR_PROFILE=radeon $<TARGET_FILE:device_tests> --gtest_filter=Relay*)
  set_tests_properties(vivante radeon PROPERTIES FAIL_REGULAR_EXPRESSION "simulator: refused")
endif()

# Needs an ICD loader that takes layers, which Apple's framework is not.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(simulator MODULE ${sources})
target_include_directories(simulator SYSTEM PRIVATE ${OPENCL_C_INCLUDE_DIR})
target_compile_definitions(simulator PRIVATE CL_TARGET_OPENCL_VERSION=120)
target_link_libraries(simulator PRIVATE Threads::Threads)
set_target_properties(simulator PROPERTIES PREFIX "")
# At a fixed place, where the Python tests find it, unless this build is not theirs.
if(NOT CMAKE_LIBRARY_OUTPUT_DIRECTORY AND NOT CMAKE_CROSSCOMPILING)
  set_target_properties(simulator PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
endif()

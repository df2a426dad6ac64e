# Defines clarray_driver from CLARRAY_OPENCL_LIBRARY, a vendor's own OpenCL library, and sets
# clarray_driver_folder. It refuses a library that would link but then fail to load or be passed by.
include(CheckCXXSourceCompiles)
include(CMakePushCheckState)

set(library "${CLARRAY_OPENCL_LIBRARY}")
if(IS_DIRECTORY "${library}" AND NOT library MATCHES "\\.framework/?$")
  unset(clarray_found_driver CACHE)
  find_library(clarray_found_driver NAMES OpenCL libOpenCL.so.1 PATHS "${library}"
               NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH)
  if(NOT clarray_found_driver)
    message(FATAL_ERROR "CLARRAY_OPENCL_LIBRARY: there is no OpenCL library in ${library}. "
                        "If it has another name, give the file's path.")
  endif()
  set(library "${clarray_found_driver}")
elseif(NOT EXISTS "${library}")
  message(FATAL_ERROR "CLARRAY_OPENCL_LIBRARY: ${library} does not exist.")
endif()
get_filename_component(clarray_driver_folder "${library}" DIRECTORY)

add_library(clarray_driver INTERFACE IMPORTED)
target_link_libraries(clarray_driver INTERFACE "${library}")

if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
  # The dynamic linker looks for the soname, and would silently take the system's library.
  execute_process(COMMAND ${CMAKE_OBJDUMP} -p "${library}" OUTPUT_VARIABLE headers ERROR_QUIET)
  if(headers MATCHES "SONAME +([^\n]+)")
    set(link "${clarray_driver_folder}/${CMAKE_MATCH_1}")
    if(NOT EXISTS "${link}")
      message(FATAL_ERROR "CLARRAY_OPENCL_LIBRARY: at run time this library is looked for as "
                          "${CMAKE_MATCH_1}. Add that name:\n  ln -s '${library}' '${link}'")
    endif()
  endif()
  # An old-style rpath also finds the libraries that the vendor's needs, beside it. CLBlast asks
  # for the loader's symbol versions, which a vendor's library lacks and the run time can do without.
  target_link_options(clarray_driver INTERFACE
    LINKER:--disable-new-dtags LINKER:--allow-shlib-undefined)
endif()

# A Python module links with symbols missing, so only a program shows that they are.
cmake_push_check_state(RESET)
set(CMAKE_REQUIRED_LIBRARIES clarray_driver)
set(CMAKE_REQUIRED_INCLUDES ${OPENCL_C_INCLUDE_DIR})
set(CMAKE_REQUIRED_QUIET ON)
unset(clarray_driver_has_1_2 CACHE)
check_cxx_source_compiles("
  #define CL_TARGET_OPENCL_VERSION 120
  #include <CL/cl.h>
  int main() { return clRetainDevice(nullptr); }" clarray_driver_has_1_2)
cmake_pop_check_state()
if(NOT clarray_driver_has_1_2)
  message(FATAL_ERROR "CLARRAY_OPENCL_LIBRARY: ${library} is not an OpenCL 1.2 library for this "
                      "processor. A driver that is only an ICD is used without this option.")
endif()

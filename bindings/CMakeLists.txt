find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m pybind11 --cmakedir
                OUTPUT_VARIABLE pybind11_hint OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_package(pybind11 CONFIG REQUIRED HINTS ${pybind11_hint})

file(GLOB module_sources CONFIGURE_DEPENDS module/*.cpp)
pybind11_add_module(_core MODULE NO_EXTRAS ${module_sources})
target_link_libraries(_core PRIVATE clarray fmt::fmt)
set_target_properties(_core PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS _core LIBRARY DESTINATION clarray)

# Outside pip, the module lands beside the package's source: PYTHONPATH=bindings imports it.
if(NOT SKBUILD)
  set_target_properties(_core PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/clarray)
endif()

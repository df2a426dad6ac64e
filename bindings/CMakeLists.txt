if(CMAKE_CROSSCOMPILING AND NOT SKBUILD)
  # The target's Python cannot be asked anything, and every Python takes a plain .so.
  find_package(Python 3.11 REQUIRED COMPONENTS Development.Module)
  set(PYBIND11_USE_CROSSCOMPILING ON)
  set(PYTHON_IS_DEBUG OFF)
  set(PYTHON_MODULE_DEBUG_POSTFIX "")
  set(PYTHON_MODULE_EXTENSION .so)
else()
  find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
  execute_process(COMMAND ${Python_EXECUTABLE} -m pybind11 --cmakedir
                  OUTPUT_VARIABLE pybind11_hint OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
endif()
find_package(pybind11 CONFIG REQUIRED HINTS ${pybind11_hint})

file(GLOB module_sources CONFIGURE_DEPENDS module/*.cpp)
pybind11_add_module(_core MODULE NO_EXTRAS ${module_sources})
target_link_libraries(_core PRIVATE clarray_internal)
set_target_properties(_core PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
set_property(TARGET _core APPEND PROPERTY INSTALL_RPATH ${clarray_driver_folder})
if(SKBUILD)
  install(TARGETS _core LIBRARY DESTINATION clarray)

  # A wheel holds these libraries' code, so it carries their licences, as Debian or vcpkg keep them.
  set(packages libclblast-dev libfmt-dev libvkfft-dev nlohmann-json3-dev ocl-icd-opencl-dev
               opencl-clhpp-headers)
  list(TRANSFORM packages REPLACE ".+" "/usr/share/doc/\\0/copyright")
  if(VCPKG_INSTALLED_DIR)
    set(packages "${VCPKG_INSTALLED_DIR}/${VCPKG_TARGET_TRIPLET}/share/*/copyright")
  endif()
  file(GLOB licences ${packages})
  foreach(licence ${licences})
    string(REGEX REPLACE ".*/([^/]+)/copyright" "\\1" package "${licence}")
    install(FILES "${licence}" DESTINATION "${SKBUILD_METADATA_DIR}/licenses/${package}")
  endforeach()
  # Debian's file for CLBlast only points to this text.
  install(FILES /usr/share/common-licenses/Apache-2.0 OPTIONAL
          DESTINATION "${SKBUILD_METADATA_DIR}/licenses")
endif()

# Outside pip, the module lands beside the package's source: PYTHONPATH=bindings imports it.
# The generator expression keeps Visual Studio from adding a folder for the configuration.
if(NOT SKBUILD AND NOT CMAKE_LIBRARY_OUTPUT_DIRECTORY AND NOT CMAKE_CROSSCOMPILING)
  set_target_properties(_core PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY $<1:${CMAKE_CURRENT_SOURCE_DIR}/clarray>)
endif()

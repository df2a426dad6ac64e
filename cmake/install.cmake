# Installs the static library, its headers, and what find_package(clarray) reads.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/clarray)
install(TARGETS clarray EXPORT clarray INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY backend/include/clarray TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
install(EXPORT clarray NAMESPACE clarray:: FILE clarray-targets.cmake DESTINATION ${package_folder})

# A program links the same CLBlast and OpenCL that the library was built for.
set(driver_libraries ${OpenCL_LIBRARIES})
set(driver_options "")
if(TARGET clarray_driver)
  get_property(driver_libraries TARGET clarray_driver PROPERTY INTERFACE_LINK_LIBRARIES)
  get_property(driver_options TARGET clarray_driver PROPERTY INTERFACE_LINK_OPTIONS)
endif()
configure_file(cmake/clarray-config.cmake.in clarray-config.cmake @ONLY)
write_basic_package_version_file(clarray-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/clarray-config.cmake
              ${PROJECT_BINARY_DIR}/clarray-config-version.cmake DESTINATION ${package_folder})

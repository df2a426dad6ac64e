find_package(benchmark REQUIRED)

add_executable(arrays_benchmark arrays.cpp)
target_link_libraries(arrays_benchmark PRIVATE clarray_internal benchmark::benchmark)

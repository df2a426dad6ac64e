# The fuzzer has its own copy of the translator, and of nothing else, under the sanitizers.
file(GLOB_RECURSE translator_sources CONFIGURE_DEPENDS backend/dialect/*.cpp)
add_executable(fuzzer tests/fuzz/main.cpp tests/fuzz/inputs.cpp ${translator_sources}
               backend/array/dtype.cpp backend/array/scalar.cpp kernel_files.cpp)
set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
target_include_directories(fuzzer PRIVATE backend backend/include)
target_compile_options(fuzzer PRIVATE ${sanitizers} -Og -g1 -fno-omit-frame-pointer)
target_compile_definitions(fuzzer PRIVATE _GLIBCXX_ASSERTIONS)
target_link_options(fuzzer PRIVATE ${sanitizers})
target_link_libraries(fuzzer PRIVATE fmt::fmt Threads::Threads)

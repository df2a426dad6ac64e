cmake_minimum_required(VERSION 3.18)
project(train_in_cpp LANGUAGES CXX)

find_package(clarray 0.1 REQUIRED)

add_executable(train train.cpp)
target_link_libraries(train PRIVATE clarray::clarray)

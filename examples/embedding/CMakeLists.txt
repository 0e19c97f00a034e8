cmake_minimum_required(VERSION 3.25)
project(Totals LANGUAGES CXX)

find_package(Tideline 0.1 REQUIRED)

add_executable(totals main.cpp)
target_link_libraries(totals PRIVATE Tideline::Engine)

# A project that knows nothing of warpsafe, and has a width fault. The README checks it three ways.
cmake_minimum_required(VERSION 3.25)
project(plain_hip LANGUAGES CXX HIP)

add_executable(sums sums.hip)

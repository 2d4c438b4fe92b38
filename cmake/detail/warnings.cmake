# Warnings for warpsafe's own targets, when it is the top project.
include_guard(GLOBAL)

add_compile_options(
  "$<$<COMPILE_LANGUAGE:CXX,HIP>:-Wall;-Wextra;-Wshadow>"
  "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall>"
)

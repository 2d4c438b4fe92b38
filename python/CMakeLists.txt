# The compiled module of the PyTorch package. pip runs this through ../pyproject.toml.
cmake_minimum_required(VERSION 3.25)
project(warpsafe_torch LANGUAGES CXX)

add_subdirectory(.. warpsafe)

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)

# Not find_package(Torch): it enables CUDA or HIP itself and adds architecture flags of its own.
if(NOT WARPSAFE_TORCH_DIR)
  execute_process(
    COMMAND
      "${Python_EXECUTABLE}" -c
      "import importlib.metadata as m; print(m.distribution('torch').locate_file('torch'))"
    OUTPUT_VARIABLE WARPSAFE_TORCH_DIR
    OUTPUT_STRIP_TRAILING_WHITESPACE
    COMMAND_ERROR_IS_FATAL ANY
  )
endif()

set(operators binding/bitmask.cpp binding/call.cpp binding/gemv.cpp)
python_add_library(warpsafe_torch MODULE ${operators} binding/eager.cpp)
target_include_directories(warpsafe_torch SYSTEM PRIVATE "${WARPSAFE_TORCH_DIR}/include")
# The stable ABIs of PyTorch 2.11 and Python 3.10. DLPack has a version of its own, and PyTorch's
# copy of its header refuses TORCH_TARGET_VERSION.
set_property(
  SOURCE ${operators}
  PROPERTY COMPILE_DEFINITIONS TORCH_TARGET_VERSION=0x020b000000000000
)
set_property(SOURCE binding/eager.cpp PROPERTY COMPILE_DEFINITIONS Py_LIMITED_API=0x030a0000)
# Declares the stream query.
target_compile_definitions(warpsafe_torch PRIVATE USE_CUDA)
get_property(language GLOBAL PROPERTY _WARPSAFE_LANGUAGE)
if(language STREQUAL "HIP")
  target_compile_definitions(warpsafe_torch PRIVATE USE_ROCM=1)
  # A wheel of PyTorch brings its own HIP runtime, under a name of its own. Linking this machine's
  # would load a second, so HIP's names are left for libtorch.so to lead to.
  set_property(TARGET warpsafe_runtime PROPERTY INTERFACE_LINK_LIBRARIES "")
  set(CMAKE_HIP_IMPLICIT_LINK_LIBRARIES "")
  set_property(TARGET warpsafe_torch PROPERTY HIP_RUNTIME_LIBRARY None)

  get_target_property(folder warpsafe_runtime INTERFACE_INCLUDE_DIRECTORIES)
  file(STRINGS "${folder}/hip/hip_version.h" major REGEX "define HIP_VERSION_MAJOR ")
  string(REGEX MATCH "[0-9]+" major "${major}")
  file(CONFIGURE OUTPUT hip-major-version CONTENT "${major}\n")
  install(FILES "${PROJECT_BINARY_DIR}/hip-major-version" DESTINATION warpsafe COMPONENT python)
endif()
target_compile_options(warpsafe_torch PRIVATE -Wall -Wextra -Wshadow)
# libtorch.so only leads to the libraries of whichever PyTorch is running, so any build of PyTorch
# serves to link against.
target_link_libraries(
  warpsafe_torch
  PRIVATE warpsafe::kernels "${WARPSAFE_TORCH_DIR}/lib/libtorch.so"
)
# Hidden, the static CUDA runtime and the simulator's HIP names cannot clash with PyTorch's.
target_link_options(warpsafe_torch PRIVATE LINKER:--no-as-needed LINKER:--exclude-libs,ALL)
set_target_properties(
  warpsafe_torch
  PROPERTIES CXX_VISIBILITY_PRESET hidden OUTPUT_NAME _binding SUFFIX .abi3.so
)

install(TARGETS warpsafe_torch DESTINATION warpsafe COMPONENT python)
install(FILES "${CMAKE_BINARY_DIR}/warpsafe-targets.json" DESTINATION warpsafe COMPONENT python)

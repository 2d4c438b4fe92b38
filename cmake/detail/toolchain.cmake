# Enables the back end's language, which CMake allows only at file scope. Defines:
#   warpsafe_language        CUDA, HIP or CXX
#   warpsafe_user_flags      the user's flags for that language and build type
#   warpsafe_target_flags    the flags that select the architectures
#   warpsafe_runtime         a target for the runtime's headers and library
include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/fail.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/find_toolchains.cmake")

function(_warpsafe_refuse_missing_toolchain expected remedy)
  _warpsafe_fail(
    "no compiler for '${warpsafe_names}' from ${warpsafe_origin}"
    "${expected}"
    "none"
    "${remedy}, or use sim32;sim64 for the CPU simulator"
  )
endfunction()

set(warpsafe_language ${warpsafe_backend})
set(warpsafe_target_flags "")

# The architecture flags are ours to write: CMake 3.25 rejects 100f, and a bad entry should fail in
# the probe, which names it, rather than in compiler detection.
set(CMAKE_CUDA_ARCHITECTURES OFF)
set(CMAKE_HIP_ARCHITECTURES OFF)

if(warpsafe_backend STREQUAL "CUDA")
  if(NOT CMAKE_CUDA_COMPILER AND "$ENV{CUDACXX}" STREQUAL "")
    _warpsafe_find_nvcc(nvcc)
    if(NOT nvcc)
      _warpsafe_refuse_missing_toolchain(
        "nvcc in CUDA_PATH, on PATH or in /usr/local/cuda"
        "install the CUDA toolkit or set CMAKE_CUDA_COMPILER"
      )
    endif()
    set(CMAKE_CUDA_COMPILER "${nvcc}" CACHE FILEPATH "CUDA compiler" FORCE)
  endif()
  enable_language(CUDA)
  set(warpsafe_compiler_id NVIDIA)
  foreach(name code IN ZIP_LISTS warpsafe_names warpsafe_codes)
    string(REPLACE "sm_" "compute_" virtual ${name})
    if(code MATCHES "machine")
      list(APPEND warpsafe_target_flags "-gencode=arch=${virtual},code=${name}")
    endif()
    if(code MATCHES "ptx")
      list(APPEND warpsafe_target_flags "-gencode=arch=${virtual},code=${virtual}")
    endif()
  endforeach()

  # Not find_package(CUDAToolkit): it searches again, on every configure, for each library that the
  # toolkit lacks, which takes longer than all of warpsafe.
  string(TOUPPER "${CMAKE_CUDA_RUNTIME_LIBRARY}" runtime_kind)
  set(runtime cudart_static)
  if(runtime_kind STREQUAL "SHARED")
    set(runtime cudart)
  endif()
  find_library(
    WARPSAFE_${runtime}_LIBRARY
    ${runtime}
    PATHS ${CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES}
    NO_DEFAULT_PATH
    NO_CMAKE_FIND_ROOT_PATH
    REQUIRED
  )
  mark_as_advanced(WARPSAFE_${runtime}_LIBRARY)
  find_package(Threads REQUIRED)
  add_library(warpsafe_runtime INTERFACE)
  target_include_directories(
    warpsafe_runtime
    SYSTEM
    INTERFACE ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES}
  )
  target_link_libraries(
    warpsafe_runtime
    INTERFACE "${WARPSAFE_${runtime}_LIBRARY}" Threads::Threads ${CMAKE_DL_LIBS} rt
  )
elseif(warpsafe_backend STREQUAL "HIP")
  if(NOT CMAKE_HIP_COMPILER AND "$ENV{HIPCXX}" STREQUAL "")
    _warpsafe_find_rocm_program(_warpsafe_hipconfig hipconfig)
    if(NOT _warpsafe_hipconfig)
      _warpsafe_refuse_missing_toolchain(
        "hipconfig in ROCM_PATH, in pip's rocm[devel], on PATH or in /opt/rocm"
        "install ROCm or set CMAKE_HIP_COMPILER"
      )
    endif()
    # CMake looks for hipconfig only on PATH, where a stock ROCm need not be.
    execute_process(
      COMMAND "${_warpsafe_hipconfig}" --hipclangpath
      OUTPUT_VARIABLE clang_dir
      OUTPUT_STRIP_TRAILING_WHITESPACE
      COMMAND_ERROR_IS_FATAL ANY
    )
    set(CMAKE_HIP_COMPILER "${clang_dir}/clang++" CACHE FILEPATH "HIP compiler" FORCE)
  endif()
  enable_language(HIP)
  set(warpsafe_compiler_id Clang)
  list(TRANSFORM warpsafe_names PREPEND "--offload-arch=" OUTPUT_VARIABLE warpsafe_target_flags)

  # Not find_package(hip): it asks the GPUs on every configure and caches GPU_TARGETS.
  find_library(WARPSAFE_HIP_LIBRARY amdhip64 HINTS "${CMAKE_HIP_COMPILER_ROCM_ROOT}/lib" REQUIRED)
  mark_as_advanced(WARPSAFE_HIP_LIBRARY)
  add_library(warpsafe_runtime INTERFACE)
  target_include_directories(
    warpsafe_runtime
    SYSTEM
    INTERFACE "${CMAKE_HIP_COMPILER_ROCM_ROOT}/include"
  )
  target_compile_definitions(warpsafe_runtime INTERFACE __HIP_PLATFORM_AMD__=1)
  target_link_libraries(warpsafe_runtime INTERFACE "${WARPSAFE_HIP_LIBRARY}")

  # Clang's host code converts to bf16 through __truncsfbf2, which libgcc has only from GCC 13.
  execute_process(
    COMMAND "${CMAKE_HIP_COMPILER}" --rtlib=compiler-rt -print-libgcc-file-name
    OUTPUT_VARIABLE clang_builtins
    OUTPUT_STRIP_TRAILING_WHITESPACE
    ERROR_QUIET
  )
  if(EXISTS "${clang_builtins}")
    target_link_libraries(warpsafe_runtime INTERFACE "${clang_builtins}")
  endif()
else()
  set(warpsafe_language CXX)
  set(warpsafe_compiler_id "GNU|Clang")
  include("${PROJECT_SOURCE_DIR}/sim/sources.cmake") # sim/ defines warpsafe_runtime.
endif()

if(NOT CMAKE_${warpsafe_language}_COMPILER_ID MATCHES "${warpsafe_compiler_id}")
  _warpsafe_fail(
    "unsupported ${warpsafe_language} compiler"
    "${warpsafe_compiler_id}"
    "${CMAKE_${warpsafe_language}_COMPILER_ID} (${CMAKE_${warpsafe_language}_COMPILER})"
    "set CMAKE_${warpsafe_language}_COMPILER in a fresh build folder"
  )
endif()

string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
set(
  warpsafe_user_flags
  "${CMAKE_${warpsafe_language}_FLAGS} ${CMAKE_${warpsafe_language}_FLAGS_${build_type}}"
)

get_directory_property(inherited_options COMPILE_OPTIONS)
if(
  warpsafe_backend STREQUAL "HIP"
  AND "${warpsafe_user_flags} ${inherited_options}" MATCHES "-mwavefrontsize64"
)
  _warpsafe_fail(
    "-mwavefrontsize64 is not supported"
    "each target's own wave size: the HIP runtime does not support another"
    "-mwavefrontsize64 in CMAKE_HIP_FLAGS or add_compile_options"
    "remove the flag; 64-lane chips need none"
  )
endif()

# The public commands run in other directories, which see none of these variables.
set_property(GLOBAL PROPERTY _WARPSAFE_LANGUAGE ${warpsafe_language})
set_property(GLOBAL PROPERTY _WARPSAFE_TARGET_FLAGS "${warpsafe_target_flags}")
set_property(GLOBAL PROPERTY _WARPSAFE_COMPILER "${CMAKE_${warpsafe_language}_COMPILER}")
set_property(GLOBAL PROPERTY _WARPSAFE_NAMES "${warpsafe_names}")

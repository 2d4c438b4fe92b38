# Where each vendor's tools are. Choosing the default architectures and enabling the language both
# ask here, so that they cannot disagree.
include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/execute.cmake")

# The folders that may hold ROCm's programs, ahead of PATH.
function(_warpsafe_rocm_folders result)
  set(roots ${ROCM_PATH} $ENV{ROCM_PATH} $ENV{HIP_PATH})
  find_program(_warpsafe_rocm_sdk rocm-sdk NO_CACHE)
  if(_warpsafe_rocm_sdk AND NOT roots)
    # ROCm from pip. The command fails unless the compiler's part, rocm[devel], is installed.
    _warpsafe_execute(rocm-sdk code output "${_warpsafe_rocm_sdk}" path --root)
    if(code EQUAL 0 AND output MATCHES "(^|\n)(/[^\r\n]+)[\r\n]*$")
      set(roots "${CMAKE_MATCH_2}")
    endif()
  endif()
  set(folders "")
  foreach(root IN LISTS roots)
    list(APPEND folders "${root}/bin" "${root}/llvm/bin" "${root}/lib/llvm/bin")
  endforeach()
  foreach(compiler IN ITEMS "${CMAKE_HIP_COMPILER}" "$ENV{HIPCXX}")
    if(IS_ABSOLUTE "${compiler}")
      cmake_path(GET compiler PARENT_PATH folder)
      list(APPEND folders "${folder}")
    endif()
  endforeach()
  set(${result} "${folders}" PARENT_SCOPE)
endfunction()

function(_warpsafe_find_rocm_program result name)
  _warpsafe_rocm_folders(folders)
  find_program(
    _warpsafe_program
    ${name}
    HINTS ${folders}
    PATHS /opt/rocm/bin /opt/rocm/llvm/bin NO_CACHE
  )
  set(${result} "${_warpsafe_program}" PARENT_SCOPE)
endfunction()

function(_warpsafe_find_nvcc result)
  find_program(
    _warpsafe_program
    nvcc
    HINTS ${CUDAToolkit_ROOT} $ENV{CUDAToolkit_ROOT} $ENV{CUDA_PATH} $ENV{CUDA_HOME}
    PATHS /usr/local/cuda
    PATH_SUFFIXES bin NO_CACHE
  )
  set(${result} "${_warpsafe_program}" PARENT_SCOPE)
endfunction()

# Those of CUDA and HIP for which a compiler is named or installed.
function(_warpsafe_find_toolchains result)
  _warpsafe_find_nvcc(nvcc)
  _warpsafe_find_rocm_program(hipconfig hipconfig)
  set(backends "")
  if(CMAKE_CUDA_COMPILER OR NOT "$ENV{CUDACXX}" STREQUAL "" OR nvcc)
    list(APPEND backends CUDA)
  endif()
  if(CMAKE_HIP_COMPILER OR NOT "$ENV{HIPCXX}" STREQUAL "" OR hipconfig)
    list(APPEND backends HIP)
  endif()
  set(${result} "${backends}" PARENT_SCOPE)
endfunction()

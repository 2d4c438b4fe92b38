include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/find_gpus.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/parse_architectures.cmake")

# Reads one architecture setting: the CMake variable, else the environment variable.
function(_warpsafe_read_setting setting entries_result origin_result)
  set(text "${${setting}}")
  set(origin ${setting})
  if(text STREQUAL "" AND NOT setting MATCHES "^CMAKE_")
    # Remembered, so that a build tool re-running CMake from another shell keeps the list.
    set(origin "${setting} in an earlier configure's environment")
    if(DEFINED ENV{${setting}})
      set(_WARPSAFE_ENV_${setting} "$ENV{${setting}}" CACHE INTERNAL "")
      set(origin "${setting} in the environment")
    endif()
    set(text "${_WARPSAFE_ENV_${setting}}")
  endif()

  string(LENGTH "${text}" length)
  if(length GREATER 4096)
    _warpsafe_fail(
      "${origin} is too long"
      "at most 4096 characters"
      "${length}"
      "list each architecture once"
    )
  endif()
  set(entries "")
  # CMake's own two variables take OFF to mean "no list".
  if(text OR NOT setting MATCHES "^CMAKE_")
    _warpsafe_split_architectures(entries "${text}")
  endif()
  set(${entries_result} "${entries}" PARENT_SCOPE)
  set(${origin_result} "${origin}" PARENT_SCOPE)
endfunction()

# A form in which two lists that name the same chips compare equal.
function(_warpsafe_comparable result entries)
  set(names "")
  foreach(entry IN LISTS entries)
    _warpsafe_read_architecture("${entry}" backend name code)
    list(APPEND names "${name}")
  endforeach()
  list(REMOVE_DUPLICATES names)
  list(SORT names)
  set(${result} "${names}" PARENT_SCOPE)
endfunction()

function(_warpsafe_expand_native entries_variable origin)
  if(warpsafe_mode STREQUAL "COMPILE")
    _warpsafe_fail(
      "'native' in ${origin} needs to ask a GPU"
      "WARPSAFE_PROBE=AUTO or RUN"
      "WARPSAFE_PROBE=COMPILE"
      "name the architectures, as in -DWARPSAFE_ARCHITECTURES=gfx942"
    )
  endif()
  _warpsafe_find_gpus(gpus)
  if(NOT gpus)
    _warpsafe_fail(
      "'native' in ${origin} found no GPU"
      "a GPU listed by nvidia-smi or rocm_agent_enumerator"
      "none"
      "name the architectures (gfx942, sm_90), or use sim32;sim64 for the CPU simulator"
    )
  endif()
  list(TRANSFORM ${entries_variable} REPLACE "^native$" "${gpus}")
  set(${entries_variable} "${${entries_variable}}" PARENT_SCOPE)
endfunction()

function(_warpsafe_default_architectures entries_result origin_result)
  find_program(
    _warpsafe_toolchain
    NAMES nvcc hipconfig
    PATHS /usr/local/cuda/bin /opt/rocm/bin NO_CACHE
  )
  set(gpus "")
  if(_warpsafe_toolchain AND NOT warpsafe_mode STREQUAL "COMPILE")
    _warpsafe_find_gpus(gpus)
  endif()
  if(gpus)
    set(${entries_result} "${gpus}" PARENT_SCOPE)
    set(${origin_result} "the GPUs found (no list is set)" PARENT_SCOPE)
    return()
  endif()
  if(_warpsafe_toolchain)
    message(
      WARNING
      " warpsafe: no architecture is set and no GPU was found, so this build is for the CPU\n"
      " simulator and holds no GPU code. Set WARPSAFE_ARCHITECTURES (gfx942, sm_90, sim32;sim64)."
    )
  endif()
  set(${entries_result} sim32 sim64 PARENT_SCOPE)
  set(${origin_result} "the default without a GPU (no list is set)" PARENT_SCOPE)
endfunction()

# Takes the first setting that holds a list, and reports later ones that hold another.
function(_warpsafe_select_architectures backend_result names_result codes_result origin_result)
  set(entries "")
  # CMake's own come last because it fills them in by itself.
  foreach(
    setting
    IN
    ITEMS
      WARPSAFE_ARCHITECTURES
      GPU_TARGETS
      AMDGPU_TARGETS
      PYTORCH_ROCM_ARCH
      TORCH_CUDA_ARCH_LIST
      CMAKE_HIP_ARCHITECTURES
      CMAKE_CUDA_ARCHITECTURES
  )
    _warpsafe_read_setting(${setting} candidate candidate_origin)
    if(candidate STREQUAL "")
      continue()
    endif()
    _warpsafe_comparable(comparable "${candidate}")
    if(entries STREQUAL "")
      set(entries "${candidate}")
      set(origin "${candidate_origin}")
      set(chosen "${comparable}")
    elseif(NOT comparable STREQUAL chosen)
      message(
        STATUS
        "warpsafe: ${candidate_origin} (${candidate}) disagrees with ${origin} and is not used"
      )
    endif()
  endforeach()

  if(entries STREQUAL "")
    _warpsafe_default_architectures(entries origin)
  elseif("native" IN_LIST entries)
    _warpsafe_expand_native(entries "${origin}")
  endif()
  _warpsafe_parse_architectures("${entries}" "${origin}" backend names codes)
  set(${backend_result} ${backend} PARENT_SCOPE)
  set(${names_result} "${names}" PARENT_SCOPE)
  set(${codes_result} "${codes}" PARENT_SCOPE)
  set(${origin_result} "${origin}" PARENT_SCOPE)
endfunction()

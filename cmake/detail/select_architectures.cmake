include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/find_gpus.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/guessed_architectures.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/parse_architectures.cmake")

# Reads one architecture setting: `text`, which is its CMake variable, else the environment's.
function(_warpsafe_read_setting setting text entries_result origin_result)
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
  _warpsafe_native_architectures(gpus)
  if(NOT gpus)
    _warpsafe_fail(
      "'native' in ${origin} found no GPU"
      "a GPU listed by nvidia-smi, rocm_agent_enumerator or amdgpu-arch"
      "none"
      "name the architectures (gfx942, sm_90), or use sim32;sim64 for the CPU simulator"
    )
  endif()
  list(TRANSFORM ${entries_variable} REPLACE "^native$" "${gpus}")
  set(${entries_variable} "${${entries_variable}}" PARENT_SCOPE)
endfunction()

function(_warpsafe_default_architectures entries_result origin_result)
  _warpsafe_find_toolchains(toolchains)
  set(gpus "")
  if(toolchains AND NOT warpsafe_mode STREQUAL "COMPILE")
    _warpsafe_native_architectures(gpus)
  endif()
  if(gpus)
    set(${entries_result} "${gpus}" PARENT_SCOPE)
    set(${origin_result} "the GPUs found (no list is set)" PARENT_SCOPE)
    return()
  endif()
  if(toolchains)
    message(
      WARNING
      " warpsafe: no architecture is set and no GPU was found, so this build is for the CPU\n"
      " simulator and holds no GPU code. Set WARPSAFE_ARCHITECTURES (gfx942, sm_90, sim32;sim64)."
    )
  endif()
  set(${entries_result} sim32 sim64 PARENT_SCOPE)
  set(${origin_result} "the default without a GPU (no list is set)" PARENT_SCOPE)
endfunction()

# Gives the settings in order of rank, each with its source: typed, detected, default, or
# environment for what a guessed variable would otherwise hide.
function(_warpsafe_rank_settings result)
  set(typed "")
  set(detected "")
  set(default "")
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
      CUDAARCHS
  )
    _warpsafe_guess_behind(guess ${setting})
    if(guess)
      list(APPEND ${guess} ${setting}/${guess})
      list(APPEND typed ${setting}/environment)
    else()
      list(APPEND typed ${setting}/typed)
    endif()
  endforeach()
  set(${result} ${typed} ${detected} ${default} PARENT_SCOPE)
endfunction()

# Takes the first setting that holds a list, and reports later ones that hold another.
function(_warpsafe_select_architectures backend_result names_result codes_result origin_result)
  set(entries "")
  _warpsafe_rank_settings(settings)
  foreach(ranked IN LISTS settings)
    cmake_path(GET ranked PARENT_PATH setting)
    cmake_path(GET ranked FILENAME source)
    set(text "${${setting}}")
    if(source STREQUAL "environment")
      set(text "")
    endif()
    _warpsafe_read_setting(${setting} "${text}" candidate candidate_origin)
    if(source MATCHES "^(detected|default)$")
      string(APPEND candidate_origin " (${source}, not typed)")
    endif()
    if(candidate STREQUAL "")
      continue()
    endif()
    _warpsafe_comparable(comparable "${candidate}")
    if(entries STREQUAL "")
      set(entries "${candidate}")
      set(origin "${candidate_origin}")
      set(chosen "${comparable}")
      if(source STREQUAL "default")
        message(
          WARNING
          " warpsafe: no architecture is set, so this build is for ${candidate}, the compiler's default,\n"
          " which may be neither your GPU nor its fastest code. Set ${setting}\n"
          " or WARPSAFE_ARCHITECTURES (gfx942, sm_90, native)."
        )
      endif()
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

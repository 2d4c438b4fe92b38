include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/compile_probe.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/glob.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/records.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/run_probe.cmake")

# Changes with the compiler, its flags, or the probes' own code.
function(_warpsafe_toolchain_key result)
  set(prefix CMAKE_${warpsafe_language})
  file(REAL_PATH "${${prefix}_COMPILER}" compiler)
  file(TIMESTAMP "${compiler}" modified "%s.%f" UTC)
  file(SIZE "${compiler}" size)
  set(key "${compiler} ${modified} ${size} ${${prefix}_COMPILER_ARG1} ${${prefix}_HOST_COMPILER}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${compiler}")

  _warpsafe_glob_literal(root "${PROJECT_SOURCE_DIR}")
  file(
    GLOB_RECURSE sources
    "${root}/probes/*"
    "${root}/include/warp/detail/*"
    "${root}/sim/*"
    "${root}/cmake/detail/compile_probe.cmake"
    "${root}/cmake/detail/facts.cmake"
  )
  foreach(source IN LISTS sources)
    file(SHA1 "${source}" digest)
    string(APPEND key " ${digest}")
  endforeach()
  # nvcc reads flags from the environment too.
  string(SHA1 key "${key} ${warpsafe_user_flags} $ENV{NVCC_PREPEND_FLAGS} $ENV{NVCC_APPEND_FLAGS}")
  set(${result} ${key} PARENT_SCOPE)
endfunction()

# Gives the JSON array of targets, each fact with the best evidence to be had.
function(_warpsafe_probe result)
  _warpsafe_toolchain_key(toolchain_key)
  set(targets "[]")
  foreach(name code IN ZIP_LISTS warpsafe_names warpsafe_codes)
    _warpsafe_compile_probe(target ${name} ${toolchain_key})
    _warpsafe_json_set_text(target ${code} code)
    _warpsafe_json_append(targets "${target}")
  endforeach()
  _warpsafe_apply_records(targets)

  if(NOT warpsafe_mode STREQUAL "COMPILE")
    _warpsafe_run_probe(targets note ${toolchain_key})
    set(unmeasured "")
    _warpsafe_json_indices(indices "${targets}")
    foreach(index name IN ZIP_LISTS indices warpsafe_names)
      string(JSON evidence GET "${targets}" ${index} evidence lanes)
      if(NOT evidence STREQUAL "measured")
        list(APPEND unmeasured ${name})
      endif()
    endforeach()
    list(JOIN unmeasured ", " unmeasured)
    if(unmeasured AND warpsafe_mode STREQUAL "RUN")
      _warpsafe_fail(
        "WARPSAFE_PROBE=RUN, but ${unmeasured} could not be measured"
        "a matching device for every architecture"
        "${note}"
        "configure on that hardware, set WARPSAFE_PROBE_LAUNCHER, or use AUTO with WARPSAFE_PROBE_RECORDS"
      )
    elseif(unmeasured)
      message(STATUS "warpsafe: ${unmeasured} not measured: ${note}")
    endif()
  endif()
  set(${result} "${targets}" PARENT_SCOPE)
endfunction()

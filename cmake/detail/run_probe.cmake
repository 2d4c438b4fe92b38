include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/execute.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/find_gpus.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/records.cmake")

# One executable holds code for every architecture.
function(_warpsafe_build_run_probe executable)
  message(STATUS "warpsafe: building the run probe")
  set(extension_CUDA cu)
  set(extension_HIP hip)
  set(extension_CXX cpp)
  set(
    includes
    "${PROJECT_SOURCE_DIR}/include"
    "${PROJECT_SOURCE_DIR}/probes"
    "${warpsafe_generated_dir}"
  )
  set(simulator "")
  if(warpsafe_backend STREQUAL "SIM")
    list(APPEND includes "${PROJECT_SOURCE_DIR}/sim/include")
    set(
      simulator
      SOURCES
      ${warpsafe_sim_sources}
      COMPILE_DEFINITIONS
      "-D${warpsafe_sim_definition}"
      LINK_LIBRARIES
      ${warpsafe_sim_libraries}
    )
  endif()
  _warpsafe_scratch_file(scratch "")
  set(CMAKE_TRY_COMPILE_TARGET_TYPE EXECUTABLE)
  set(CMAKE_TRY_COMPILE_CONFIGURATION "${CMAKE_BUILD_TYPE}")
  try_compile(
    built
    SOURCE_FROM_FILE
      run_probe.${extension_${warpsafe_language}}
      "${PROJECT_SOURCE_DIR}/probes/run_probe.hip"
      ${simulator}
    COMPILE_DEFINITIONS -w ${warpsafe_target_flags}
    CMAKE_FLAGS "-DINCLUDE_DIRECTORIES=${includes}" ${warpsafe_language}_STANDARD 17
    COPY_FILE "${scratch}"
    OUTPUT_VARIABLE output
    NO_CACHE
  )
  if(NOT built)
    _warpsafe_fail(
      "the run probe does not build"
      "a toolchain that links a program for ${warpsafe_names}"
      "${output}"
      "repair the toolchain or its flags, or set WARPSAFE_PROBE=COMPILE"
    )
  endif()
  file(RENAME "${scratch}" "${executable}")
  file(SHA1 "${executable}" digest)
  cmake_path(GET executable FILENAME name)
  _warpsafe_cache_write(${name}.sha1 ${digest})
endfunction()

function(_warpsafe_ensure_run_probe executable)
  if(EXISTS "${executable}")
    file(SHA1 "${executable}" found)
    cmake_path(GET executable FILENAME name)
    _warpsafe_cache_read(expected ${name}.sha1)
    if(found STREQUAL expected)
      return()
    endif()
  endif()
  _warpsafe_build_run_probe("${executable}")
endfunction()

# Gives the line that the probe printed: a record of the targets that it found a device for.
function(_warpsafe_execute_run_probe result executable remedy)
  message(STATUS "warpsafe: running the probe")
  set(command ${warpsafe_launcher} "${executable}" ${warpsafe_names})
  _warpsafe_execute("the run probe" code output ${command})
  # The marker sets the answer apart from what a launcher prints.
  if(NOT code EQUAL 0 OR NOT output MATCHES "warpsafe-probe ([^\r\n]*)")
    list(JOIN command " " command)
    string(SUBSTRING "${output}" 0 2000 output)
    _warpsafe_fail(
      "the run probe gave no answer"
      "exit status 0 and a line that starts with warpsafe-probe"
      "status '${code}' from: ${command}\n${output}"
      "${remedy}"
    )
  endif()
  set(${result} "${CMAKE_MATCH_1}" PARENT_SCOPE)
endfunction()

# Measures the targets that have a device. `note` says why the others have none.
function(_warpsafe_run_probe targets_variable note toolchain_key)
  if(NOT warpsafe_launcher)
    _warpsafe_driver_present(present ${warpsafe_backend})
    if(CMAKE_CROSSCOMPILING)
      set(${note} "this is a cross build without a launcher" PARENT_SCOPE)
      return()
    elseif(NOT present AND NOT warpsafe_backend STREQUAL "SIM")
      set(${note} "no ${warpsafe_backend} driver is loaded and no launcher is set" PARENT_SCOPE)
      return()
    endif()
  endif()

  string(SHA1 key "${toolchain_key} ${warpsafe_names} ${warpsafe_codes} ${CMAKE_EXE_LINKER_FLAGS}")
  set(executable "${warpsafe_private_dir}/probes/run_probe-${key}")
  string(APPEND key " ${warpsafe_launcher} ${warpsafe_mode}")
  foreach(variable IN ITEMS CUDA_VISIBLE HIP_VISIBLE ROCR_VISIBLE WARPSAFE_SIM)
    string(APPEND key " $ENV{${variable}_DEVICES}")
  endforeach()
  string(SHA1 key "${key} $ENV{HSA_OVERRIDE_GFX_VERSION}")

  set(remedy "check the driver and WARPSAFE_PROBE_LAUNCHER, or set WARPSAFE_PROBE=COMPILE")
  _warpsafe_cache_read(answer measured-${key})
  if(answer STREQUAL "")
    _warpsafe_ensure_run_probe("${executable}")
    _warpsafe_execute_run_probe(answer "${executable}" "${remedy}")
  endif()

  set(targets "${${targets_variable}}")
  set(unmeasured "${warpsafe_names}")
  _warpsafe_parse_record(claims "${answer}" "the run probe's answer" "${remedy}")
  _warpsafe_json_indices(claim_indices "${claims}")
  foreach(claim_index IN LISTS claim_indices)
    string(JSON claim GET "${claims}" ${claim_index})
    string(JSON name GET "${claim}" name)
    list(FIND warpsafe_names "${name}" index)
    if(index EQUAL -1)
      _warpsafe_fail("the run probe answered for another target" "${warpsafe_names}" "${name}" "${remedy}")
    endif()
    string(JSON target GET "${targets}" ${index})
    _warpsafe_check_claim("${target}" "${claim}" "the device" "check the compiler flags and any records; ${remedy}")
    _warpsafe_json_set_text(claim "${warpsafe_launcher_text}" launcher)
    _warpsafe_adopt_claim(target "${claim}" measured)
    string(JSON targets SET "${targets}" ${index} "${target}")
    list(REMOVE_ITEM unmeasured "${name}")
  endforeach()

  # An answer that makes RUN fail is not kept, so the next configure asks again.
  if(NOT unmeasured OR NOT warpsafe_mode STREQUAL "RUN")
    _warpsafe_cache_write(measured-${key} "${answer}")
  endif()
  _warpsafe_json_find(visible "${answer}" visible)
  if(NOT visible STREQUAL "")
    message(
      WARNING
      " warpsafe: a GPU that this build does not cover is listed first, and HIP loads no code for\n"
      " the GPUs after it. Run your programs with HIP_VISIBLE_DEVICES=${visible}, or add that GPU to\n"
      " WARPSAFE_ARCHITECTURES."
    )
  endif()
  _warpsafe_json_find(devices "${answer}" devices)
  set(${note} "the probe saw ${devices}" PARENT_SCOPE)
  set(${targets_variable} "${targets}" PARENT_SCOPE)
endfunction()

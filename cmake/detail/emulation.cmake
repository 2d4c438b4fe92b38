# Decides which targets' tests run under warpsafe-run.
include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/find_gpus.cmake")

# Finds what the runner is built from, and gives what is missing.
function(_warpsafe_find_runner_parts result)
  set(
    hints
    HINTS
    "${CMAKE_HIP_COMPILER_ROCM_ROOT}"
    PATH_SUFFIXES
    include
    lib
  )
  find_path(WARPSAFE_HSA_INCLUDE_DIR hsa/hsa_ext_amd.h ${hints})
  find_path(WARPSAFE_COMGR_INCLUDE_DIR amd_comgr/amd_comgr.h ${hints})
  # ROCm 6.4 is the first with this version, and with every HSA type that the runner uses.
  find_library(WARPSAFE_COMGR_LIBRARY libamd_comgr.so.3 ${hints})
  find_path(WARPSAFE_BOOST_JSON_DIR boost/json/src.hpp)
  mark_as_advanced(
    WARPSAFE_BOOST_JSON_DIR
    WARPSAFE_HSA_INCLUDE_DIR
    WARPSAFE_COMGR_INCLUDE_DIR
    WARPSAFE_COMGR_LIBRARY
  )

  set(oldest_GNU 11)
  set(oldest_Clang 16)
  set(oldest "${oldest_${CMAKE_CXX_COMPILER_ID}}")
  set(missing "")
  if(NOT EXISTS "${PROJECT_SOURCE_DIR}/tools/run")
    set(missing "the folder tools/, which this copy of warpsafe lacks")
  elseif(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux" OR NOT CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
    set(missing "Linux on x86-64")
  elseif(NOT oldest OR CMAKE_CXX_COMPILER_VERSION VERSION_LESS oldest)
    set(missing "GCC ${oldest_GNU} or Clang ${oldest_Clang}, or later, as the C++ compiler")
  elseif(
    NOT WARPSAFE_HSA_INCLUDE_DIR
    OR NOT WARPSAFE_COMGR_INCLUDE_DIR
    OR NOT WARPSAFE_COMGR_LIBRARY
  )
    set(missing "the development files of HSA and comgr, from ROCm 6.4 or later")
  elseif(NOT WARPSAFE_BOOST_JSON_DIR)
    set(missing "the headers of Boost 1.75 or later")
  endif()
  set(${result} "${missing}" PARENT_SCOPE)
endfunction()

# The runner's own table is the one list of them.
function(_warpsafe_modelled_targets result)
  set(lines "")
  if(NOT warpsafe_runner_lacks)
    file(
      STRINGS "${PROJECT_SOURCE_DIR}/tools/run/targets.cpp"
      lines
      REGEX "\\.(members|generic) = "
    )
  endif()
  string(REGEX MATCHALL "gfx[0-9][-0-9a-z]*" names "${lines}")
  set(${result} "${names}" PARENT_SCOPE)
endfunction()

# `targets` is the probes' answer. Gives those to emulate, and whether a card or launcher runs others.
function(_warpsafe_choose_emulated emulated_result has_hardware_result targets)
  set(${emulated_result} "" PARENT_SCOPE)
  set(${has_hardware_result} FALSE PARENT_SCOPE)
  _warpsafe_driver_present(has_driver HIP)
  # Without the run probe, nobody knows which cards are behind the driver.
  if(
    NOT WARPSAFE_EMULATE
    OR warpsafe_launcher
    OR CMAKE_CROSSCOMPILING
    OR (has_driver AND warpsafe_mode STREQUAL "COMPILE")
  )
    return()
  endif()

  _warpsafe_modelled_targets(modelled)
  set(emulated "")
  _warpsafe_json_indices(indices "${targets}")
  foreach(index name IN ZIP_LISTS indices warpsafe_names)
    string(JSON evidence GET "${targets}" ${index} evidence lanes)
    string(REGEX REPLACE ":.*" "" chip "${name}")
    if(evidence STREQUAL "measured")
      set(${has_hardware_result} TRUE PARENT_SCOPE)
    elseif(warpsafe_runner_lacks)
      message(
        STATUS
        "warpsafe: ${name} is not emulated: warpsafe-run needs ${warpsafe_runner_lacks}"
      )
    elseif(NOT chip IN_LIST modelled)
      message(STATUS "warpsafe: ${name} is not emulated: warpsafe-run does not model it")
    else()
      list(APPEND emulated "${name}")
    endif()
  endforeach()
  if(emulated)
    list(JOIN emulated ", " text)
    message(STATUS "warpsafe: tests for ${text} will be emulated on the CPU (WARPSAFE_EMULATE)")
  endif()
  set(${emulated_result} "${emulated}" PARENT_SCOPE)
endfunction()

# Gives the first modelled target of each width, as "a,b", or nothing if there are not two.
function(_warpsafe_choose_compared result targets)
  _warpsafe_modelled_targets(modelled)
  set(widths "")
  set(chosen "")
  _warpsafe_json_indices(indices "${targets}")
  foreach(index name IN ZIP_LISTS indices warpsafe_names)
    string(JSON lanes GET "${targets}" ${index} lanes)
    string(REGEX REPLACE ":.*" "" chip "${name}")
    if(chip IN_LIST modelled AND NOT lanes IN_LIST widths)
      list(APPEND widths ${lanes})
      list(APPEND chosen "${name}")
    endif()
  endforeach()
  list(JOIN chosen "," chosen)
  if(NOT chosen MATCHES "," OR NOT WARPSAFE_EMULATE OR CMAKE_CROSSCOMPILING)
    set(chosen "")
  endif()
  set(${result} "${chosen}" PARENT_SCOPE)
endfunction()

function(_warpsafe_runner result)
  get_target_property(folder warpsafe-run _WARPSAFE_FOLDER)
  set(${result} "${folder}/warpsafe-run" PARENT_SCOPE)
endfunction()

# The words before a program, to run it with one emulated device for each name in ARGN. A build that
# is moved to a machine with such a card uses the card.
function(_warpsafe_emulator result)
  list(JOIN ARGN "," devices)
  _warpsafe_runner(runner)
  set(
    ${result}
    "${runner}"
    --arch
    "${devices}"
    --prefer-card
    --quiet
    --
    PARENT_SCOPE
  )
endfunction()

# A consumer builds the runner only once a test needs it.
function(_warpsafe_build_runner_for program)
  if(NOT TARGET warpsafe_emulator)
    add_custom_target(warpsafe_emulator ALL)
    add_dependencies(warpsafe_emulator warpsafe-run)
  endif()
  if(TARGET "${program}")
    get_target_property(real "${program}" ALIASED_TARGET)
    if(NOT real)
      set(real "${program}")
    endif()
    add_dependencies("${real}" warpsafe-run)
  endif()
endfunction()

# Runs when the directory ends, so that it sees what the project has set on `test` since.
function(_warpsafe_finish_emulated_tests test is_emulated)
  foreach(
    property
    IN
    ITEMS
      DEPENDS
      DISABLED
      ENVIRONMENT
      ENVIRONMENT_MODIFICATION
      FAIL_REGULAR_EXPRESSION
      FIXTURES_CLEANUP
      FIXTURES_REQUIRED
      FIXTURES_SETUP
      LABELS
      PASS_REGULAR_EXPRESSION
      PROCESSORS
      REQUIRED_FILES
      RESOURCE_GROUPS
      RESOURCE_LOCK
      RUN_SERIAL
      SKIP_REGULAR_EXPRESSION
      SKIP_RETURN_CODE
      TIMEOUT
      WILL_FAIL
      WORKING_DIRECTORY
  )
    get_property(value TEST "${test}" PROPERTY ${property})
    if(ARGN AND NOT "${value}" STREQUAL "")
      set_property(TEST ${ARGN} PROPERTY ${property} "${value}")
    endif()
  endforeach()
  if(is_emulated)
    set_property(TEST "${test}" APPEND PROPERTY LABELS emulated)
  endif()
  set_property(TEST ${ARGN} APPEND PROPERTY LABELS emulated)
endfunction()

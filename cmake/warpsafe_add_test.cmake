include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/detail/emulation.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/fail.cmake")

# The settings in ARGN join any ENVIRONMENT among the properties.
function(_warpsafe_register_test name command properties)
  add_test(NAME "${name}" COMMAND ${command})
  if(NOT properties STREQUAL "")
    set_tests_properties("${name}" PROPERTIES ${properties})
  endif()
  set_property(TEST "${name}" APPEND PROPERTY ENVIRONMENT ${ARGN})
endfunction()

# `name` runs on the hardware if there is any, and else on the first emulated target.
function(
  _warpsafe_register_emulated_tests
  name
  command
  properties
  emulated
  has_hardware
)
  set(others "")
  set(is_first_emulated FALSE)
  if(has_hardware)
    _warpsafe_register_test("${name}" "${command}" "${properties}")
  endif()
  foreach(device IN LISTS emulated)
    _warpsafe_emulator(emulator "${device}")
    if(has_hardware OR is_first_emulated)
      list(APPEND others "${name}.${device}.emulated")
      _warpsafe_register_test("${name}.${device}.emulated" "${emulator};${command}" "${properties}")
    else()
      set(is_first_emulated TRUE)
      _warpsafe_register_test("${name}" "${emulator};${command}" "${properties}")
    endif()
  endforeach()
  # A deferred call reads its variables when it runs, so their values are written into it.
  list(TRANSFORM others REPLACE ".+" "[==[\\0]==]")
  list(JOIN others " " others)
  cmake_language(
    EVAL CODE
      "cmake_language(DEFER CALL _warpsafe_finish_emulated_tests [==[${name}]==] ${is_first_emulated} ${others})"
  )
endfunction()

#[=[
warpsafe_add_test(NAME <name> COMMAND <target or program> [<argument>...]
                  [SEEDS <seed>...] [COMPARE] [PROPERTIES <property> <value>...])

On the simulator, registers <name>.sim32 and <name>.sim64, each seeing only that device; with SEEDS,
<name>.sim32.seed<seed> and so on. On a GPU back end, registers <name>. An AMD target with no card
runs under warpsafe-run, with the label "emulated": as <name> if nothing else has that name, and
otherwise as <name>.<target>.emulated. COMPARE adds <name>.compare.emulated, which compares the
results at two widths. See docs/cmake.md.
#]=]
function(warpsafe_add_test)
  cmake_parse_arguments(PARSE_ARGV 0 arg COMPARE NAME "COMMAND;SEEDS;PROPERTIES")
  list(LENGTH arg_PROPERTIES property_words)
  if(
    DEFINED arg_UNPARSED_ARGUMENTS
    OR DEFINED arg_KEYWORDS_MISSING_VALUES
    OR "${arg_NAME}" STREQUAL ""
    OR NOT DEFINED arg_COMMAND
    OR NOT "${arg_SEEDS}" MATCHES "^([0-9]+;?)*$"
    OR property_words MATCHES "[13579]$"
  )
    list(JOIN ARGV " " arguments)
    _warpsafe_fail(
      "bad arguments to warpsafe_add_test"
      "NAME <name> COMMAND <program> [<argument>...] [SEEDS <number>...] [COMPARE] [PROPERTIES <property> <value>...]"
      "${arguments}"
      "give NAME and COMMAND, whole numbers as seeds, and a value for each property"
    )
  endif()

  cmake_path(SET root NORMALIZE "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/..")
  foreach(
    setting
    IN
    ITEMS backend names launcher emulated has_hardware compared
  )
    get_directory_property(${setting} DIRECTORY "${root}" DEFINITION warpsafe_${setting})
  endforeach()

  # add_test would recognise a target only as the first word, and not behind the launcher.
  list(GET arg_COMMAND 0 program)
  set(command "${arg_COMMAND}")
  if(arg_COMPARE AND NOT compared)
    message(
      STATUS
      "warpsafe: ${arg_NAME} is not compared: that needs warpsafe-run, and an AMD target of each width"
    )
  endif()
  if((launcher OR emulated OR compared) AND TARGET "${program}")
    string(REGEX REPLACE "^[^;]+(.*)$" "$<TARGET_FILE:${program}>\\1" command "${command}")
  endif()
  if(arg_COMPARE AND compared)
    _warpsafe_build_runner_for("${program}")
    _warpsafe_runner(runner)
    set(test "${arg_NAME}.compare.emulated")
    _warpsafe_register_test("${test}" "${runner};--compare;${compared};--;${command}" "${arg_PROPERTIES}")
    set_property(TEST "${test}" APPEND PROPERTY LABELS emulated)
  endif()
  if(launcher)
    set(command "${launcher};${command}")
  endif()

  if(emulated)
    _warpsafe_build_runner_for("${program}")
    _warpsafe_register_emulated_tests("${arg_NAME}" "${command}" "${arg_PROPERTIES}" "${emulated}" ${has_hardware})
    return()
  elseif(NOT backend STREQUAL "SIM")
    _warpsafe_register_test("${arg_NAME}" "${command}" "${arg_PROPERTIES}")
    return()
  endif()
  foreach(device IN LISTS names)
    set(test "${arg_NAME}.${device}")
    set(only_device WARPSAFE_SIM_DEVICES=${device})
    if(NOT DEFINED arg_SEEDS)
      _warpsafe_register_test("${test}" "${command}" "${arg_PROPERTIES}" ${only_device})
    endif()
    foreach(seed IN LISTS arg_SEEDS)
      _warpsafe_register_test(
        "${test}.seed${seed}" "${command}" "${arg_PROPERTIES}" ${only_device} WARPSAFE_SIM_SEED=${seed}
      )
    endforeach()
  endforeach()
endfunction()

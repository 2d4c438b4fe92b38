# Holds one section of the guide to what its example really does on WARPSAFE_SIM_DEVICES.
cmake_minimum_required(VERSION 3.25)

function(expect_run program expected_status)
  execute_process(
    COMMAND "${program}" ${example}
    RESULT_VARIABLE status
    OUTPUT_VARIABLE output
    ERROR_VARIABLE output
  )
  if(NOT status STREQUAL expected_status)
    message(FATAL_ERROR " expected status ${expected_status}, found ${status}:\n${output}")
  endif()
  return(PROPAGATE output)
endfunction()

# An ellipsis in `shown` stands for any text.
function(expect_lines shown text)
  string(REPLACE "…" "\n" shown "${shown}")
  string(REGEX REPLACE "[][;]" "?" shown "${shown}") # These would upset a list.
  string(REGEX REPLACE "[][;]" "?" text "${text}")
  string(REPLACE "\n" ";" lines "${shown}")
  foreach(line IN LISTS lines)
    string(FIND "${text}" "${line}" position)
    if(position EQUAL -1)
      message(FATAL_ERROR " the guide shows '${line}', which is not in:\n${text}")
    endif()
  endforeach()
endfunction()

file(READ "${guide}" text)
if(NOT text MATCHES "=(sim[0-9]+) porting_faults ${example}\n([^`]+)```\n+```diff(\n[^`]+)```")
  message(FATAL_ERROR " the guide lacks a run of ${example} followed by a diff")
endif()
set(failing_device ${CMAKE_MATCH_1})
set(shown_output "${CMAKE_MATCH_2}")
string(REGEX REPLACE "\n[-+ ]" "\n" shown_code "${CMAKE_MATCH_3}")

file(READ "${CMAKE_CURRENT_LIST_DIR}/faults.hip" code)
expect_lines("${shown_code}" "${code}")
expect_run("${repairs}" 0)
if(NOT "$ENV{WARPSAFE_SIM_DEVICES}" STREQUAL failing_device)
  expect_run("${faults}" 0)
  return()
endif()
expect_run("${faults}" 1)
# A sanitizer stops the program at the access, with a report of its own.
if(NOT (shown_output MATCHES "shared-overrun" AND output MATCHES "Sanitizer|runtime error"))
  expect_lines("${shown_output}" "${output}")
endif()

include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/fail.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/probe_cache.cmake")

# Runs the command in ARGN under the probe time limit. `result` is its exit code or CMake's words
# for a crash; `output` is the first 64 KiB that it printed.
function(_warpsafe_execute what result output)
  # A file rather than a pipe: a grandchild that outlives the limit would hold a pipe open.
  _warpsafe_scratch_file(log .log)
  file(WRITE "${log}" "")
  execute_process(
    COMMAND ${ARGN}
    WORKING_DIRECTORY "${warpsafe_private_dir}/probes"
    TIMEOUT ${warpsafe_timeout}
    RESULT_VARIABLE code
    INPUT_FILE /dev/null
    OUTPUT_FILE "${log}"
    ERROR_FILE "${log}"
  )
  file(READ "${log}" text LIMIT 65536)
  file(REMOVE "${log}")
  if(code MATCHES "timeout")
    list(JOIN ARGN " " command)
    string(SUBSTRING "${text}" 0 2000 text)
    _warpsafe_fail(
      "${what} did not finish"
      "an answer within ${warpsafe_timeout} s"
      "none from: ${command}\n${text}"
      "run that command by hand, or raise WARPSAFE_PROBE_TIMEOUT"
    )
  endif()
  set(${result} "${code}" PARENT_SCOPE)
  set(${output} "${text}" PARENT_SCOPE)
endfunction()

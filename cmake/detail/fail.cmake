include_guard(GLOBAL)

# Stops configuration. The lines are indented so that CMake does not re-wrap them.
function(_warpsafe_fail summary expected found remedy)
  string(STRIP "${found}" found)
  string(REPLACE "\n" "\n             " found "${found}")
  message(
    FATAL_ERROR
    " warpsafe: ${summary}\n   expected: ${expected}\n   found:    ${found}\n   remedy:   ${remedy}"
  )
endfunction()

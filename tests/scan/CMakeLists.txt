find_program(WARPSAFE_PYTHON python3 DOC "The Python that runs warpsafe-audit")
set(
  environment
  "SCANNER=$<TARGET_FILE:warpsafe-scan>"
  "SCANNER_COMPILER=${CMAKE_HIP_COMPILER}"
  "SCANNER_VERSION=${warpsafe_VERSION}"
)
foreach(suite IN ITEMS checks command)
  add_test(NAME scanner.${suite} COMMAND python3 -B "${CMAKE_CURRENT_SOURCE_DIR}/test_${suite}.py")
  set_tests_properties(
    scanner.${suite}
    PROPERTIES
      ENVIRONMENT "${environment}"
      LABELS scanner
      DISABLED $<NOT:$<BOOL:${WARPSAFE_PYTHON}>>
  )
endforeach()

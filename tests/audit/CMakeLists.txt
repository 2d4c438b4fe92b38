# Each test_*.py for this back end is one test, of the packed program.
set(program "${PROJECT_BINARY_DIR}/bin/warpsafe-audit")
set(suites_HIP amd)
set(suites_CUDA nvidia)
foreach(suite IN ITEMS input ${suites_${warpsafe_backend}})
  add_test(NAME audit.${suite} COMMAND python3 -B "${CMAKE_CURRENT_SOURCE_DIR}/test_${suite}.py")
  set(
    environment
    "PYTHONPATH=${program}"
    "AUDIT_PROGRAM=${program}"
    "AUDIT_VERSION=${warpsafe_VERSION}"
    "AUDIT_CXX=${CMAKE_CXX_COMPILER}"
    "AUDIT_COMPILER=${CMAKE_${warpsafe_language}_COMPILER}"
  )
  set_tests_properties(
    audit.${suite}
    PROPERTIES ENVIRONMENT "${environment}" LABELS build SKIP_RETURN_CODE 77
  )
endforeach()

if(WARPSAFE_BUILD_KERNELS AND NOT warpsafe_backend STREQUAL "SIM")
  add_test(
    NAME audit.the_kernel_library
    COMMAND
      "${program}" $<TARGET_FILE:warpsafe_kernels> --record
      "${CMAKE_BINARY_DIR}/warpsafe-targets.json"
  )
  set_tests_properties(
    audit.the_kernel_library
    PROPERTIES LABELS build SKIP_REGULAR_EXPRESSION "(cuobjdump|llvm-readobj) is needed"
  )
endif()

find_program(WARPSAFE_PYTHON python3 DOC "The Python that runs warpsafe-audit")
if(NOT WARPSAFE_PYTHON)
  get_directory_property(tests TESTS)
  set_tests_properties(${tests} PROPERTIES DISABLED ON)
endif()

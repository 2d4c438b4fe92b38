add_subdirectory(half_the_rows)
if(warpsafe_backend STREQUAL "SIM")
  add_subdirectory(porting)
endif()

if(WARPSAFE_BUILD_KERNELS)
  add_executable(warpsafe_demo demo/main.cpp)
  target_link_libraries(warpsafe_demo PRIVATE warpsafe::kernels)
endif()

if(WARPSAFE_BUILD_TESTS)
  foreach(example IN ITEMS half_the_rows warpsafe_demo)
    if(TARGET ${example})
      if(warpsafe_emulated)
        warpsafe_add_test(NAME example.${example} COMMAND ${example})
      else()
        add_test(NAME example.${example} COMMAND ${warpsafe_launcher} $<TARGET_FILE:${example}>)
      endif()
      set_tests_properties(example.${example} PROPERTIES LABELS example SKIP_RETURN_CODE 77)
    endif()
  endforeach()
  # Each of its two faults shows at one width.
  if(TARGET half_the_rows_scan AND warpsafe_compared)
    add_test(
      NAME example.half_the_rows.scanned
      COMMAND warpsafe-scan -p "${CMAKE_BINARY_DIR}" "${CMAKE_CURRENT_SOURCE_DIR}/half_the_rows"
    )
    set_tests_properties(
      example.half_the_rows.scanned
      PROPERTIES
        LABELS "example;scanner"
        PASS_REGULAR_EXPRESSION "launch-shape.*WIDTH_FROM_GFX9 .host-device.*: 2 findings"
    )
  endif()
  if(warpsafe_compared)
    add_test(
      NAME example.half_the_rows.explained
      COMMAND warpsafe-run --compare ${warpsafe_compared} $<TARGET_FILE:half_the_rows>
    )
    set_tests_properties(
      example.half_the_rows.explained
      PROPERTIES
        LABELS "example;emulated"
        PASS_REGULAR_EXPRESSION "rows_by_true_width.*32 waves of 64 lanes.*: 1 report"
    )
  endif()
endif()

add_executable(porting_faults)
warpsafe_add_sources(porting_faults faults.hip)

add_executable(porting_repairs)
warpsafe_add_sources(porting_repairs faults.hip)
target_compile_definitions(porting_repairs PRIVATE REPAIRED)

if(WARPSAFE_BUILD_TESTS)
  set(guide "${PROJECT_SOURCE_DIR}/docs/porting.md")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${guide}")
  file(STRINGS "${guide}" examples REGEX "^\\$ .* porting_faults ")
  list(TRANSFORM examples REPLACE ".* " "")
  foreach(example IN LISTS examples)
    warpsafe_add_test(
      NAME porting.${example}
      COMMAND
        "${CMAKE_COMMAND}" "-Dguide=${guide}" -Dexample=${example}
        -Dfaults=$<TARGET_FILE:porting_faults> -Drepairs=$<TARGET_FILE:porting_repairs> -P
        "${CMAKE_CURRENT_SOURCE_DIR}/follow_guide.cmake"
      PROPERTIES LABELS "example;unit"
    )
  endforeach()
endif()

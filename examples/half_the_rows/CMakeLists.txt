add_executable(half_the_rows)
warpsafe_add_sources(half_the_rows main.hip)
if(warpsafe_backend STREQUAL "SIM")
  # Unlike GPU compilers, the simulator would warn of the macro that this program is about.
  target_compile_options(half_the_rows PRIVATE -w)
elseif(warpsafe_backend STREQUAL "HIP")
  target_compile_options(half_the_rows PRIVATE $<$<COMPILE_LANGUAGE:HIP>:-gline-tables-only>)
endif()
if(TARGET warpsafe-scan)
  warpsafe_scan(half_the_rows)
endif()

# The same program under warpsafe's check. One guess or the other is wrong at any width, so this
# target never builds.
add_executable(half_the_rows_checked EXCLUDE_FROM_ALL)
warpsafe_add_sources(half_the_rows_checked main.hip)
warpsafe_check_width(
  half_the_rows_checked HEADER guesses.h EXPRESSION WIDTH_FROM_GFX9
)
warpsafe_check_width(
  half_the_rows_checked HEADER guesses.h EXPRESSION WIDTH_ALWAYS_64 DEVICE_ONLY
)

include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/fail.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/launcher.cmake")

# Under CMP0126 these leave a parent's normal variables in force.
set(WARPSAFE_ARCHITECTURES "" CACHE STRING "For example gfx942;gfx1100, sm_90, sim32;sim64, native")
set(WARPSAFE_PROBE AUTO CACHE STRING "AUTO, RUN (require a device) or COMPILE (never touch one)")
set(WARPSAFE_PROBE_LAUNCHER "" CACHE STRING "Command prefix for running the probe and the tests")
set(WARPSAFE_PROBE_RECORDS "" CACHE STRING "warpsafe-targets.json files from target hardware")
set(WARPSAFE_PROBE_TIMEOUT 60 CACHE STRING "Seconds that one probe may take")
option(WARPSAFE_EMULATE "Run AMD tests under warpsafe-run where there is no card" ON)
option(WARPSAFE_BUILD_KERNELS "Build warpsafe::kernels" ON)
option(WARPSAFE_BUILD_TESTS "Build warpsafe's tests" ${PROJECT_IS_TOP_LEVEL})
option(WARPSAFE_BUILD_EXAMPLES "Build warpsafe's demo" ${PROJECT_IS_TOP_LEVEL})
option(WARPSAFE_INSTALL "Give warpsafe install rules" ${PROJECT_IS_TOP_LEVEL})

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

string(STRIP "${WARPSAFE_PROBE}" warpsafe_mode)
string(TOUPPER "${warpsafe_mode}" warpsafe_mode)
if(NOT warpsafe_mode MATCHES "^(AUTO|RUN|COMPILE)$")
  _warpsafe_fail(
    "unknown WARPSAFE_PROBE"
    "AUTO, RUN or COMPILE"
    "'${WARPSAFE_PROBE}'"
    "set one of the three; AUTO runs the probe where a matching device answers"
  )
endif()

string(STRIP "${WARPSAFE_PROBE_TIMEOUT}" warpsafe_timeout)
if(NOT warpsafe_timeout MATCHES "^[1-9][0-9]*$")
  _warpsafe_fail(
    "bad WARPSAFE_PROBE_TIMEOUT"
    "a whole number of seconds above 0"
    "'${WARPSAFE_PROBE_TIMEOUT}'"
    "write it without a unit, as in -DWARPSAFE_PROBE_TIMEOUT=300"
  )
endif()

# FetchContent can give several builds one binary folder. What depends on a build's architectures
# stays inside that build.
set(warpsafe_private_dir "${PROJECT_BINARY_DIR}")
cmake_path(IS_PREFIX CMAKE_BINARY_DIR "${PROJECT_BINARY_DIR}" NORMALIZE warpsafe_is_inside)
if(NOT warpsafe_is_inside)
  set(warpsafe_private_dir "${CMAKE_BINARY_DIR}/CMakeFiles/warpsafe")
endif()

_warpsafe_read_launcher(warpsafe_launcher warpsafe_launcher_text)

# What the simulator is made of, for its library and for the run probe.
include("${CMAKE_CURRENT_LIST_DIR}/../cmake/detail/join_sources.cmake")

find_package(Boost QUIET CONFIG COMPONENTS context)
if(NOT TARGET Boost::context)
  _warpsafe_fail(
    "the simulator needs Boost.Context"
    "Boost's CMake package with the context library"
    "none"
    "install it (Debian and Ubuntu: libboost-context-dev) or set Boost_ROOT"
  )
endif()
find_package(Threads REQUIRED)

# Every consumer builds these files, and compiled as one they take a third of the time.
file(GLOB parts CONFIGURE_DEPENDS "${warpsafe_root_glob}/sim/runtime/*.cpp")
set(warpsafe_sim_sources "${PROJECT_BINARY_DIR}/sim/runtime.cpp")
_warpsafe_join_sources("${warpsafe_sim_sources}" ${parts})
set(warpsafe_sim_libraries Boost::context Threads::Threads ${CMAKE_DL_LIBS})

list(JOIN warpsafe_names "," widths)
string(REPLACE "sim" "" widths "${widths}")
set(warpsafe_sim_definition "WARPSAFE_SIM_WIDTHS=${widths}")

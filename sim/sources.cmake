# What the simulator is made of, for its library and for the run probe.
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

set(warpsafe_sim_sources block.cpp devices.cpp grid.cpp streams.cpp)
list(TRANSFORM warpsafe_sim_sources PREPEND "${CMAKE_CURRENT_LIST_DIR}/")
set(warpsafe_sim_libraries Boost::context Threads::Threads)

list(JOIN warpsafe_names "," widths)
string(REPLACE "sim" "" widths "${widths}")
set(warpsafe_sim_definition "WARPSAFE_SIM_WIDTHS=${widths}")

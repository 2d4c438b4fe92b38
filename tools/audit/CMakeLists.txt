# One executable file, which is a zip that Python runs. Making it needs no Python.
set(program "${PROJECT_BINARY_DIR}/bin/warpsafe-audit")
file(
  GLOB_RECURSE modules
  RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}"
  CONFIGURE_DEPENDS
  "${warpsafe_root_glob}/tools/audit/*.py"
)
add_custom_command(
  OUTPUT "${program}"
  COMMAND
    "${CMAKE_COMMAND}" "-Dprogram=${program}" "-Dmodules=${modules}" -Dversion=${warpsafe_VERSION}
    -P pack.cmake
  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
  DEPENDS ${modules} pack.cmake
  COMMENT "Packing warpsafe-audit"
  VERBATIM
)
add_custom_target(warpsafe-audit ALL DEPENDS "${program}")

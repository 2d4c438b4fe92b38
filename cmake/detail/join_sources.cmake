include_guard(GLOBAL)

# Writes a source file that includes those in ARGN, so that they compile as one where CMake has no
# UNITY_BUILD: in try_compile, and for HIP. It is rewritten only when the list changes.
function(_warpsafe_join_sources joined)
  set(includes "")
  foreach(source IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH source)
    string(APPEND includes "#include \"${source}\"\n")
  endforeach()
  file(CONFIGURE OUTPUT "${joined}" CONTENT "@includes@" @ONLY)
endfunction()

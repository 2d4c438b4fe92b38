include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/detail/add_device_objects.cmake")

#[=[
warpsafe_scan(<target> [ALL] [ARCHITECTURES <name>...] [BASELINE <file>] [SUPPRESSIONS <file>])

Adds the target <target>_scan, which runs warpsafe-scan on the HIP sources of <target> with their own
flags, and fails on a finding. ALL makes it part of the default build. Call it after the last
warpsafe_add_sources for <target>, if there is any. See docs/scan.md.
#]=]
function(warpsafe_scan target)
  _warpsafe_require_target(
    warpsafe_scan "${target}" EXECUTABLE STATIC_LIBRARY SHARED_LIBRARY MODULE_LIBRARY OBJECT_LIBRARY
  )
  cmake_parse_arguments(PARSE_ARGV 1 arg "ALL" "BASELINE;SUPPRESSIONS" "ARCHITECTURES")
  if(DEFINED arg_UNPARSED_ARGUMENTS OR DEFINED arg_KEYWORDS_MISSING_VALUES)
    list(JOIN ARGV " " arguments)
    _warpsafe_fail(
      "bad arguments to warpsafe_scan"
      "<target> [ALL] [ARCHITECTURES <name>...] [BASELINE <file>] [SUPPRESSIONS <file>]"
      "${arguments}"
      "call it once for each target"
    )
  endif()
  get_property(language GLOBAL PROPERTY _WARPSAFE_LANGUAGE)
  if(NOT language STREQUAL "HIP")
    message(STATUS "warpsafe: ${target} is not scanned: the scan needs a HIP build")
    return()
  elseif(NOT TARGET warpsafe-scan)
    get_property(lacks GLOBAL PROPERTY _WARPSAFE_SCANNER_LACKS)
    _warpsafe_fail(
      "warpsafe_scan(${target}) cannot build warpsafe-scan"
      "${lacks}"
      "none"
      "provide it, as docs/scan.md describes"
    )
  endif()

  set(options "")
  foreach(name IN LISTS arg_ARCHITECTURES)
    list(APPEND options "--arch=${name}")
  endforeach()
  foreach(keyword IN ITEMS BASELINE SUPPRESSIONS)
    if(DEFINED arg_${keyword})
      string(TOLOWER ${keyword} option)
      cmake_path(ABSOLUTE_PATH arg_${keyword})
      list(APPEND options "--${option}=${arg_${keyword}}")
    endif()
  endforeach()

  # Another target may compile the same source with other flags, so objects pick the commands.
  set(parts ${target})
  get_property(count GLOBAL PROPERTY _WARPSAFE_OBJECT_LIBRARIES_${target})
  if(count)
    foreach(number RANGE 1 ${count})
      list(APPEND parts ${target}_warpsafe_${number})
    endforeach()
  endif()
  set_property(TARGET ${parts} PROPERTY EXPORT_COMPILE_COMMANDS ON)
  foreach(part IN LISTS parts)
    set(objects "$<TARGET_OBJECTS:${part}>")
    list(APPEND options "$<$<BOOL:${objects}>:--object=$<JOIN:${objects},$<SEMICOLON>--object=>>")
  endforeach()

  set(all "")
  if(arg_ALL)
    set(all ALL)
  endif()
  add_custom_target(
    ${target}_scan
    ${all}
    COMMAND warpsafe-scan -p "${CMAKE_BINARY_DIR}" ${options}
    COMMAND_EXPAND_LISTS
    USES_TERMINAL
    VERBATIM
  )
  # They may generate headers.
  get_property(dependencies TARGET ${target} PROPERTY MANUALLY_ADDED_DEPENDENCIES)
  add_dependencies(${target}_scan warpsafe-scan ${dependencies})
endfunction()

# Finds the libraries of the Clang that compiles HIP, and gives what is missing.
function(_warpsafe_find_scanner_parts result)
  file(REAL_PATH "${CMAKE_HIP_COMPILER}" compiler)
  cmake_path(GET compiler PARENT_PATH bin)
  cmake_path(GET bin PARENT_PATH prefix)
  set(
    beside
    PATHS
    "${prefix}/include"
    "${prefix}/lib"
    "${prefix}/lib64"
    NO_DEFAULT_PATH
  )
  find_path(WARPSAFE_CLANG_INCLUDE_DIR clang/Tooling/Tooling.h ${beside})
  find_library(WARPSAFE_CLANG_LIBRARY clang-cpp ${beside})
  find_library(WARPSAFE_LLVM_LIBRARY LLVM ${beside})
  mark_as_advanced(WARPSAFE_CLANG_INCLUDE_DIR WARPSAFE_CLANG_LIBRARY WARPSAFE_LLVM_LIBRARY)

  set(oldest_GNU 11)
  set(oldest_Clang 16)
  set(oldest "${oldest_${CMAKE_CXX_COMPILER_ID}}")
  set(missing "")
  if(NOT EXISTS "${PROJECT_SOURCE_DIR}/tools/scan")
    set(missing "the folder tools/, which this copy of warpsafe lacks")
  elseif(CMAKE_CROSSCOMPILING)
    set(missing "a build for this machine")
  elseif(NOT oldest OR CMAKE_CXX_COMPILER_VERSION VERSION_LESS oldest)
    set(missing "GCC ${oldest_GNU} or Clang ${oldest_Clang}, or later, as the C++ compiler")
  elseif(CMAKE_HIP_COMPILER_VERSION VERSION_LESS 19)
    set(missing "a ROCm whose Clang is 19 or later")
  elseif(
    NOT WARPSAFE_CLANG_INCLUDE_DIR
    OR NOT WARPSAFE_CLANG_LIBRARY
    OR NOT EXISTS "${WARPSAFE_CLANG_INCLUDE_DIR}/llvm/Support/JSON.h"
  )
    set(missing "the development files of Clang and LLVM in ${prefix}")
  elseif(NOT WARPSAFE_BOOST_JSON_DIR)
    set(missing "the headers of Boost 1.75 or later")
  endif()
  set_property(GLOBAL PROPERTY _WARPSAFE_SCANNER_LACKS "${missing}")
  set(${result} "${missing}" PARENT_SCOPE)
endfunction()

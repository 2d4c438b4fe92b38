include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/detail/add_device_objects.cmake")

#[=[
warpsafe_audit(<target> [IGNORE <regex>...])

Runs warpsafe-audit on <target> each time it is linked, against the probed targets and widths. A
finding fails the build. Call it in the directory that made <target>. See docs/audit.md.
#]=]
function(warpsafe_audit target)
  _warpsafe_require_target(
    warpsafe_audit "${target}" EXECUTABLE STATIC_LIBRARY SHARED_LIBRARY MODULE_LIBRARY
  )
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "IGNORE")
  if(DEFINED arg_UNPARSED_ARGUMENTS OR DEFINED arg_KEYWORDS_MISSING_VALUES)
    list(JOIN ARGV " " arguments)
    _warpsafe_fail(
      "bad arguments to warpsafe_audit"
      "<target> [IGNORE <regex>...]"
      "${arguments}"
      "call it once for each target"
    )
  endif()

  get_property(language GLOBAL PROPERTY _WARPSAFE_LANGUAGE)
  if(language STREQUAL "CXX")
    message(STATUS "warpsafe: ${target} is not audited: a simulator build holds no GPU code")
    return()
  endif()

  find_program(WARPSAFE_PYTHON python3 DOC "The Python that runs warpsafe-audit")
  if(NOT WARPSAFE_PYTHON)
    _warpsafe_fail(
      "warpsafe_audit(${target}) needs Python"
      "python3, 3.9 or later"
      "none"
      "install it or set WARPSAFE_PYTHON"
    )
  endif()

  # The compiler's own tools are sure to know the formats that it writes.
  get_property(compiler GLOBAL PROPERTY _WARPSAFE_COMPILER)
  file(REAL_PATH "${compiler}" compiler)
  cmake_path(GET compiler PARENT_PATH tools)
  list(TRANSFORM arg_IGNORE PREPEND "--ignore=")
  add_custom_command(
    TARGET ${target}
    POST_BUILD
    COMMAND
      "${WARPSAFE_PYTHON}" -B "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../tools/audit"
      "$<TARGET_FILE:${target}>" --quiet --tools "${tools}" --record
      "${CMAKE_BINARY_DIR}/warpsafe-targets.json" ${arg_IGNORE}
    VERBATIM
  )
endfunction()

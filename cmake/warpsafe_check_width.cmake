include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/detail/add_device_objects.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/check_coverage.cmake")

#[=[
warpsafe_check_width(<target> HEADER <file> EXPRESSION <expr> [DEVICE_ONLY])

Fails the build of <target> unless <expr>, a C++ constant from <file>, equals the probed width in
every device pass and, without DEVICE_ONLY, in the host pass. See docs/cmake.md.
#]=]
function(warpsafe_check_width target)
  _warpsafe_require_target(
    warpsafe_check_width "${target}"
    EXECUTABLE STATIC_LIBRARY SHARED_LIBRARY MODULE_LIBRARY OBJECT_LIBRARY INTERFACE_LIBRARY
  )
  cmake_parse_arguments(PARSE_ARGV 1 arg "DEVICE_ONLY" "HEADER;EXPRESSION" "")
  string(STRIP "${arg_EXPRESSION}" expression)
  if(DEFINED arg_UNPARSED_ARGUMENTS OR "${arg_HEADER}" STREQUAL "" OR expression STREQUAL "")
    list(JOIN ARGV " " arguments)
    _warpsafe_fail(
      "bad arguments to warpsafe_check_width"
      "<target> HEADER <file> EXPRESSION <expr> [DEVICE_ONLY]"
      "${arguments}"
      "give both keywords, and quote an expression that has spaces"
    )
  endif()
  if(expression MATCHES "[;\r\n]|//|/\\*")
    _warpsafe_fail(
      "bad EXPRESSION for warpsafe_check_width(${target})"
      "one C++ expression on one line, without a semicolon or comment"
      "${expression}"
      "define a constant in the header and name that"
    )
  endif()

  cmake_path(ABSOLUTE_PATH arg_HEADER NORMALIZE OUTPUT_VARIABLE header)
  get_property(is_generated SOURCE "${header}" PROPERTY GENERATED)
  if(header MATCHES "[\"\r\n]" OR NOT (EXISTS "${header}" OR is_generated))
    _warpsafe_fail(
      "bad HEADER for warpsafe_check_width(${target})"
      "an existing file whose path has no quote or line break"
      "${header}"
      "give its path, absolute or relative to ${CMAKE_CURRENT_SOURCE_DIR}"
    )
  endif()

  set(check_host 1)
  if(arg_DEVICE_ONLY)
    set(check_host 0)
  endif()
  string(SHA1 key "${header} ${expression} ${check_host}")
  string(SUBSTRING ${key} 0 8 key)
  set(source "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/warpsafe_check_width_${key}.hip")
  configure_file("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/detail/check_width.hip.in" "${source}" @ONLY)

  # A dependency, not a source: nothing from the header is linked a second time.
  _warpsafe_add_device_objects(objects ${target} "${source}")
  add_dependencies(${target} ${objects})
  get_target_property(type ${target} TYPE)
  if(type STREQUAL "INTERFACE_LIBRARY")
    # Only with a source does such a library get a build of its own. It compiles none.
    target_sources(${target} PRIVATE "${source}")
  endif()

  # Its own directory sees its imported targets, and the top directory its last settings.
  foreach(directory IN ITEMS CMAKE_CURRENT_SOURCE_DIR CMAKE_SOURCE_DIR)
    cmake_language(
      EVAL CODE
        "cmake_language(DEFER DIRECTORY \"\${${directory}}\" CALL _warpsafe_require_check_covers ${target})"
    )
  endforeach()
endfunction()

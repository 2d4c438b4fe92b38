include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/facts.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/parse_architectures.cmake")

# Checks a record's shape and gives its array of targets. The run probe prints this format too.
function(_warpsafe_parse_record result text source remedy)
  string(JSON format ERROR_VARIABLE error GET "${text}" format)
  if(NOT error)
    string(JSON type ERROR_VARIABLE error TYPE "${text}" targets)
  endif()
  if(error OR NOT type STREQUAL "ARRAY")
    if(NOT error)
      set(error "\"targets\" is not an array")
    endif()
    string(SUBSTRING "${error}" 0 500 error)
    _warpsafe_fail(
      "${source} is not a probe record"
      "JSON like {\"format\": ${warpsafe_record_format}, \"targets\": [...]}"
      "${error}"
      "${remedy}"
    )
  endif()
  # CMake's parser stops after the first value, which would drop the rest of `cat a.json b.json`.
  if(text MATCHES "\"format\" *:.*\"format\" *:")
    _warpsafe_fail(
      "${source} holds several records"
      "one JSON object"
      "\"format\" more than once"
      "keep each record in its own file, and separate the paths with semicolons"
    )
  endif()
  if(NOT format MATCHES "^${warpsafe_record_format}(\\.0)?$")
    _warpsafe_fail(
      "${source} has another format"
      "format ${warpsafe_record_format}"
      "format ${format}"
      "update warpsafe, or measure again with this version"
    )
  endif()

  string(JSON claims GET "${text}" targets)
  string(JSON count LENGTH "${claims}")
  if(count GREATER 128)
    _warpsafe_fail("${source} is too large" "at most 128 targets" "${count}" "${remedy}")
  endif()
  _warpsafe_json_indices(indices "${claims}")
  foreach(index IN LISTS indices)
    string(JSON claim GET "${claims}" ${index})
    _warpsafe_json_find(typed_name "${claim}" name)
    string(TOLOWER "${typed_name}" name)
    string(STRIP "${name}" name)
    _warpsafe_read_architecture("${name}" backend name code)
    if(backend STREQUAL "")
      _warpsafe_fail(
        "target ${index} of ${source} has a bad name"
        "a \"name\" like gfx942 or sm_90"
        "'${typed_name}'"
        "${remedy}"
      )
    endif()
    _warpsafe_json_set_text(claims "${name}" ${index} name)

    foreach(fact IN LISTS warpsafe_facts)
      _warpsafe_json_find(value "${claim}" ${fact})
      _warpsafe_json_find(evidence "${claim}" evidence ${fact})
      if(value STREQUAL "" AND evidence STREQUAL "" AND NOT fact STREQUAL "lanes")
        continue()
      endif()
      string(REGEX REPLACE "\\.0$" "" value "${value}") # As some JSON tools write whole numbers.
      if(NOT value MATCHES "^[1-9][0-9]*$" OR value GREATER 4294967295)
        _warpsafe_fail(
          "${source} has a bad ${fact} for ${name}"
          "a whole number from 1 to 4294967295"
          "'${value}'"
          "${remedy}"
        )
      endif()
      if(NOT evidence MATCHES "^(measured|recorded|compiled|documented)$")
        _warpsafe_fail(
          "${source} has bad evidence for the ${fact} of ${name}"
          "measured, recorded, compiled or documented"
          "'${evidence}'"
          "${remedy}"
        )
      endif()
      string(JSON claims SET "${claims}" ${index} ${fact} ${value})
    endforeach()
  endforeach()
  set(${result} "${claims}" PARENT_SCOPE)
endfunction()

function(_warpsafe_read_record result path remedy)
  if(NOT EXISTS "${path}" OR IS_DIRECTORY "${path}")
    _warpsafe_fail(
      "WARPSAFE_PROBE_RECORDS names no file"
      "a warpsafe-targets.json, absolute or relative to ${CMAKE_SOURCE_DIR}"
      "no file at ${path}"
      "correct the path; separate several with semicolons"
    )
  endif()
  file(SIZE "${path}" size)
  if(size GREATER 262144)
    _warpsafe_fail("${path} is too large" "at most 262144 bytes" "${size}" "${remedy}")
  endif()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${path}")
  file(READ "${path}" text)
  _warpsafe_parse_record(claims "${text}" "${path}" "${remedy}")
  set(${result} "${claims}" PARENT_SCOPE)
endfunction()

# Checks each record against the targets of its chip, and takes over what it measured.
function(_warpsafe_apply_records targets_variable)
  set(targets "${${targets_variable}}")
  set(
    remedy
    "on the target hardware, configure with WARPSAFE_PROBE=RUN and copy its warpsafe-targets.json"
  )
  _warpsafe_json_indices(target_indices "${targets}")
  foreach(path IN LISTS WARPSAFE_PROBE_RECORDS)
    string(STRIP "${path}" path)
    if(path STREQUAL "")
      continue()
    endif()
    get_filename_component(path "${path}" ABSOLUTE BASE_DIR "${CMAKE_SOURCE_DIR}")
    if(path STREQUAL "${CMAKE_BINARY_DIR}/warpsafe-targets.json")
      _warpsafe_fail(
        "WARPSAFE_PROBE_RECORDS names the file that this build writes"
        "a record that configuring will not overwrite"
        "${path}"
        "move the record out of the build folder"
      )
    endif()
    _warpsafe_read_record(claims "${path}" "${remedy}")
    _warpsafe_json_indices(claim_indices "${claims}")
    set(used FALSE)
    foreach(claim_index IN LISTS claim_indices)
      string(JSON claim GET "${claims}" ${claim_index})
      string(JSON claim_name GET "${claim}" name)
      string(JSON evidence GET "${claim}" evidence lanes)
      _warpsafe_processor_of(claim_processor "${claim_name}")
      foreach(index name IN ZIP_LISTS target_indices warpsafe_names)
        _warpsafe_processor_of(processor "${name}")
        if(NOT processor STREQUAL claim_processor)
          continue()
        endif()
        string(JSON target GET "${targets}" ${index})
        _warpsafe_check_claim("${target}" "${claim}" "${path}" "${remedy}")
        if(evidence MATCHES "^(measured|recorded)$")
          _warpsafe_adopt_claim(target "${claim}" recorded)
          string(JSON targets SET "${targets}" ${index} "${target}")
          set(used TRUE)
        endif()
      endforeach()
    endforeach()
    if(NOT used)
      message(
        WARNING
        " warpsafe: ${path} holds no measurement of ${warpsafe_names}; it is not used"
      )
    endif()
  endforeach()
  set(${targets_variable} "${targets}" PARENT_SCOPE)
endfunction()

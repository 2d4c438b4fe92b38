include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/facts.cmake")

function(
  _warpsafe_report_row
  name_width
  name
  lanes
  threads
  shared
  evidence
)
  set(cells "${name}" "${lanes}" "${threads}" "${shared}")
  set(widths ${name_width} 5 12 13)
  set(line "")
  foreach(cell width IN ZIP_LISTS cells widths)
    string(REPEAT " " ${width} padding)
    string(SUBSTRING "${cell}${padding}" 0 ${width} cell)
    string(APPEND line "  ${cell}")
  endforeach()
  message(STATUS "${line}  ${evidence}")
endfunction()

function(_warpsafe_report targets)
  set(name_width 6)
  foreach(name IN LISTS warpsafe_names)
    string(LENGTH "${name}" length)
    if(length GREATER name_width)
      set(name_width ${length})
    endif()
  endforeach()

  message(STATUS "warpsafe: ${warpsafe_backend} back end, architectures from ${warpsafe_origin}")
  _warpsafe_report_row(${name_width} target lanes "thread limit" "shared memory" evidence)
  _warpsafe_json_indices(indices "${targets}")
  foreach(index name IN ZIP_LISTS indices warpsafe_names)
    string(JSON target GET "${targets}" ${index})
    string(JSON lanes GET "${target}" lanes)
    string(JSON threads GET "${target}" max_threads_per_block)
    string(JSON shared GET "${target}" shared_memory_per_block)
    _warpsafe_describe_evidence(evidence "${target}")
    _warpsafe_json_find(launcher "${target}" launcher)
    if(NOT launcher STREQUAL "")
      string(APPEND evidence ": ${launcher}")
    endif()
    _warpsafe_report_row(${name_width} ${name} ${lanes} ${threads} "${shared} B" "${evidence}")
  endforeach()
endfunction()

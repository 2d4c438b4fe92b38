# A target is a JSON object: its name, each fact below, and "evidence" with one word a fact.
include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/fail.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/json.cmake")

set(
  warpsafe_facts
  lanes
  max_threads_per_block
  shared_memory_per_block
  max_grid_x
  max_grid_y
)
set(warpsafe_record_format 1)

# What compiling cannot tell. These are the only hardware numbers in the CMake code.
function(_warpsafe_documented_fact result fact)
  # CUDA C++ Programming Guide, "Technical Specifications per Compute Capability", and libcu++'s
  # cuda::arch_traits. A block gets more than 48 KiB only by opting in at run time.
  set(CUDA_lanes 32)
  set(CUDA_max_threads_per_block 1024)
  set(CUDA_shared_memory_per_block 49152)
  set(CUDA_max_grid_x 2147483647)
  set(CUDA_max_grid_y 65535)
  # The default of Clang's --gpu-max-threads-per-block, which bounds every HIP kernel.
  set(HIP_max_threads_per_block 1024)
  # HIP's "Hardware features" page gives 2^31 - 1 for each dimension; y is held to CUDA's limit.
  set(HIP_max_grid_x 2147483647)
  set(HIP_max_grid_y 65535)
  set(${result} "${${warpsafe_backend}_${fact}}" PARENT_SCOPE)
endfunction()

function(_warpsafe_set_fact target_variable fact value evidence)
  string(JSON updated SET "${${target_variable}}" ${fact} ${value})
  _warpsafe_json_set_text(updated ${evidence} evidence ${fact})
  set(${target_variable} "${updated}" PARENT_SCOPE)
endfunction()

# Fails if `claim`, a target as `source` describes it, contradicts what is known of `target`.
function(_warpsafe_check_claim target claim source remedy)
  string(JSON name GET "${target}" name)
  foreach(fact IN LISTS warpsafe_facts)
    _warpsafe_json_find(claimed "${claim}" ${fact})
    _warpsafe_json_find(claimed_evidence "${claim}" evidence ${fact})
    string(JSON known GET "${target}" ${fact})
    string(JSON evidence GET "${target}" evidence ${fact})
    if(claimed STREQUAL "" OR claimed EQUAL known)
      continue()
    endif()
    set(contradiction FALSE)
    if(fact STREQUAL "lanes")
      set(contradiction TRUE)
    elseif(name MATCHES "generic" OR claimed_evidence STREQUAL "documented")
      # A family's members differ in their limits, and a documented limit is only a floor.
    elseif(evidence STREQUAL "recorded")
      set(contradiction TRUE)
    elseif(evidence STREQUAL "compiled" AND claimed GREATER known)
      # A runtime may offer less than the compiler can address, but never more.
      set(contradiction TRUE)
    endif()
    if(contradiction)
      _warpsafe_fail(
        "${source} contradicts the ${evidence} ${fact} of ${name}"
        "${known} (${evidence})"
        "${claimed}"
        "${remedy}"
      )
    endif()
  endforeach()
endfunction()

# Takes over the facts that `claim` has from a device, labelled `evidence`.
function(_warpsafe_adopt_claim target_variable claim evidence)
  set(updated "${${target_variable}}")
  string(JSON name GET "${updated}" name)
  foreach(fact IN LISTS warpsafe_facts)
    _warpsafe_json_find(claimed "${claim}" ${fact})
    _warpsafe_json_find(claimed_evidence "${claim}" evidence ${fact})
    if(claimed STREQUAL "" OR NOT claimed_evidence MATCHES "^(measured|recorded)$")
      continue()
    endif()
    string(JSON known GET "${updated}" ${fact})
    if(name MATCHES "generic" AND claimed GREATER known)
      set(claimed ${known}) # Generic code must fit every member.
    endif()
    _warpsafe_set_fact(updated ${fact} ${claimed} ${evidence})
  endforeach()
  foreach(member IN ITEMS device launcher)
    _warpsafe_json_find(text "${claim}" ${member})
    string(JSON updated REMOVE "${updated}" ${member})
    if(NOT text STREQUAL "")
      _warpsafe_json_set_text(updated "${text}" ${member})
    endif()
  endforeach()
  set(${target_variable} "${updated}" PARENT_SCOPE)
endfunction()

# One phrase for the facts that the guards use: "measured", or "compiled (threads documented)".
function(_warpsafe_describe_evidence result target)
  string(JSON phrase GET "${target}" evidence lanes)
  set(facts max_threads_per_block shared_memory_per_block)
  set(labels threads "shared memory")
  set(notes "")
  foreach(fact label IN ZIP_LISTS facts labels)
    string(JSON evidence GET "${target}" evidence ${fact})
    if(NOT evidence STREQUAL phrase)
      list(APPEND notes "${label} ${evidence}")
    endif()
  endforeach()
  _warpsafe_json_find(launcher "${target}" launcher)
  if(NOT launcher STREQUAL "")
    list(APPEND notes "through a launcher")
  endif()
  if(warpsafe_backend STREQUAL "SIM")
    list(APPEND notes simulator)
  endif()
  if(notes)
    list(JOIN notes ", " notes)
    string(APPEND phrase " (${notes})")
  endif()
  set(${result} "${phrase}" PARENT_SCOPE)
endfunction()

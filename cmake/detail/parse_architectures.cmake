include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/fail.cmake")

# Quotes count as separators because Dockerfiles and CI files often leave them in the value.
function(_warpsafe_split_architectures entries text)
  string(TOLOWER "${text}" text)
  string(REGEX MATCHALL "[^,; \t\r\n\"']+" found "${text}")
  set(${entries} "${found}" PARENT_SCOPE)
endfunction()

# Gives one entry's back end, its canonical name and the code it asks for: "machine", "ptx" or
# "machine+ptx". The back end is empty, and the name unchanged, if the spelling is unknown.
function(_warpsafe_read_architecture entry backend_result name_result code_result)
  set(backend "")
  set(name "${entry}")
  set(code machine)
  if(entry MATCHES "^sim(32|64)$")
    set(backend SIM)
  elseif(entry MATCHES "^gfx([0-9][0-9a-f]+|[0-9]+(-[0-9]+)?-generic)(:[a-z]+[+-])*$")
    set(backend HIP)
    string(REPLACE ":" ";" features "${entry}")
    list(POP_FRONT features processor)
    list(SORT features) # The order in which Clang spells a target ID.
    string(JOIN ":" name ${processor} ${features})
  elseif(entry MATCHES "^(sm_?|compute_)?([1-9][0-9]?)\\.?([0-9][af]?)(-real|-virtual|\\+ptx)?$")
    set(backend CUDA)
    set(name "sm_${CMAKE_MATCH_2}${CMAKE_MATCH_3}")
    # PyTorch's spelling, with a dot, embeds PTX only on request; CMake's and nvcc's by default.
    if(entry MATCHES "\\+ptx$")
      set(code machine+ptx)
    elseif(entry MATCHES "^compute_|-virtual$")
      set(code ptx)
    elseif(NOT entry MATCHES "\\.|-real$")
      set(code machine+ptx)
    endif()
  endif()
  set(${backend_result} "${backend}" PARENT_SCOPE)
  set(${name_result} "${name}" PARENT_SCOPE)
  set(${code_result} "${code}" PARENT_SCOPE)
endfunction()

# The chip alone: gfx90a for gfx90a:xnack+, sm_90 for sm_90a.
function(_warpsafe_processor_of result name)
  string(REGEX REPLACE ":.*" "" name "${name}")
  string(REGEX REPLACE "^(sm_[0-9]+)[af]$" "\\1" name "${name}")
  set(${result} "${name}" PARENT_SCOPE)
endfunction()

function(_warpsafe_refuse_entry entry origin)
  if(entry STREQUAL "amdgcnspirv")
    _warpsafe_fail(
      "'amdgcnspirv' in ${origin} has no wave size until it is loaded"
      "a target whose width is known when it is compiled"
      "amdgcnspirv"
      "list the chips (gfx942;gfx1100) or their families (gfx9-4-generic;gfx11-generic)"
    )
  endif()
  _warpsafe_fail(
    "unknown architecture '${entry}' in ${origin}"
    "a name like gfx942, gfx90a:xnack+, gfx11-generic, sm_90, 90-real, 8.0+PTX, sim64 or native"
    "'${entry}'"
    "name the chip as rocm_agent_enumerator or `nvidia-smi --query-gpu=compute_cap --format=csv` does"
  )
endfunction()

# Clang refuses a processor that appears both with and without a feature.
function(_warpsafe_check_features names origin)
  foreach(name IN LISTS names)
    _warpsafe_processor_of(processor "${name}")
    string(REGEX REPLACE "[+-]" "" features "${name}")
    if(DEFINED first_${processor} AND NOT features STREQUAL features_${processor})
      _warpsafe_fail(
        "'${first_${processor}}' and '${name}' in ${origin} overlap"
        "the same features named in every entry for ${processor}"
        "${first_${processor}} and ${name}"
        "keep one of them, or give both the feature, one with + and one with -"
      )
    endif()
    set(first_${processor} "${name}")
    set(features_${processor} "${features}")
  endforeach()
endfunction()

# nvcc gives sm_100 and sm_100f one name in the binary, and refuses to write both.
function(_warpsafe_check_family_code names codes origin)
  set(compiled "")
  foreach(name code IN ZIP_LISTS names codes)
    if(code MATCHES "machine")
      list(APPEND compiled ${name})
    endif()
  endforeach()
  foreach(name IN LISTS compiled)
    if("${name}f" IN_LIST compiled)
      _warpsafe_fail(
        "'${name}' and '${name}f' in ${origin} overlap"
        "machine code for only one of the two, since nvcc cannot keep both"
        "${name} and ${name}f"
        "keep one of them; ${name}f runs wherever ${name}'s machine code does"
      )
    endif()
  endforeach()
endfunction()

# Gives the back end, the names without repeats in the order typed, and each name's code.
function(
  _warpsafe_parse_architectures
  entries
  origin
  backend_result
  names_result
  codes_result
)
  set(names "")
  foreach(entry IN LISTS entries)
    _warpsafe_read_architecture("${entry}" backend name code)
    if(backend STREQUAL "")
      _warpsafe_refuse_entry("${entry}" "${origin}")
    elseif(names STREQUAL "")
      set(first_backend ${backend})
      set(first_entry "${entry}")
    elseif(NOT backend STREQUAL first_backend)
      _warpsafe_fail(
        "${origin} mixes back ends"
        "one back end in a build"
        "'${first_entry}' (${first_backend}) and '${entry}' (${backend})"
        "use one build folder for each back end"
      )
    endif()
    string(MD5 slot "${name}")
    if(NOT name IN_LIST names)
      list(APPEND names "${name}")
      set(code_${slot} ${code})
    elseif(NOT code STREQUAL code_${slot})
      set(code_${slot} machine+ptx)
    endif()
  endforeach()
  if(first_backend STREQUAL "HIP")
    _warpsafe_check_features("${names}" "${origin}")
  endif()

  set(codes "")
  foreach(name IN LISTS names)
    string(MD5 slot "${name}")
    list(APPEND codes ${code_${slot}})
  endforeach()
  _warpsafe_check_family_code("${names}" "${codes}" "${origin}")
  set(${backend_result} ${first_backend} PARENT_SCOPE)
  set(${names_result} "${names}" PARENT_SCOPE)
  set(${codes_result} "${codes}" PARENT_SCOPE)
endfunction()

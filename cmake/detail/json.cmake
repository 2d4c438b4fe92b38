include_guard(GLOBAL)

# Sets the member at the path in ARGN to a JSON string. string(JSON SET) takes only encoded values.
function(_warpsafe_json_set_text json_variable text)
  string(REPLACE "\\" "\\\\" text "${text}")
  string(REPLACE "\"" "\\\"" text "${text}")
  string(JSON updated SET "${${json_variable}}" ${ARGN} "\"${text}\"")
  set(${json_variable} "${updated}" PARENT_SCOPE)
endfunction()

# The member at the path in ARGN, or "" if there is none.
function(_warpsafe_json_find result json)
  string(JSON value ERROR_VARIABLE error GET "${json}" ${ARGN})
  if(error)
    set(value "")
  endif()
  set(${result} "${value}" PARENT_SCOPE)
endfunction()

function(_warpsafe_json_append array_variable element)
  string(JSON length LENGTH "${${array_variable}}")
  string(JSON updated SET "${${array_variable}}" ${length} "${element}")
  set(${array_variable} "${updated}" PARENT_SCOPE)
endfunction()

# foreach(RANGE) cannot be empty, so loops over an array go through this list.
function(_warpsafe_json_indices result array)
  string(JSON length LENGTH "${array}")
  set(indices "")
  if(length GREATER 0)
    foreach(index RANGE ${length})
      list(APPEND indices ${index})
    endforeach()
    list(POP_BACK indices)
  endif()
  set(${result} "${indices}" PARENT_SCOPE)
endfunction()

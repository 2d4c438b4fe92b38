# Several configures may use the probes' folder at once, and any of them may be killed.
include_guard(GLOBAL)

# Gives a path in the probes' folder that no other configure is using.
function(_warpsafe_scratch_file result suffix)
  # The parent may have seeded RANDOM.
  string(RANDOM LENGTH 16 random)
  string(TIMESTAMP now "%s.%f")
  string(SHA1 name "${random} ${now} ${CMAKE_BINARY_DIR}")
  file(MAKE_DIRECTORY "${warpsafe_private_dir}/probes")
  set(${result} "${warpsafe_private_dir}/probes/scratch-${name}${suffix}" PARENT_SCOPE)
endfunction()

# An entry is a checksum of its name and text, then the text.
function(_warpsafe_cache_write name text)
  string(SHA1 checksum "${name} ${text}")
  _warpsafe_scratch_file(scratch "")
  file(WRITE "${scratch}" "${checksum}\n${text}")
  file(RENAME "${scratch}" "${warpsafe_private_dir}/probes/${name}")
endfunction()

# Gives "" for an entry that is absent, torn or edited.
function(_warpsafe_cache_read result name)
  set(${result} "" PARENT_SCOPE)
  if(NOT EXISTS "${warpsafe_private_dir}/probes/${name}")
    return()
  endif()
  file(READ "${warpsafe_private_dir}/probes/${name}" entry)
  if(entry MATCHES "^([0-9a-f]+)\n(.*)$")
    set(text "${CMAKE_MATCH_2}")
    string(SHA1 checksum "${name} ${text}")
    if(checksum STREQUAL CMAKE_MATCH_1)
      set(${result} "${text}" PARENT_SCOPE)
    endif()
  endif()
endfunction()

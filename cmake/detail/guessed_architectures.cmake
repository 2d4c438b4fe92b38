# Tells the lists that CMake and find_package(hip) fill in by themselves from those that were typed.
include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/execute.cmake")

# What the language's compiler builds for when it is told nothing, in CMake's spelling.
function(_warpsafe_compiler_default result language)
  set(arguments_CUDA --dryrun -x cu)
  set(pattern_CUDA "compute_([0-9]+)")
  set(
    arguments_HIP
    "-###"
    -x
    hip
    -nogpuinc
    -nogpulib
  )
  set(pattern_HIP "-target-cpu\" \"(gfx[0-9a-f]+)")
  _warpsafe_execute(
    "the ${language} compiler" code output "${CMAKE_${language}_COMPILER}" ${arguments_${language}}
    -c /dev/null
  )
  string(REGEX MATCH "${pattern_${language}}" found "${output}")
  set(${result} "${CMAKE_MATCH_1}" PARENT_SCOPE)
endfunction()

# Gives "detected", "default" (the compiler's), or "" for a variable that someone typed. A -D option
# has a help text of its own, so the one in the cache tells who wrote the entry.
function(_warpsafe_guess_behind result setting)
  set(${result} "" PARENT_SCOPE)
  if("${${setting}}" STREQUAL "" OR NOT "${${setting}}" STREQUAL "$CACHE{${setting}}")
    return()
  endif()
  get_property(help CACHE ${setting} PROPERTY HELPSTRING)
  if(setting STREQUAL "GPU_TARGETS")
    if(DEFINED CACHE{hip_DIR} AND help STREQUAL "AMD GPU targets to compile for")
      set(${result} detected PARENT_SCOPE)
    endif()
  elseif(help MATCHES "^(CUDA|HIP) architectures$")
    set(language ${CMAKE_MATCH_1})
    if(CMAKE_${language}_COMPILER)
      _warpsafe_compiler_default(default ${language})
      if("${${setting}}" STREQUAL default)
        set(${result} default PARENT_SCOPE)
      elseif(language STREQUAL "HIP")
        set(${result} detected PARENT_SCOPE)
      endif()
    endif()
  endif()
endfunction()
